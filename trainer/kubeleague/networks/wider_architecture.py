"""Fits a saved architecture to a game with more observation features or actions, for a fork."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array
from kubeleague.games.spaces import Space
from kubeleague.networks.action_scale import ActionScale, bounded_scale, fitting_scale
from kubeleague.networks.architecture import (
    Architecture,
    BodyArchitecture,
    NetworkArchitecture,
    plane_sides,
)
from kubeleague.networks.critic_architecture import critic_observation
from kubeleague.networks.entity_groups import EntityGroup, sequence_group

BodyT = TypeVar("BodyT", bound=BodyArchitecture)


def element_places(old: Space, new: Space) -> Array:
    """For each element of the leaf `old`, its index among the elements of `new`."""
    return np.arange(new.elements).reshape(new.shape)[tuple(map(slice, old.shape))].ravel()


def column_places(old: Mapping[str, Space], new: Mapping[str, Space]) -> Array:
    """For each column of the leaves `old`, its index among the columns of the leaves `new`."""
    starts = dict(zip(new, np.cumsum([0, *(leaf.width for leaf in new.values())]), strict=False))
    places = [np.zeros(0, np.int64)]
    for path, leaf in old.items():
        columns = element_places(leaf, new[path])
        if leaf.sizes:
            firsts = np.cumsum([0, *new[path].sizes])[columns]
            columns = np.concatenate([*map(np.arange, firsts, firsts + leaf.sizes)])
        places.append(starts[path] + columns)
    return np.concatenate(places)


def check_extends(old: Space, new: Space, what: str) -> None:
    """Raises unless `new` has all of `old`, and adds only keys, or values at the end of an axis."""
    for path, before in old.leaves.items():
        if (now := new.leaves.get(path)) is None:
            change = "is gone" if path else f"was {old}, and is now {new}"
            raise _refusal(what, path, change, "keep it, with its name")
        if problem := _why_no_extension(before, now, is_action=what == "action"):
            raise _refusal(what, path, f"was {before}, and is now {now}", problem)
    for path in new.sequences.keys() - old.sequences.keys():
        raise _refusal(what, path, "is a new Sequence", "add it as a Box")


def wider_architecture(
    old: Architecture, game: GameDescription, state: Space | None, max_entities: int
) -> Architecture:
    """The same layers for the spaces of `game`. New parts of the observation skip convolutions."""
    networks = (network.with_max_entities(max_entities) for network in old.networks)
    return old.model_copy(update={"networks": [_network(n, game, state) for n in networks]})


def _network(
    old: NetworkArchitecture, game: GameDescription, state: Space | None
) -> NetworkArchitecture:
    kind = game.kinds[game.seats[old.seats[0]].kind]
    changes: dict[str, Any] = {
        "action": kind.action,
        "action_scales": _scales(old, kind.action),
        "unknown_outputs": _unknown_outputs(old, kind.action),
    }
    new = _body(old, kind.observation, "observation")
    if critic := old.critic:
        state = state or dict(critic.observation.parts).get("state")
        seen = critic_observation(critic.input, kind.observation, critic.other_seats, game, state)
        changes["critic"] = _body(critic, seen, "critic's input")
    return new.model_copy(update=changes)


def _body(old: BodyT, observation: Space, what: str) -> BodyT:
    check_extends(old.observation, observation, what)
    before = old.observation.leaves
    grown = [
        path
        for path, now in observation.leaves.items()
        if path not in before or (before[path].shape, before[path].sizes) != (now.shape, now.sizes)
    ]
    if grown and old.model.is_custom:
        reason = f"KubeLeague cannot add inputs to the module {old.model.type}"
        raise _refusal(what, grown[0], "is new or has grown", reason)
    for path, plane in old.planes.items():
        was, now = before[path], observation.leaves[path]
        if len({(*plane_sides(leaf.shape, plane.channels_last),) for leaf in (was, now)}) > 1:
            reason = "convolutions can take more channels, but no other height or width"
            raise _refusal(what, path, f"was {was}, and is now {now}", reason)
    for group in (group for group in old.entities if group.name not in observation.sequences):
        for path in set(group.paths).intersection(grown):
            if before[path].shape[0] != observation.leaves[path].shape[0]:
                reason = "attention would see them, and so frozen players would play differently"
                raise _refusal(what, path, "has room for more entities", reason)
            if group.mask is None:
                reason = "without a mask, they would change which entities count as present"
                raise _refusal(what, path, "has new features", reason)
    entities = [_entities(group, observation) for group in old.entities]
    of_entities = {path for group in entities for path in (*group.paths, group.mask)}
    if before.keys() <= of_entities and (outside := sorted({*grown} - of_entities)):
        reason = "the network has seen only entities, so it can take only features of those"
        raise _refusal(what, outside[0], "is new", reason)
    return old.model_copy(update={"observation": observation, "entities": entities})


def _entities(old: EntityGroup, observation: Space) -> EntityGroup:
    if (sequence := observation.sequences.get(old.name)) is None:
        return old
    return sequence_group(old.name, sequence).model_copy(update={"pointers": old.pointers})


def _unknown_outputs(old: NetworkArchitecture, action: Space) -> list[int]:
    """The outputs that the network has not learnt. A new element needs one, so has its first."""
    known = np.delete(column_places(old.action.leaves, action.leaves), old.unknown_outputs).tolist()
    start = 0
    for leaf in action.leaves.values():
        known += (start + np.cumsum([0, *leaf.sizes])[:-1]).tolist()
        start += leaf.width
    return sorted(set(range(start)) - set(known))


def _scales(old: NetworkArchitecture, action: Space) -> dict[str, ActionScale]:
    """The old continuous actions keep their scale, and new ones get that of a new network."""
    scales = {}
    for path, leaf in action.leaves.items():
        if leaf.sizes:
            continue
        scale = fitting_scale(leaf)
        if before := old.action.leaves.get(path):
            kept = old.action_scales.get(path) or bounded_scale(before)
            uses_sinh = scale.uses_sinh or [False] * leaf.elements
            for index, place in enumerate(element_places(before, leaf)):
                scale.centre[place], scale.radius[place] = kept.centre[index], kept.radius[index]
                uses_sinh[place] = bool(kept.uses_sinh) and kept.uses_sinh[index]
            scale.uses_sinh = uses_sinh if any(uses_sinh) else []
        if scale != bounded_scale(leaf):
            scales[path] = scale
    return scales


def _why_no_extension(old: Space, new: Space, *, is_action: bool) -> str | None:
    if old.type != new.type or len(old.shape) != len(new.shape):
        return "keep its type and its number of axes"
    if any(map(int.__gt__, old.shape, new.shape)):
        return "it may only grow"
    places = element_places(old, new)
    if old.sizes and (np.take(new.sizes, places) < old.sizes).any():
        return "it may only grow"
    if old.sizes and (np.take(new.starts, places) != old.starts).any():
        return "keep its first choice"
    if is_action and not old.sizes:
        has_same_bounds = np.array_equal(np.take(new.bounds(), places, 1), old.bounds())
        return None if has_same_bounds and old.dtype == new.dtype else "keep its bounds and dtype"
    return None


def _refusal(what: str, path: str, change: str, reason: str) -> InputError:
    part = f"the part {path!r} of the {what}" if path else f"the {what}"
    return InputError(f"{part} {change}; {reason}")
