"""The coordinator's hold on its store."""

import functools
import time
from dataclasses import dataclass

from pydantic_core import to_json

from kubeleague.league.history import Happenings, is_file_due, merged
from kubeleague.league.pool.retirement import bound_pool
from kubeleague.league.ratings.standings import leaderboard
from kubeleague.league.state import Checkpoint, Import
from kubeleague.league.training_periods import credit_steps
from kubeleague.runtime.coordinator.imports import import_players
from kubeleague.runtime.coordinator.resuming import carry_on
from kubeleague.runtime.league_config import Setup
from kubeleague.runtime.messages import Bundle
from kubeleague.saved.league import SavedLeague, Segment, checked_json, saved_in
from kubeleague.saved.upgrade import upgraded_training_state
from kubeleague.spec.wire.progress import LearnerProgress
from kubeleague.store.reader import open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.retry import Patient
from kubeleague.store.takeover import take_store
from kubeleague.store.writer import StoreWriter

CACHED_WEIGHTS = 16


@dataclass(frozen=True)
class Edit:
    """A new manifest that the store can carry on with, and the players that it brings."""

    setup: Setup
    imports: dict[str, Import]

    ends_contest: bool = False
    """Training has shown that the sides cooperate, so their ratings mean nothing."""


class Archive:
    league: SavedLeague
    _store: StoreWriter

    def __init__(
        self,
        setup: Setup,
        address: str,
        identity: WriterId,
        take_over: bool,
        expected_store: str | None = None,
    ) -> None:
        backend, first_commit = (
            Patient(open_backend(address)),
            functools.partial(self._resume, setup),
        )
        take_store(backend, identity, take_over, first_commit, expected_store)
        self.add_weights = self._store.add_weights
        self.weights = functools.lru_cache(CACHED_WEIGHTS)(self._store.file)

    def prepare(self, setup: Setup) -> Edit:
        """Raises if the store cannot take it. The league is not changed yet."""
        carry_on(setup, self.league, self._store.backend.address)
        return Edit(setup, import_players(setup, self.league.state.imports, self.add_weights))

    def apply(self, edit: Edit) -> None:
        if edit.ends_contest:
            self.league.game = edit.setup.game
            self.league.state.end_contest()
        self._adopt(edit.setup, self.league, edit.imports)

    def keep(self, bundle: Bundle) -> Checkpoint:
        assert bundle.training is not None
        return Checkpoint(
            weights=self.add_weights(bundle.weights),
            training=self.add_weights(bundle.training),
            best=self.add_weights(bundle.best) if bundle.best else None,
        )

    def bundle(self, checkpoint: Checkpoint) -> Bundle:
        training = self._store.file(checkpoint.training) if checkpoint.training else None
        return Bundle(
            self._store.file(checkpoint.weights), training and upgraded_training_state(training)
        )

    def save(
        self,
        happenings: Happenings,
        learners: list[LearnerProgress],
        files: set[str],
        *,
        closed: bool,
    ) -> None:
        league, state = self.league, self.league.state
        credit_steps(league.training, league.spec, state.steps)
        if happenings.tallies or happenings.successions:
            league.open_segment = Segment(
                **dict(merged(league.open_segment, happenings, state.seconds)),
                previous=league.history,
                time=time.time(),
                steps=state.steps,
                leaderboard=leaderboard(state, league.rules),
                learners=learners,
            )
        segment = league.open_segment
        if segment and (closed or is_file_due(segment, league.history_seconds, state.seconds)):
            league.history = self._store.add_history(to_json(checked_json(segment)))
            league.history_seconds, league.open_segment = state.seconds, None
        self._commit(files, closed=closed)

    def _resume(self, setup: Setup, store: StoreWriter) -> None:
        self._store = store
        saved = saved_in(store.previous, store, SavedLeague) if store.previous else None
        self.resumed_from_steps = saved.state.steps if saved else None
        present = carry_on(setup, saved, store.backend.address).state.imports
        self._adopt(setup, saved, import_players(setup, present, store.add_weights))
        self._commit(self.league.state.files, closed=False)

    def _adopt(self, setup: Setup, saved: SavedLeague | None, imports: dict[str, Import]) -> None:
        self.league = carry_on(setup, saved, self._store.backend.address)
        state = self.league.state
        finished = state.model_dump() if state.stopped else None
        state.imports |= imports
        state.adopt(setup.spec, setup.tied_sides)
        bound_pool(setup.spec, state, setup.game.has_winner)
        # A manifest that changes nothing in a finished league must not pass for the one that ran.
        if saved and finished and finished == state.model_dump():
            self.league = saved

    def _commit(self, files: set[str], *, closed: bool) -> None:
        record = self._store.commit(checked_json(self.league), files, closed=closed)
        self.saved_at, self.store_id, self.warning = record.time, record.store, self._store.warning
