"""Decides whether a manifest can carry on from what a store holds."""

from collections.abc import Iterator
from typing import Any

from kubeleague.errors import InputError
from kubeleague.league.state import LeagueState
from kubeleague.runtime.saved import SavedLeague, saved_in
from kubeleague.runtime.setup import Setup
from kubeleague.spec.players import PlayerSpec
from kubeleague.store.reader import StoreReader
from kubeleague.store.record import Record


def resume(setup: Setup, record: Record | None, store: StoreReader) -> SavedLeague:
    """The stored league under the present manifest, or a new one if there is no record."""
    league = SavedLeague(
        league=setup.league,
        spec=setup.spec,
        game=setup.game,
        state=LeagueState(),
        shapes={player.name: _shape(player) for player in setup.spec.learning_players},
    )
    if record is None:
        return league
    saved = saved_in(record, store)
    for path, stored, wanted in _fixed_parts(saved, setup):
        if stored != wanted:
            raise InputError(
                f"{path}: the store {store.backend.address} was made with {stored}, not {wanted}; "
                "change it back, or use a new store"
            )
    if saved.game.outline() != setup.game.outline():
        problem = "its seats, spaces, sides or outcome are not those in the store"
        raise InputError(f"spec.game: {problem} {store.backend.address}")
    kept = {"state": saved.state, "history": saved.history, "shapes": saved.shapes | league.shapes}
    return league.model_copy(update=kept)


def _fixed_parts(saved: SavedLeague, setup: Setup) -> Iterator[tuple[str, object, object]]:
    yield "metadata.name", saved.league, setup.league
    yield "spec.game.name", saved.spec.game.name, setup.spec.game.name
    yield "spec.game.params", saved.spec.game.params, setup.spec.game.params
    yield (
        "spec.game.outcome",
        saved.spec.game.outcome_key or "return",
        setup.spec.game.outcome_key or "return",
    )
    stored_seats, seats = (s.spec.game.model_dump()["scriptedSeats"] for s in (saved, setup))
    yield "spec.game.scriptedSeats", stored_seats, seats
    for index, player in enumerate(setup.spec.players):
        path = f"spec.players[{index}]"
        frozen, shape = saved.state.frozen.get(player.name), saved.shapes.get(player.name)
        if frozen or shape:
            stored = frozen.script if frozen else "a learning player"
            yield f"{path}.scripted", stored, player.scripted or "a learning player"
        if frozen:
            yield f"{path}.params", frozen.params, player.params
        if shape:
            for field, value in _shape(player).items():
                yield f"{path}.{field}", shape.get(field, value), value


def _shape(player: PlayerSpec) -> dict[str, Any]:
    fields = player.model_dump(mode="json", include={"sides", "networks"})
    model = player.model.model_dump(mode="json")
    return {f"model.{field}": value for field, value in model.items()} | fields
