"""The coordinator of a tournament: it owns the state, and is its store's only writer."""

import functools
import math
from collections.abc import Callable

from kubeleague.league.tickets import Ticket
from kubeleague.league.tournament.plan import TournamentPlan
from kubeleague.league.tournament.results import notices, ranking
from kubeleague.runtime.coordinator.actor_registry import Desk
from kubeleague.runtime.coordinator.league_store import CACHED_WEIGHTS
from kubeleague.runtime.coordinator.step_rate import Speedometer
from kubeleague.runtime.messages import HangResponse, Orders, Report
from kubeleague.runtime.tournament.config import TournamentSetup
from kubeleague.runtime.tournament.entrant_watcher import Lookout
from kubeleague.runtime.tournament.saved import SavedTournament, admit, resume
from kubeleague.runtime.tournament.sources import Source
from kubeleague.saved.league import checked_json
from kubeleague.spec.wire.progress import Progress, Stage, Standing
from kubeleague.store.reader import open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.retry import Patient, clock_without_outages
from kubeleague.store.takeover import take_store
from kubeleague.store.writer import StoreWriter

_SAVE_SECONDS = 15
_PLAYERS_SHOWN = 20


class TournamentCoordinator:
    _store: StoreWriter
    _saved: SavedTournament

    def __init__(
        self,
        setup: TournamentSetup,
        store: str,
        identity: WriterId,
        take_over: bool,
        clock: Callable[[], float] = clock_without_outages,
        expected_store: str | None = None,
    ) -> None:
        self._setup, self._clock = setup, clock
        self._sources = [Source(entrant, setup) for entrant in setup.spec.entrants]
        self._stage: Stage = "playing"
        take_store(Patient(open_backend(store)), identity, take_over, self._resume, expected_store)
        self._weights = functools.lru_cache(CACHED_WEIGHTS)(self._store.file)
        self._plan = TournamentPlan(
            setup.spec, self._saved.state, setup.rules, setup.game_spec.opening_moves
        )
        self._lookout = Lookout(self._sources, self._saved.state.players)
        self._desk, self._speedometer = Desk(), Speedometer()
        self._counted_until = clock()

    def setup(self) -> TournamentSetup:
        return self._setup

    def trade(self, report: Report) -> Orders:
        now, results, tickets = self._clock(), report.results, list[Ticket]()
        self._desk.hear_from(report, 0, now)
        if self._stage == "playing":
            for ticket_id, completed in results.completed.items():
                if ticket := self._desk.redeem(ticket_id, report.actor):
                    self._plan.record(ticket, completed.matches, completed.summaries)
            for ticket_id, failure in results.voided.items():
                if ticket := self._desk.redeem(ticket_id, report.actor):
                    self._plan.void(ticket, failure.player, failure.problem, now)
            while len(tickets) < report.tickets_wanted and (
                ticket := self._desk.lost_ticket() or self._plan.next_ticket(now)
            ):
                self._desk.lend(ticket, report.actor)
                tickets.append(ticket)
        return Orders(tickets, {}, math.inf, self._setup.revision, self._desk.pause)

    def weights(self, file: str) -> bytes:
        return self._weights(file)

    def dismiss(self, worker: str) -> None:
        self._desk.dismiss(worker)

    def report_hang(self, worker: str, seconds: float) -> HangResponse:
        self._desk.note_hang(self._clock())
        return "wait" if self.time_left() else "replace"

    def time_left(self) -> float:
        played = self._saved.state.seconds + self._clock() - self._counted_until
        left = (self._setup.spec.stop.seconds or math.inf) - played
        return max(0, left) if self._stage == "playing" else 0

    def halt(self, patience: float) -> None:
        if self._stage == "playing":
            self._close("halted")

    def progress(self) -> Progress:
        now, state = self._clock(), self._saved.state
        if self._stage == "playing":
            self._do_what_is_due(now)
        best = ranking(state, self._setup.rules, self._plan.fit())[:_PLAYERS_SHOWN]
        return Progress(
            kind="Tournament",
            league=self._setup.name,
            stage=self._stage,
            settings=self._setup.settings,
            learner_pods=0,
            warnings=[*notices(state), *self._lookout.notices()],
            stop_reason=state.stop_reason,
            steps=state.steps,
            matches=state.matches,
            seconds=state.seconds,
            steps_per_second=self._speedometer.read(now, state.steps),
            pool_size=len(state.listed),
            leaderboard=[Standing.model_validate(row.model_dump()) for row in best],
            actor_steps={},
            saved_at=self._record.time,
            store_id=self._record.store,
            store_warning=self._store.warning,
            resumed_from_steps=self._resumed_from_steps,
        )

    def _resume(self, store: StoreWriter) -> None:
        self._store, self._saved = store, resume(self._setup, store.previous, store)
        self._resumed_from_steps = self._saved.state.steps if store.previous else None
        self._saved.state.stop_reason = None
        admit(self._setup, self._saved.state, self._sources, store.add_weights)
        self._save()

    def _do_what_is_due(self, now: float) -> None:
        state = self._saved.state
        if self._desk.has_actors(now):
            state.seconds += now - self._counted_until
        self._counted_until = now
        self._desk.dismiss_silent(now)
        self._plan.is_watching = self._lookout.expects_more
        for arrival in self._lookout.arrivals():
            assert arrival.weights is not None
            arrival.entry.weights = self._store.add_weights(arrival.weights)
            self._plan.enter(arrival.entry)
        if reason := self._plan.stop_reason:
            state.stop_reason = reason
            self._close("finished")
        elif now - self._saved_at >= _SAVE_SECONDS:
            self._save()

    def _close(self, stage: Stage) -> None:
        self._stage = stage
        self._lookout.close()
        self._plan.forget_fit()
        self._save()

    def _save(self) -> None:
        content, files = checked_json(self._saved), self._saved.state.files
        self._record = self._store.commit(content, files, closed=self._stage != "playing")
        self._saved_at = self._clock()
