"""Opens an address whatever kind of thing it holds."""

from typing import TYPE_CHECKING

from kubeleague.runtime.saved import SavedLeague, kind_of, saved_in
from kubeleague.runtime.saved_sweep import SavedSweep, on_the_cluster
from kubeleague.spec.sweep_results import SweepResult
from kubeleague.store.reader import StoreReader, open_backend

if TYPE_CHECKING:
    from kubeleague.runtime.tournament.saved import SavedTournament


def open_any(address: str) -> "tuple[StoreReader, SavedLeague] | SavedTournament | SweepResult":
    if sweep := on_the_cluster(address):
        return sweep
    store = StoreReader(open_backend(address))
    if (kind := kind_of(record := store.present_record())) == "Sweep":
        return saved_in(record, store, SavedSweep)
    if kind == "Tournament":
        from kubeleague.runtime.tournament.saved import SavedTournament  # It imports the games.

        return saved_in(record, store, SavedTournament)
    return store, saved_in(record, store, SavedLeague)
