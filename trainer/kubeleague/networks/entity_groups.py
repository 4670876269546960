"""Finds the lists of entities in an observation, and the actions that point at them."""

import re
from collections.abc import Iterator

from pydantic import Field

from kubeleague.errors import InputError, suggest
from kubeleague.games.interface import ROOT
from kubeleague.games.spaces import ITEMS, PRESENT, Space, join
from kubeleague.spec.base import Data
from kubeleague.spec.sections.model import EntitiesSpec, ModelSpec

_NAME_OF_A_MASK = re.compile("mask|presen|alive|visible|exist|active|valid", re.IGNORECASE)
_NAME_OF_A_POINTER = re.compile("target|entity|pointer", re.IGNORECASE)
# An action with no more choices than this may be a direction, whose size matches by chance.
_MOST_DIRECTIONS = 9


class EntityGroup(Data):
    """One list of entities in an observation."""

    name: str
    """The list's path in the observation."""

    paths: list[str]
    """The leaves that describe the entities. Their first axis has a row for each."""

    mask: str | None
    """The leaf that says which entities are present. Without one, a row of zeros is absent."""

    pointers: dict[str, int] = Field(default_factory=dict)
    """The actions that point at an entity, and how many of their first choices do."""


def entity_groups(
    model: ModelSpec, observation: Space, action: Space | None, path: str
) -> list[EntityGroup]:
    """The groups that the model attends over. A body without an `action` gets no pointers."""
    if model.type not in ("attention", None):
        return []
    if model.entities:
        places = (f"{path}.entities[{index}]" for index in range(len(model.entities)))
        return [
            _listed(*pair, observation, action) for pair in zip(model.entities, places, strict=True)
        ]
    groups = [sequence_group(name, space) for name, space in observation.sequences.items()]
    if model.type:
        groups += _of_boxes(observation, groups, path)
        if not groups:
            problem = f"attention needs a Sequence or a box with two axes, but sees {observation}"
            raise InputError(f"{path}.type: {problem}")
    for name, leaf in action.leaves.items() if action else ():
        fitting = [group for group in groups if _seems_to_point(name, leaf, group, observation)]
        if len(fitting) == 1:
            fitting[0].pointers[name] = leaf.sizes[0]
    return groups


def _seems_to_point(name: str, action: Space, group: EntityGroup, observation: Space) -> bool:
    if len(action.sizes) != 1:
        return False
    is_named = bool(_NAME_OF_A_POINTER.search(name))
    if group.name in observation.sequences:
        return is_named
    count = observation.leaves[group.paths[0]].shape[0]
    return action.sizes[0] == count and (is_named or count > _MOST_DIRECTIONS)


def sequence_group(name: str, sequence: Space) -> EntityGroup:
    paths = [join(name, path) for path in sequence.leaves if path.startswith(ITEMS)]
    return EntityGroup(name=name, paths=paths, mask=join(name, PRESENT))


def _of_boxes(observation: Space, taken: list[EntityGroup], path: str) -> Iterator[EntityGroup]:
    used = {leaf for group in taken for leaf in (*group.paths, group.mask)}
    leaves = {name: leaf for name, leaf in observation.leaves.items() if name not in used}
    boxes = [name for name, leaf in leaves.items() if leaf.type == "box" and len(leaf.shape) == 2]
    for name in boxes:
        parent, count = name.rpartition("/")[0], leaves[name].shape[0]
        beside = [p for p in leaves if p.rpartition("/")[0] == parent]
        own_prefix = name.removesuffix("s")
        of_others = tuple(
            box.removesuffix("s") for box in boxes if not name.startswith(box.removesuffix("s"))
        )
        as_long = [p for p in beside if leaves[p].shape == [count] and not p.startswith(of_others)]
        masks = [other for other in as_long if _NAME_OF_A_MASK.search(other.rpartition("/")[2])]
        masks = [mask for mask in masks if mask.startswith(own_prefix)] or masks
        binary = [other for other in as_long if _is_binary(leaves[other])]
        if len(masks) > 1 or (binary and not masks):
            problem = (
                f"it is unclear whether {(masks or binary)[0]!r} masks the entities in {name!r}"
            )
            raise InputError(f"{path}.entities: {problem}; list them here, with any `mask`")
        yield EntityGroup(name=name, paths=[name], mask=next(iter(masks), None))


def _is_binary(leaf: Space) -> bool:
    return set(leaf.sizes) == {2} if leaf.sizes else (leaf.low, leaf.high) == ([0], [1])


def _listed(spec: EntitiesSpec, path: str, observation: Space, action: Space | None) -> EntityGroup:
    name, leaves = spec.observation or ROOT, observation.leaves
    if is_sequence := name in observation.sequences:
        if spec.mask:
            raise InputError(f"{path}.mask: a Sequence needs none")
        group = sequence_group(name, observation.sequences[name])
    else:
        paths = [
            p for p in leaves if p != spec.mask and f"{p}/".startswith(f"{name}/" if name else "")
        ]
        if not paths:
            raise InputError(f"{path}.observation: there is no {name!r}; {suggest(name, leaves)}")
        if spec.mask and spec.mask not in leaves:
            raise InputError(
                f"{path}.mask: there is no {spec.mask!r}; {suggest(spec.mask, leaves)}"
            )
        group = EntityGroup(name=name, paths=paths, mask=spec.mask)
    shapes = {p: leaves[p].shape for p in (*group.paths, group.mask) if p is not None}
    counts = {shape[0] if shape else 0 for shape in shapes.values()}
    if len(counts) > 1 or 0 in counts or (spec.mask and len(shapes[spec.mask]) > 1):
        raise InputError(
            f"{path}: the first axis must count the entities, but the shapes are {shapes}"
        )
    for pointer in spec.actions if action else ():
        assert action is not None
        size = _choices_of(pointer, action, f"{path}.actions")
        group.pointers[pointer] = size if is_sequence else min(size, *counts)
    return group


def _choices_of(name: str, action: Space, path: str) -> int:
    if name not in action.leaves:
        hint = suggest(name, [path or '""' for path in action.leaves])
        raise InputError(f"{path}: the action has no part {name!r}; {hint}")
    if len(action.leaves[name].sizes) != 1:
        raise InputError(
            f"{path}: only a Discrete can point, but {name!r} is {action.leaves[name]}"
        )
    return action.leaves[name].sizes[0]
