"""Checks the references between a manifest's players, and that the pool has room for them."""

from collections.abc import Iterator, Sequence

from kubeleague.errors import suggest
from kubeleague.spec.base import FieldError
from kubeleague.spec.sections.players import PlayerSpec
from kubeleague.spec.sections.scripts import is_script, split_search
from kubeleague.spec.sections.snapshots import PoolSpec

NO_SHARDS = "has no gradients to share; leave shards at 1, and add actors instead"


def check_relations(players: Sequence[PlayerSpec], evaluation_matches: int) -> None:
    mains = [player for player in players if player.learns and player.role == "main"]
    frozen = [player.name for player in players if not player.learns]
    for index, player in enumerate(players):
        if player.learns and player.role == "mainExploiter" and not mains:
            raise FieldError("players", index, "role", problem="there is no main player to exploit")
        others = (main for main in mains if main is not player)
        if player.reset.to == "main" and not any(main.shape == player.shape for main in others):
            problem = (
                "no other main player has the same model, networks, sides, algorithm and critic"
            )
            raise FieldError("players", index, "reset", "to", problem=problem)
        if player.imitation and player.imitation.teacher:
            _check_teacher(player.imitation.teacher, players, index)
        path = "players", index, "opponents"
        for position, opponent in enumerate(player.opponents.fixed or []):
            # A snapshot's player may have left the manifest, so only the store can check its name.
            if "@" not in opponent.name:
                _refuse_unknown(opponent.name, [p.name for p in players], *path, "fixed", position)
        if ladder := player.opponents.ladder:
            for position, rung in enumerate(ladder.rungs):
                field = *path, "ladder", "rungs", position
                if rung not in frozen and is_script(rung):
                    problem = f"list a player with `scripted: {rung}`, and give its name here"
                    raise FieldError(*field, problem=problem)
                _refuse_unknown(rung, frozen, *field, what="frozen player")
                if rung in ladder.rungs[:position]:
                    raise FieldError(*field, problem=f"{rung} is on the ladder already")
            if evaluation_matches < ladder.min_matches:
                problem = f"{player.name}'s ladder needs at least {ladder.min_matches}"
                raise FieldError("evaluation", "matches", problem=problem)


def check_shards(players: Sequence[PlayerSpec], shards: int) -> None:
    for player in players:
        settings = player.algorithm_settings
        if shards > 1 and player.learns and not settings.traits.supports_shards:
            problem = f"{player.name} trains with {settings.section}, which {NO_SHARDS}"
            raise FieldError("learners", "shards", problem=problem)


def named_snapshots(players: Sequence[PlayerSpec], pool: PoolSpec) -> Iterator[tuple[str, str]]:
    """Yields each snapshot that must stay in the pool, and the field that names it."""
    for position, name in enumerate(pool.pinned):
        yield name, f"spec.pool.pinned[{position}]"
    for index, player in enumerate(players):
        for position, opponent in enumerate(player.opponents.fixed or []):
            if "@" in opponent.name:
                yield opponent.name, f"spec.players[{index}].opponents.fixed[{position}]"
        if player.imitation and (snapshot := player.imitation.teaching_snapshot):
            yield snapshot, f"spec.players[{index}].imitation.teacher"


def check_pool(players: Sequence[PlayerSpec], pool: PoolSpec, final_size: int | None) -> None:
    for position, name in enumerate(pool.pinned):
        if "@" not in name:
            problem = "name a snapshot, such as main@3; listed players are never retired"
            raise FieldError("pool", "pinned", position, problem=problem)
    kept_by = dict(named_snapshots(players, pool))
    for position, name in enumerate(pool.retired):
        if "@" not in name or name in kept_by:
            problem = "name a snapshot; to retire a listed player, take it off the list"
            problem = f"{kept_by[name]} keeps it in the pool" if name in kept_by else problem
            raise FieldError("pool", "retired", position, problem=problem)
    if pool.max_size is None:
        return
    kept = len(players) + len(kept_by)
    if pool.max_size < kept:
        problem = (
            f"must be at least {kept}, for the listed frozen players, the snapshots that the "
            "manifest names and each learning player's newest"
        )
        raise FieldError("pool", "maxSize", problem=problem)
    if final_size and final_size > pool.max_size:
        raise FieldError("stop", "poolSize", problem="the pool never grows past pool.maxSize")


def _check_teacher(teacher: str, players: Sequence[PlayerSpec], index: int) -> None:
    """Only the game can check a script's name, and only the store a snapshot's."""
    name, path = split_search(teacher)[0], ("players", index, "imitation", "teacher")
    listed = next((player for player in players if player.name == name), None)
    if listed and listed.learns:
        problem = f"{name} learns, but a teacher must be frozen; name a snapshot, such as {name}@1"
        raise FieldError(*path, problem=problem)
    if name != teacher and "@" not in name and not (listed and listed.checkpoint):
        problem = f"only a snapshot or a player with a `checkpoint` can search, and not {name!r}"
        raise FieldError(*path, problem=problem)


def _refuse_unknown(name: str, names: list[str], *path: str | int, what: str = "player") -> None:
    if name not in names:
        raise FieldError(*path, problem=f"no {what} {name!r} is listed; {suggest(name, names)}")
