"""The batched game: many matches in arrays, with any number of seats that come and go.

A game has `slots` places for a match, each with the same declared seats. A *row* is one seat of
one slot: `row = slot * len(seats) + seat`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # Reading a store should not wait for it.
    import gymnasium

Array = NDArray[Any]
Indices = NDArray[np.int64]
Params = Mapping[str, Any]

Tree = dict[str, Array]
"""A batch of values of one space, flattened by path: `{"board": ..., "hand/cards": ...}`."""

ROOT = ""
"""The path of a space that is not nested."""


@dataclass(frozen=True)
class Kind:
    """What the seats of one kind see and do."""

    observation: "gymnasium.Space[Any]"
    action: "gymnasium.Space[Any]"

    action_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By the path of a `Discrete` action: the name of each choice."""


@dataclass(frozen=True)
class Seat:
    name: str
    kind: int = 0
    """An index into the game's `kinds`."""


@dataclass
class View:
    """What some rows see. The arrays need stay valid only until the game's next call."""

    observations: Tree
    masks: Tree = field(default_factory=dict)
    """True for a legal choice, by the action's path. Without a mask, every choice is legal."""


@dataclass
class Events:
    """What a step brought about. The first axis follows the slots that were stepped."""

    rewards: Array
    """[slots, seats]. A seat may be rewarded when it is not its turn."""

    ended: Array
    """[slots]. True where the match is over."""

    timed_out: Array | None = None
    """[slots]. True where it is over because time ran out, so that play could have gone on."""

    left: Array | None = None
    """[slots, seats]. True for a seat whose play has ended for good, by death for example."""

    cut: Array | None = None
    """[slots, seats]. True for a seat whose own time has run out while the match goes on."""

    infos: Mapping[str, Array] = field(default_factory=dict)
    """[slots, seats] by key, for statistics and the outcome. NaN where there is nothing to say."""


class Game(ABC):
    """Subclass this for a simulator that steps many matches at once."""

    seats: Sequence[Seat]
    kinds: Sequence[Kind]

    sides: Mapping[str, Sequence[str]] = MappingProxyType({})
    """The seats of each side, unless the manifest has sides. Default: each seat is one."""

    competitive: bool = True
    """False if the seats share one goal, so that nobody wins."""

    turn_based: bool = False
    """True if only one seat of a match acts at a time. It lets an actor play more matches."""

    most_slots: int = 1024
    """More matches at once would not make the game faster."""

    scripted_players: Mapping[str, Callable[..., Any]] = MappingProxyType({})
    """Classes like those that `python:MODULE:CLASS` names, by the name that a manifest uses."""

    render_modes: Sequence[str] = ()
    """For a game that renders only if it is built with the parameter `render_mode`: the values."""

    @abstractmethod
    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        """Begin a match in each slot, with the parameters that were drawn for it, if any.

        A match's chance events depend on its seed alone.
        """

    @abstractmethod
    def movers(self, slots: Indices) -> Indices:
        """The rows of these slots that are to act now."""

    @abstractmethod
    def observe(self, kind: int, rows: Indices) -> View:
        """What rows of one kind see. After a time-out, that is their last observation."""

    @abstractmethod
    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        """Advance these slots. `actions[kind][path][row]` holds each mover's action.

        A slot whose match has ended is not stepped again until it is reset.
        """

    def openspiel_state(self, slot: int) -> Any:
        """The match as a `pyspiel.State`, for tree search. None if the game has no such form."""
        return None

    def render(self, slot: int) -> str | Array | None:
        """The match as text, or as a frame of [height, width, 3] bytes, for replays."""
        return None

    def close(self) -> None:  # noqa: B027
        """Free whatever the game holds."""
