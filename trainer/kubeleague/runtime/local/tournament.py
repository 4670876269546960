"""Runs a Tournament on this machine."""

import os
from functools import partial
from pathlib import Path

from kubeleague.league.tournament.results import TournamentResult
from kubeleague.league.tournament.state import TournamentState
from kubeleague.runtime.local.supervision import Watcher, start_workers, supervise
from kubeleague.runtime.stall_interrupt import raising_on_stall
from kubeleague.runtime.tournament.config import TournamentConfig
from kubeleague.runtime.tournament.coordinator import TournamentCoordinator
from kubeleague.runtime.tournament.saved import SavedTournament, resume, stored_game, sync_players
from kubeleague.runtime.tournament.sources import EntrantSource
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import load_saved
from kubeleague.spec.resources.tournament import Tournament
from kubeleague.spec.wire.addresses import ClusterAddress
from kubeleague.spec.wire.code import Code
from kubeleague.store.reader import Address, StoreReader, open_backend, writable_address
from kubeleague.store.record import WriterId
from kubeleague.store.takeover import refuse_if_in_use


def try_entrants(config: TournamentConfig, state: TournamentState) -> None:
    """Adds the entrants to `state` without writing files. Call this inside the `workspace`."""
    config.check_tokens()
    sources = [EntrantSource(entrant, config) for entrant in config.spec.entrants]
    sync_players(config, state, sources, put_file=lambda _: "a trial")


class LocalTournament:
    """A Tournament's run on this machine. The constructor checks the input, and `play` runs it."""

    def __init__(
        self, tournament: Tournament, code: Code, store: Address | None, take_over: bool
    ) -> None:
        name = tournament.metadata.name
        store = store or Path("runs", ClusterAddress(tournament.kind, name).service_name)
        self.store, self._address = os.fspath(store), writable_address(store)
        self._reader, self._take_over = StoreReader(open_backend(store)), take_over
        self._identity, record = WriterId.of_this_process(), self._reader.newest_record()
        with workspace(code), raising_on_stall():
            stored = stored_game(self._reader)
            self.config = TournamentConfig.of(name, tournament.spec, code, stored)
            state = resume(self.config, record, self._reader).state
            if not take_over:
                refuse_if_in_use(record, self.store, self._identity)
            try_entrants(self.config, state)
        self.matches_before = state.matches

    def play(
        self, *, serial: bool, metrics_port: int | None = None, watch: Watcher | None = None
    ) -> TournamentResult:
        coordinator = partial(
            TournamentCoordinator, self.config, self._address, self._identity, self._take_over
        )
        with workspace(self.config.code):
            workers = start_workers(self.config.spec, self.config.code, coordinator, serial)
            supervise(workers, self.store, metrics_port, watch)
        return load_saved(self._reader.current_record(), self._reader, SavedTournament).results()
