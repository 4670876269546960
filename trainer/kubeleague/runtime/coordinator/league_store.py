"""Reads and writes a running league's store."""

import functools
import time
from dataclasses import dataclass

from pydantic_core import to_json

from kubeleague.league.history import HistoryEvents, is_file_due, merged
from kubeleague.league.pool.retirement import trim_pool
from kubeleague.league.ratings.standings import leaderboard
from kubeleague.league.state import Checkpoint, Import
from kubeleague.league.training_periods import record_training_period
from kubeleague.runtime.coordinator.fork import forked_league
from kubeleague.runtime.coordinator.imports import import_players
from kubeleague.runtime.coordinator.resuming import resume_under
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.messages import CheckpointData
from kubeleague.saved.league import SavedLeague, Segment, checked_json, load_saved
from kubeleague.saved.upgrade import upgraded_training_state
from kubeleague.spec.wire.progress import LearnerProgress
from kubeleague.store.reader import open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.retry import RetryingBackend
from kubeleague.store.takeover import take_store
from kubeleague.store.writer import StoreWriter

CACHED_WEIGHTS = 16


@dataclass(frozen=True)
class PreparedEdit:
    """A live edit that has been checked against the store, with the players that it imports."""

    config: LeagueConfig
    imports: dict[str, Import]

    ends_contest: bool = False
    """True if training has shown that the sides cooperate, so their ratings mean nothing."""


class LeagueStore:
    """The coordinator's access to the store: it resumes the league, and saves state and weights."""

    league: SavedLeague
    _store: StoreWriter

    def __init__(
        self,
        config: LeagueConfig,
        address: str,
        identity: WriterId,
        take_over: bool,
        expected_store: str | None = None,
    ) -> None:
        backend = RetryingBackend(open_backend(address))
        first_commit = functools.partial(self._resume, config)
        take_store(backend, identity, take_over, first_commit, expected_store)
        self.add_weights = self._store.add_weights
        self.weights = functools.lru_cache(CACHED_WEIGHTS)(self._store.file)

    def prepare(self, config: LeagueConfig) -> PreparedEdit:
        """Checks an edit without applying it. Raises if the league cannot continue with it."""
        resume_under(config, self.league, self._store.backend.address)
        imports = import_players(config, self.league.state.imports, self.add_weights)
        return PreparedEdit(config, imports)

    def apply(self, edit: PreparedEdit) -> None:
        if edit.ends_contest:
            self.league.game = edit.config.game
            self.league.state.end_contest()
        self._apply_spec(edit.config, self.league, edit.imports)

    def add_checkpoint(self, data: CheckpointData) -> Checkpoint:
        assert data.training is not None
        return Checkpoint(
            weights=self.add_weights(data.weights),
            training=self.add_weights(data.training),
            best=self.add_weights(data.best) if data.best else None,
        )

    def read_checkpoint(self, checkpoint: Checkpoint) -> CheckpointData:
        training = self._store.file(checkpoint.training) if checkpoint.training else None
        weights = self._store.file(checkpoint.weights)
        return CheckpointData(weights, training and upgraded_training_state(training))

    def save(
        self,
        events: HistoryEvents,
        learners: list[LearnerProgress],
        files: set[str],
        *,
        closed: bool,
    ) -> None:
        league, state = self.league, self.league.state
        record_training_period(league.training, league.spec, state.steps)
        if events.tallies or events.successions:
            league.open_segment = Segment(
                **dict(merged(league.open_segment, events, state.seconds)),
                previous=league.history,
                time=time.time(),
                steps=state.steps,
                seconds=state.seconds,
                leaderboard=leaderboard(state, league.rules),
                learners=learners,
            )
        segment = league.open_segment
        if segment and (closed or is_file_due(segment, league.history_seconds, state.seconds)):
            league.history = self._store.add_history(to_json(checked_json(segment)))
            league.history_seconds, league.open_segment = state.seconds, None
        self._commit(files, closed=closed)

    def _resume(self, config: LeagueConfig, store: StoreWriter) -> None:
        self._store = store
        saved = load_saved(store.previous, store, SavedLeague) if store.previous else None
        self.resumed_from_steps = saved.state.steps if saved else None
        saved = saved or forked_league(config, store)
        present = resume_under(config, saved, store.backend.address).state.imports
        self._apply_spec(config, saved, import_players(config, present, store.add_weights))
        self._commit(self.league.state.files, closed=False)

    def _apply_spec(
        self, config: LeagueConfig, saved: SavedLeague | None, imports: dict[str, Import]
    ) -> None:
        self.league = resume_under(config, saved, self._store.backend.address)
        state = self.league.state
        finished = state.model_dump() if state.stopped else None
        state.imports |= imports
        state.apply_spec(config.spec, config.tied_sides)
        trim_pool(config.spec, state, config.game.has_winner)
        # If a new manifest changes nothing in a finished league, the store keeps the one that ran.
        if saved and finished and finished == state.model_dump():
            self.league = saved

    def _commit(self, files: set[str], *, closed: bool) -> None:
        record = self._store.commit(checked_json(self.league), files, closed=closed)
        self.saved_at, self.store_id, self.warning = record.time, record.store, self._store.warning
