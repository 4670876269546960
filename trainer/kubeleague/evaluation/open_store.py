"""Opens a store that may hold a league, a tournament or a sweep."""

from typing import TYPE_CHECKING

from kubeleague.saved.league import SavedLeague, load_saved
from kubeleague.saved.sweep import SavedSweep, sweep_on_cluster
from kubeleague.spec.resources.sweep_results import SweepResult
from kubeleague.store.reader import StoreReader, open_backend
from kubeleague.store.record import Record

if TYPE_CHECKING:
    from kubeleague.runtime.tournament.saved import SavedTournament


def open_store_of_any_kind(
    address: str,
) -> "tuple[StoreReader, SavedLeague] | SavedTournament | SweepResult":
    if sweep := sweep_on_cluster(address):
        return sweep
    store = StoreReader(open_backend(address))
    saved = saved_of_any_kind(store, store.current_record())
    return (store, saved) if isinstance(saved, SavedLeague) else saved


def saved_of_any_kind(
    store: StoreReader, record: Record
) -> "SavedLeague | SavedTournament | SavedSweep":
    if (kind := record.content.get("kind")) == "Sweep":
        return load_saved(record, store, SavedSweep)
    if kind == "Tournament":
        from kubeleague.runtime.tournament.saved import SavedTournament  # Slow: it imports games.

        return load_saved(record, store, SavedTournament)
    return load_saved(record, store, SavedLeague)
