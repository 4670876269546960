"""The coordinator's hold on its store."""

import functools
import time
from dataclasses import dataclass

from kubeleague.league.history import Happenings
from kubeleague.league.standings import leaderboard
from kubeleague.league.state import Checkpoint, Import
from kubeleague.runtime.coordinator.imports import import_players
from kubeleague.runtime.coordinator.resuming import carry_on, resume
from kubeleague.runtime.messages import Bundle
from kubeleague.runtime.saved import SavedLeague, Segment
from kubeleague.runtime.setup import Setup
from kubeleague.spec.progress import LearnerProgress
from kubeleague.store.patience import Patient
from kubeleague.store.reader import open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.taking import take_store
from kubeleague.store.writer import StoreWriter

CACHED_WEIGHTS = 16


@dataclass(frozen=True)
class Edit:
    """A new manifest that the store can carry on with, and the players that it brings."""

    setup: Setup
    imports: dict[str, Import]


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
        self.league = carry_on(edit.setup, self.league, self._store.backend.address)
        self.league.state.imports |= edit.imports

    def keep(self, bundle: Bundle) -> Checkpoint:
        assert bundle.training is not None
        return Checkpoint(
            weights=self.add_weights(bundle.weights),
            training=self.add_weights(bundle.training),
            best=self.add_weights(bundle.best) if bundle.best else None,
        )

    def bundle(self, checkpoint: Checkpoint) -> Bundle:
        training = self._store.file(checkpoint.training) if checkpoint.training else None
        return Bundle(self._store.file(checkpoint.weights), training)

    def save(
        self,
        happenings: Happenings,
        learners: list[LearnerProgress],
        files: set[str],
        *,
        closed: bool,
    ) -> None:
        league = self.league
        if happenings.tallies or happenings.successions:
            segment = Segment(
                tallies=happenings.tallies,
                summaries=happenings.summaries,
                evaluations=happenings.evaluations,
                successions=happenings.successions,
                previous=league.history,
                time=time.time(),
                steps=league.state.steps,
                leaderboard=leaderboard(league.state, league.rules),
                learners=learners,
            )
            league.history = self._store.add_history(segment.model_dump_json().encode())
        self._commit(files, closed=closed)

    def _resume(self, setup: Setup, store: StoreWriter) -> None:
        self._store, self.league = store, resume(setup, store.previous, store)
        state = self.league.state
        self.resumed_from_steps = state.steps if store.previous else None
        state.imports |= import_players(setup, state.imports, store.add_weights)
        state.adopt(setup.spec, setup.tied_sides)
        self._commit(state.files, closed=False)

    def _commit(self, files: set[str], *, closed: bool) -> None:
        content = self.league.model_dump(mode="json")
        record = self._store.commit(content, files, closed=closed)
        self.saved_at, self.store_id, self.warning = record.time, record.store, self._store.warning
