"""The architecture of a player's networks, with every default filled in.

It is stored in the weights file, so that the file loads alone and survives changed defaults.
"""

import operator
from collections.abc import Container, Sequence
from typing import Any, Self

from pydantic import Field

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription, assign_seats
from kubeleague.games.spaces import Space
from kubeleague.networks.action_scale import ActionScale, bounded_scale, fitting_scale
from kubeleague.networks.entity_groups import EntityGroup, entity_groups
from kubeleague.spec.base import Data
from kubeleague.spec.sections.critic import CriticInput
from kubeleague.spec.sections.model import ConvolutionSpec, ModelSpec
from kubeleague.spec.sections.players import PlayerSpec

# A plane whose sides are all this long is an image, and a smaller one a board.
_IMAGE_SIDE, _SMALLEST_BOARD = 36, 3
_BLOCKS, _FILTERS = 2, 32
# The default layers (filters, size, stride), keyed by the shortest side of a plane that they fit.
_CONVOLUTIONS = {
    _IMAGE_SIDE: [(32, 8, 4), (64, 4, 2), (64, 3, 1)],
    9: [(32, 3, 1), (32, 3, 2)],
    6: [(64, 4, 1)],
    3: [(64, 2, 1)],
}


class ConvArchitecture(Data):
    """The convolutional layers for one image or board (a box with three axes) in an observation."""

    channels_last: bool
    convolutions: list[ConvolutionSpec]

    blocks: int = 0
    """The residual blocks that follow the convolutions. With any, all layers pad the board."""


class BodyArchitecture(Data):
    """All that is needed to build a body: what it sees, and its layers."""

    observation: Space
    model: ModelSpec
    planes: dict[str, ConvArchitecture]
    hidden: list[int]
    entities: list[EntityGroup] = Field(default_factory=list)

    @classmethod
    def of(cls, model: ModelSpec, observation: Space, path: str, **fields: Any) -> Self:
        """`path` is the model's place in the manifest, and `fields` are those of a subclass."""
        entities = entity_groups(model, observation, fields.get("action"), path)
        of_entities = {leaf for group in entities for leaf in group.paths}
        planes = {
            p: c for p, c in _planes(model, observation, path).items() if p not in of_entities
        }
        hidden = _hidden(model, observation, planes, has_entities=bool(entities))
        layers = {"planes": planes, "hidden": hidden, "entities": entities}
        return cls.model_validate({"observation": observation, "model": model} | layers | fields)

    @property
    def type(self) -> str:
        """The model's type, also where the manifest has left it open."""
        return self.model.type or (
            "attention" if self.entities else "cnn" if self.planes else "mlp"
        )

    @property
    def takes_any_length(self) -> bool:
        """Whether the weights are independent of the length to which `Sequence`s are padded."""
        return self.observation.sequences.keys() <= {group.name for group in self.entities}

    def with_max_entities(self, limit: int) -> Self:
        if not (self.entities and self.takes_any_length):
            return self
        return self.model_copy(update={"observation": self.observation.with_max_entities(limit)})


class CriticArchitecture(BodyArchitecture):
    """The body of a critic. Unless its input is `own`, it sees a dict of `own` and one of `others`
    and `state`."""

    input: CriticInput

    other_seats: list[list[int]] = Field(default_factory=list)
    """For each of the network's seats, the seats whose observations make up `others`."""


class NetworkArchitecture(BodyArchitecture):
    """All that is needed to build one network: its body, seats, actions and heads."""

    name: str
    seats: list[int]
    """The game's seats that this network plays. They are all of one kind."""

    action: Space
    critic: CriticArchitecture | None = None

    deterministic: bool = False
    """Whether the network always takes its likeliest action."""

    predicts_q_values: bool = False
    """Whether the policy head holds each action's advantage, in the unit of the value head."""

    is_squashed: bool = False
    """Whether tanh maps the policy head's outputs into the bounds of the actions."""

    seat_input: bool = False
    """Whether the policy depends on the seat."""

    learns_from_search: bool = False
    """Whether the network may search even before it has learnt any values."""

    values_all_seats: bool = False
    """Whether the value head also predicts the returns of the seats that are not moving."""

    action_scales: dict[str, ActionScale] = Field(default_factory=dict)
    """By path, for the continuous actions whose scale does not follow from two bounds."""

    unknown_outputs: list[int] = Field(default_factory=list, exclude_if=operator.not_)
    """The policy head's outputs for actions that a fork has added, if they are suppressed."""

    @property
    def takes_any_length(self) -> bool:
        return super().takes_any_length and (self.critic is None or self.critic.takes_any_length)

    def with_max_entities(self, limit: int) -> Self:
        critic = self.critic and self.critic.with_max_entities(limit)
        return super().with_max_entities(limit).model_copy(update={"critic": critic})


class Architecture(Data):
    """The description of all of a player's networks: one for each group of seats that share one."""

    seat_names: list[str]
    mask_key: str
    networks: list[NetworkArchitecture]

    simulations: int = 0
    """The simulations of search for each move, wherever the player has a game to search."""

    def simulations_to_play(self, named: int | None) -> int:
        """The simulations to play with. Those in a player's name replace the saved ones."""
        return self.simulations if named is None else named

    def with_networks(self, **changes: Any) -> Self:
        """A copy with these changes in every network."""
        networks = [network.model_copy(update=changes) for network in self.networks]
        return self.model_copy(update={"networks": networks})

    @classmethod
    def of(
        cls,
        player: PlayerSpec,
        game: GameDescription,
        sides: Sequence[int] | None,
        mask_key: str,
        path: str,
        kinds_hiding_seat: Container[int] = (),
    ) -> Self:
        """Builds the architecture of a manifest's player, whose place in the manifest is `path`.

        `kinds_hiding_seat` are the kinds of seat whose observations do not tell the seat.
        """
        names = [seat.name for seat in game.seats]
        named = assign_seats(names, player.networks, f"{path}.networks")
        groups: dict[tuple[int | None, int], list[int]] = {}
        for seat in game.seats_of(sides):
            groups.setdefault((named.get(seat), game.seats[seat].kind), []).append(seat)
        for index in range(len(player.networks)):
            firsts = [names[seats[0]] for (owner, _), seats in groups.items() if owner == index]
            if len(firsts) != 1:
                problem = f"{' and '.join(firsts[:2])} have different spaces"
                problem = problem if firsts else f"{player.name} plays none of them"
                raise InputError(f"{path}.networks[{index}].seats: {problem}")

        networks = []
        for (owner, kind), seats in groups.items():
            name, model, at = names[seats[0]], player.model, f"{path}.model"
            if owner is not None:
                name = player.networks[owner].name
                if own_model := player.networks[owner].model:
                    model, at = own_model, f"{path}.networks[{owner}].model"
            wants_seat = kind in kinds_hiding_seat if model.seat_input is None else model.seat_input
            networks.append(
                NetworkArchitecture.of(
                    model,
                    game.kinds[kind].observation,
                    at,
                    name=name,
                    seats=seats,
                    action=game.kinds[kind].action,
                    seat_input=wants_seat and len(seats) > 1,
                    action_scales=_action_scales(game.kinds[kind].action),
                )
            )
        return cls(seat_names=names, mask_key=mask_key, networks=networks)


def with_resnet_for_boards(network: NetworkArchitecture) -> NetworkArchitecture:
    """The network with `type: resnet`, if it sees a board and its model leaves the type open."""
    if network.type != "mlp" or network.model.type:
        return network
    planes = _residual_planes(network.model, network.observation)
    if not planes:
        return network
    model = network.model.model_copy(update={"type": "resnet"})
    hidden = _hidden(model, network.observation, planes)
    return network.model_copy(update={"model": model, "planes": planes, "hidden": hidden})


def plane_sides(shape: Sequence[int], channels_last: bool) -> list[int]:
    return list(shape[:2] if channels_last else shape[1:])


def _action_scales(action: Space) -> dict[str, ActionScale]:
    boxes = {path: leaf for path, leaf in action.leaves.items() if leaf.type == "box"}
    scales = {path: fitting_scale(leaf) for path, leaf in boxes.items()}
    return {path: scale for path, scale in scales.items() if scale != bounded_scale(boxes[path])}


def _planes(model: ModelSpec, observation: Space, path: str) -> dict[str, ConvArchitecture]:
    if model.type == "resnet":
        if planes := _residual_planes(model, observation):
            return planes
        problem = f"resnet needs a box with three axes and sides of {_SMALLEST_BOARD} or more"
        raise InputError(f"{path}.type: {problem}, but sees {observation}")
    planes = {}
    for leaf_path, leaf in observation.leaves.items():
        if (
            leaf.type != "box"
            or len(leaf.shape) != 3
            or model.type not in ("cnn", "attention", None)
        ):
            continue
        last = _has_channels_last(model, leaf.shape)
        side = min(plane_sides(leaf.shape, last))
        layers = model.convolutions or _default_convolutions(side)
        if layers and (model.type == "cnn" or side >= _IMAGE_SIDE):
            _check_fit(layers, side, leaf.shape, path)
            planes[leaf_path] = ConvArchitecture(channels_last=last, convolutions=layers)
    if model.type == "cnn" and not planes:
        raise InputError(f"{path}.type: cnn needs a box with three axes, but sees {observation}")
    return planes


def _residual_planes(model: ModelSpec, observation: Space) -> dict[str, ConvArchitecture]:
    planes, stem = {}, ConvolutionSpec(filters=model.filters or _FILTERS)
    for path, leaf in observation.leaves.items():
        if leaf.type == "box" and len(leaf.shape) == 3:
            last, blocks = _has_channels_last(model, leaf.shape), model.blocks or _BLOCKS
            if min(plane_sides(leaf.shape, last)) >= _SMALLEST_BOARD:
                planes[path] = ConvArchitecture(
                    channels_last=last, convolutions=[stem], blocks=blocks
                )
    return planes


def _has_channels_last(model: ModelSpec, shape: Sequence[int]) -> bool:
    if model.channels:
        return model.channels == "last"
    first, middle, last = shape
    return max(first, middle) / min(first, middle) < max(middle, last) / min(middle, last)


def _default_convolutions(side: int) -> list[ConvolutionSpec]:
    layers = next((layers for least, layers in _CONVOLUTIONS.items() if side >= least), [])
    return [ConvolutionSpec(filters=f, size=size, stride=stride) for f, size, stride in layers]


def _check_fit(layers: list[ConvolutionSpec], side: int, shape: list[int], path: str) -> None:
    for index, layer in enumerate(layers):
        if layer.size > side:
            problem = f"{layer.size} is more than the {side} that is left of {shape} by then"
            raise InputError(f"{path}.convolutions[{index}].size: {problem}")
        side = (side - layer.size) // layer.stride + 1


def _hidden(
    model: ModelSpec,
    observation: Space,
    planes: dict[str, ConvArchitecture],
    *,
    has_entities: bool = False,
) -> list[int]:
    if model.hidden is not None or model.is_custom:
        return model.hidden or []
    if not planes:
        return [128] if has_entities else [256, 256]
    sides = (plane_sides(observation.leaves[p].shape, b.channels_last) for p, b in planes.items())
    return [512] if max(map(min, sides)) >= _IMAGE_SIDE else [128]
