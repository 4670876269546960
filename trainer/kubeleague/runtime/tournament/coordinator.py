"""A tournament's coordinator."""

import functools
import math
from collections.abc import Callable

from kubeleague.league.tickets import Ticket
from kubeleague.league.tournament.plan import TournamentPlan
from kubeleague.league.tournament.results import notices, ranking
from kubeleague.runtime.coordinator.actor_registry import ActorRegistry
from kubeleague.runtime.coordinator.league_store import CACHED_WEIGHTS
from kubeleague.runtime.coordinator.step_rate import StepRate
from kubeleague.runtime.messages import ActorOrders, ActorReport, HangResponse
from kubeleague.runtime.tournament.config import TournamentConfig
from kubeleague.runtime.tournament.entrant_watcher import EntrantWatcher
from kubeleague.runtime.tournament.saved import SavedTournament, resume, sync_players
from kubeleague.runtime.tournament.sources import EntrantSource
from kubeleague.saved.league import checked_json
from kubeleague.spec.wire.progress import Progress, Stage, Standing
from kubeleague.store.reader import open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.retry import RetryingBackend, clock_without_outages
from kubeleague.store.takeover import take_store
from kubeleague.store.writer import StoreWriter

_SAVE_SECONDS = 15
_PLAYERS_SHOWN = 20


class TournamentCoordinator:
    """The centre of a tournament: it owns the state, hands out tickets and writes the store."""

    _store: StoreWriter
    _saved: SavedTournament

    def __init__(
        self,
        config: TournamentConfig,
        store: str,
        identity: WriterId,
        take_over: bool,
        clock: Callable[[], float] = clock_without_outages,
        expected_store: str | None = None,
    ) -> None:
        self._config, self._clock = config, clock
        self._sources = [EntrantSource(entrant, config) for entrant in config.spec.entrants]
        self._stage: Stage = "playing"
        backend = RetryingBackend(open_backend(store))
        take_store(backend, identity, take_over, self._resume, expected_store)
        self._weights = functools.lru_cache(CACHED_WEIGHTS)(self._store.file)
        self._plan = TournamentPlan(
            config.spec, self._saved.state, config.rules, config.game_spec.opening_moves
        )
        self._watcher = EntrantWatcher(self._sources, self._saved.state.players)
        self._actors, self._step_rate = ActorRegistry(), StepRate()
        self._counted_until = clock()

    def config(self) -> TournamentConfig:
        return self._config

    def report(self, report: ActorReport) -> ActorOrders:
        now, results, tickets = self._clock(), report.results, list[Ticket]()
        self._actors.record_report(report, 0, now)
        if self._stage == "playing":
            for ticket_id, completed in results.completed.items():
                if ticket := self._actors.complete_ticket(ticket_id, report.actor):
                    self._plan.record(ticket, completed.matches, completed.summaries)
            for ticket_id, failure in results.voided.items():
                if ticket := self._actors.complete_ticket(ticket_id, report.actor):
                    self._plan.void(ticket, failure.player, failure.problem, now)
            while len(tickets) < report.tickets_wanted and (
                ticket := self._actors.next_lost_ticket() or self._plan.next_ticket(now)
            ):
                self._actors.assign(ticket, report.actor)
                tickets.append(ticket)
        return ActorOrders(tickets, {}, math.inf, self._config.revision, self._actors.pause)

    def weights(self, file: str) -> bytes:
        return self._weights(file)

    def keep_alive(self, actor: str) -> None:
        self._actors.keep_alive(actor, self._clock())

    def remove_worker(self, worker: str) -> None:
        self._actors.remove_worker(worker)

    def report_hang(self, worker: str, seconds: float, is_frozen: bool = False) -> HangResponse:
        self._actors.note_hang(self._clock())
        return "wait" if self.time_left() else "replace"

    def time_left(self) -> float:
        played = self._saved.state.seconds + self._clock() - self._counted_until
        left = (self._config.spec.stop.seconds or math.inf) - played
        return max(0, left) if self._stage == "playing" else 0

    def halt(self, timeout: float) -> None:
        if self._stage == "playing":
            self._close("halted")

    def progress(self) -> Progress:
        now, state = self._clock(), self._saved.state
        if self._stage == "playing":
            self._run_periodic_tasks(now)
        best = ranking(state, self._config.rules, self._plan.fit())[:_PLAYERS_SHOWN]
        return Progress(
            kind="Tournament",
            league=self._config.name,
            stage=self._stage,
            settings=self._config.settings,
            learner_pods=0,
            warnings=[*notices(state), *self._watcher.notices()],
            stop_reason=state.stop_reason,
            steps=state.steps,
            matches=state.matches,
            seconds=state.seconds,
            steps_per_second=self._step_rate.read(now, state.steps),
            pool_size=len(state.listed),
            leaderboard=[Standing.model_validate(row.model_dump()) for row in best],
            actor_steps={},
            saved_at=self._record.time,
            store_id=self._record.store,
            store_warning=self._store.warning,
            resumed_from_steps=self._resumed_from_steps,
        )

    def _resume(self, store: StoreWriter) -> None:
        self._store, self._saved = store, resume(self._config, store.previous, store)
        self._resumed_from_steps = self._saved.state.steps if store.previous else None
        self._saved.state.stop_reason = None
        sync_players(self._config, self._saved.state, self._sources, store.add_weights)
        self._save()

    def _run_periodic_tasks(self, now: float) -> None:
        state = self._saved.state
        if self._actors.has_actors(now):
            state.seconds += now - self._counted_until
        self._counted_until = now
        self._actors.remove_silent(now)
        self._plan.is_watching = self._watcher.expects_more
        for new_player in self._watcher.new_players():
            assert new_player.weights is not None
            new_player.entry.weights = self._store.add_weights(new_player.weights)
            self._plan.add_player(new_player.entry)
        if reason := self._plan.stop_reason:
            state.stop_reason = reason
            self._close("finished")
        elif now - self._saved_at >= _SAVE_SECONDS:
            self._save()

    def _close(self, stage: Stage) -> None:
        self._stage = stage
        self._watcher.close()
        self._plan.forget_fit()
        self._save()

    def _save(self) -> None:
        content, files = checked_json(self._saved), self._saved.state.files
        self._record = self._store.commit(content, files, closed=self._stage != "playing")
        self._saved_at = self._clock()
