"""Offline edits of a league's pool."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from kubeleague.errors import InputError, suggest
from kubeleague.league.state import FrozenPlayer, Import
from kubeleague.saved.league import SavedLeague, checked_json, load_saved
from kubeleague.spec.base import Name
from kubeleague.spec.sections.players import BEST
from kubeleague.spec.sections.relations import named_snapshots
from kubeleague.store.reader import Address, open_backend, writable_address
from kubeleague.store.record import WriterId
from kubeleague.store.takeover import refuse_if_in_use
from kubeleague.store.writer import StoreWriter


@dataclass(frozen=True)
class ImportedPlayer:
    """A player to add to a pool, with where it came from and its weights, unless it is scripted."""

    player: FrozenPlayer
    source: str
    weights: bytes | None = None


class PoolEditor:
    """Pins, retires and adds players in a stopped league's store. Only `save` writes anything."""

    def __init__(self, store: Address) -> None:
        identity = WriterId.of_this_process()
        self._store = StoreWriter(open_backend(writable_address(store)), identity)
        record = self._store.previous or self._store.current_record()
        self.saved = load_saved(record, self._store, SavedLeague)
        try:
            refuse_if_in_use(record, self._store.backend.address, identity)
        except InputError:
            advice = "edit its manifest's pool.pinned, pool.retired and players"
            raise InputError(f"{self.saved.league} is running; {advice}") from None
        self._imports: list[ImportedPlayer] = []

    def pin(self, names: Sequence[str]) -> None:
        for player in map(self._changeable, names):
            if player.name in self.saved.spec.pool.retired:
                raise InputError(f"spec.pool.retired names {player.name}; change the manifest")
            self.saved.find(player.name)  # Raises if the player's weights are gone.
            player.pinned, player.retired = True, False

    def unpin(self, names: Sequence[str]) -> None:
        for player in map(self._not_kept_by_manifest, names):
            player.pinned = False

    def retire(self, names: Sequence[str]) -> None:
        for player in map(self._not_kept_by_manifest, names):
            player.pinned, player.retired = False, True

    def add(self, imported: ImportedPlayer) -> None:
        name, state = imported.player.name, self.saved.state
        try:
            TypeAdapter(Name).validate_python(name)
        except ValidationError:
            raise InputError(f"{name!r} is no name: use letters, digits, - and _") from None
        if name in {BEST, *state.frozen, *state.learning}:
            raise InputError(f"the name {name} is taken")
        self._imports.append(imported)

    def save(self) -> None:
        state = self.saved.state
        for imported in self._imports:
            player = imported.player
            player.added = True
            if imported.weights:
                player.weights = self._store.add_weights(imported.weights)
                state.imports[player.name] = Import(source=imported.source, weights=player.weights)
            state.add_frozen(player)
        self._store.commit(checked_json(self.saved), state.files, closed=True)

    def _changeable(self, name: str) -> FrozenPlayer:
        frozen = self.saved.state.frozen
        name = self.saved.find(name).name if name == BEST else name
        if name not in frozen:
            raise InputError(f"the pool has no player {name!r}; {suggest(name, frozen)}")
        if not (frozen[name].origin or frozen[name].added):
            raise InputError(f"whether {name} is in the pool goes by the manifest's `players`")
        return frozen[name]

    def _not_kept_by_manifest(self, name: str) -> FrozenPlayer:
        player, spec = self._changeable(name), self.saved.spec
        if path := dict(named_snapshots(spec.players, spec.pool)).get(player.name):
            raise InputError(f"{path} keeps {player.name} in the pool; change the manifest")
        return player
