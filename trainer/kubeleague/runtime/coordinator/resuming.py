"""Checks that a league in a store can resume under the present manifest."""

from collections.abc import Iterator

from kubeleague.errors import InputError, suggest
from kubeleague.league.state import LeagueState
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.algorithms.imitation import ImitationSpec
from kubeleague.spec.sections.relations import named_snapshots

_LEARNING, _FROZEN = "a learning player", "a frozen player"
_FORK = "or use a new store, in which spec.fork can carry this league on"
_REMEDIES = {
    "spec.fork.store": "remove spec.fork to resume this store, or use a new one",
    **{f"spec.game.{field}": _FORK for field in ("name", "params", "maxEntities")},
}


def resume_under(config: LeagueConfig, saved: SavedLeague | None, address: str) -> SavedLeague:
    """Returns the league under `config`. It shares the state of `saved`, which is not changed."""
    league = SavedLeague(
        league=config.league,
        spec=config.spec,
        game=config.game,
        state=LeagueState(),
        shapes={player.name: player.shape for player in config.spec.players if not player.scripted},
    )
    check_named_snapshots(config, saved)
    for player in config.spec.players:
        if player.imitation:
            _check_imitation(player.name, player.imitation, config.path(player.name), saved)
    if saved is None:
        return league
    for path, stored, given in _fixed_parts(saved, config):
        if stored != given:
            remedy = _REMEDIES.get(path, "or use a new store")
            raise InputError(
                f"{path}: the store {address} was made with {stored}, not {given}; "
                f"change it back, {remedy}"
            )
    if saved.game.signature() != config.game.signature():
        problem = "its seats, spaces, sides or outcome are not those in the store"
        raise InputError(f"spec.game: {problem} {address}; change them back, {_FORK}")
    new = {"spec": league.spec, "game": league.game, "shapes": league.shapes | saved.shapes}
    return saved.model_copy(update=new)


def check_named_snapshots(config: LeagueConfig, saved: SavedLeague | None) -> None:
    learners = [player.name for player in config.spec.learning_players]
    learners += saved.state.learning if saved else []
    retired = {name: f"spec.pool.retired[{i}]" for i, name in enumerate(config.spec.pool.retired)}
    named = named_snapshots(config.spec.players, config.spec.pool)
    for snapshot, path in (*named, *retired.items()):
        if (origin := snapshot.partition("@")[0]) not in learners:
            hint = suggest(origin, learners)
            raise InputError(f"{path}: no learning player is {origin!r}; {hint}")
        frozen = saved.state.frozen.get(snapshot) if saved else None
        if frozen and not frozen.weights and snapshot not in retired:
            raise InputError(f"{path}: {snapshot} was retired, and its weights were not retained")


def _check_imitation(name: str, spec: ImitationSpec, path: str, saved: SavedLeague | None) -> None:
    """A player clones once, at its start. So a later change of what it clones would be ignored."""
    state = saved.state if saved else LeagueState()
    if spec.teaching_snapshot and spec.teaching_snapshot not in state.frozen:
        raise InputError(f"{path}.imitation.teacher: the store has no {spec.teaching_snapshot} yet")
    learner, remedy = state.learning.get(name), "give the player a new name, or use a new store"
    if saved is None or learner is None or learner.is_cloning:
        return
    if learner.clone is None:
        raise InputError(f"{path}.imitation: {name} has trained without it already; {remedy}")
    before = next((player.imitation for player in saved.spec.players if player.name == name), None)
    if before and (before.source, before.samples) != (spec.source, spec.samples):
        raise InputError(f"{path}.imitation: {name} has finished cloning {before.source}; {remedy}")


def _fixed_parts(saved: SavedLeague, config: LeagueConfig) -> Iterator[tuple[str, object, object]]:
    yield "metadata.name", saved.league, config.league
    if config.spec.fork:
        yield "spec.fork.store", saved.forked_from or "none", config.spec.fork.source
    old, new = saved.spec.game, config.spec.game
    yield "spec.game.name", old.name, new.name
    yield "spec.game.params", old.params, new.params
    yield "spec.game.outcome", old.outcome_key or "return", new.outcome_key or "return"
    bodies = (config.architecture(p.name).networks for p in config.spec.players if not p.scripted)
    if old.max_entities != new.max_entities and not all(
        network.takes_any_length for networks in bodies for network in networks
    ):
        yield "spec.game.maxEntities", old.max_entities, new.max_entities
    stored_seats, seats = (game.model_dump()["scriptedSeats"] for game in (old, new))
    yield "spec.game.scriptedSeats", stored_seats, seats
    for index, player in enumerate(config.spec.players):
        path = f"spec.players[{index}]"
        frozen, shape = saved.state.frozen.get(player.name), saved.shapes.get(player.name)
        if not (frozen or shape):
            continue
        script = frozen.script if frozen else None
        yield f"{path}.scripted", script or "no script", player.scripted or "no script"
        yield path, _FROZEN if frozen else _LEARNING, _LEARNING if player.learns else _FROZEN
        if frozen:
            yield f"{path}.params", frozen.params, player.params
        if player.checkpoint:
            imported = saved.state.imports.get(player.name)
            source = imported.source if imported else "none"
            yield f"{path}.checkpoint", source, player.checkpoint.source
        if shape:
            for field in player.shape | shape:
                # Without seatInput, a network that exists stays as it is.
                if not (field == "model.seatInput" and player.model.seat_input is None):
                    stored, given = (fields.get(field, "none") for fields in (shape, player.shape))
                    yield f"{path}.{field}", stored, given
