"""The interface of a batched game, which steps many matches at once in NumPy arrays."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:  # Gymnasium is slow to import, and reading a store does not need it.
    import gymnasium

Array = NDArray[Any]
Indices = NDArray[np.int64]
Params = Mapping[str, Any]

Tree = dict[str, Array]
"""A batch of values of one space, as arrays by path: `{"board": ..., "hand/cards": ...}`."""

SLOTS_PER_SEARCHED_MATCH = 3
"""Search needs two slots for copies, beside the match's own."""

ROOT = ""
"""The path of a space that is not nested."""


@dataclass(frozen=True)
class Kind:
    """A type of seat: the observation space and the action space that such seats have."""

    observation: "gymnasium.Space[Any]"
    action: "gymnasium.Space[Any]"

    action_names: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Optional: the names of each `Discrete` action's choices, by the action's path."""


@dataclass(frozen=True)
class Seat:
    """A position in a match that one agent fills, such as `white` or `goalkeeper`."""

    name: str
    kind: int = 0
    """An index into the game's `kinds`."""


@dataclass
class View:
    """The observations and action masks of some rows, as `Game.observe` returns them.

    Each array's first axis follows the rows. The game may reuse the arrays in its next call.
    """

    observations: Tree
    """The arrays by path, such as `"hand/cards"`. A space that is not nested has the path `""`."""

    masks: Tree = field(default_factory=dict)
    """True for each legal choice, by the action's path. Without a mask, every choice is legal."""

    def copy(self) -> "View":
        trees = self.observations, self.masks
        return View(*({path: values.copy() for path, values in tree.items()} for tree in trees))


@dataclass
class Events:
    """The result of `Game.step`. Each array's first axis follows the slots that were stepped."""

    rewards: Array
    """[slots, seats]. A seat may be rewarded when it is not its turn."""

    ended: Array
    """[slots]. True where the match is over."""

    timed_out: Array | None = None
    """[slots]. True where a time limit ended the match, so values bootstrap. Set `ended` too."""

    left: Array | None = None
    """[slots, seats]. True where a seat has terminated, for example because it died."""

    cut: Array | None = None
    """[slots, seats]. True where a time limit truncates a seat's play while the match goes on."""

    infos: Mapping[str, Array] = field(default_factory=dict)
    """[slots, seats] by key: numbers for statistics and the outcome. NaN means no value."""


class Game(ABC):
    """The base class for a simulator that steps many matches at once.

    A *slot* holds one match at a time, and every slot has the same `seats`. A *row* is one seat of
    one slot: `row = slot * len(seats) + seat`.
    """

    seats: Sequence[Seat]
    kinds: Sequence[Kind]

    sides: Mapping[str, Sequence[str]] = MappingProxyType({})
    """The seat names of each side (team), unless the manifest has sides. Default: one per seat."""

    competitive: bool = True
    """False if the seats share one goal, so that nobody wins."""

    turn_based: bool = False
    """True if only one seat of a match acts at a time. An actor then plays more matches at once."""

    hides_information: bool = False
    """True if seats keep secrets from each other, as in poker. PPO then uses a magnet."""

    most_slots: int = 1024
    """The largest useful number of slots: more matches at once would not make the game faster."""

    scripted_players: Mapping[str, Callable[..., Any]] = MappingProxyType({})
    """The game's own scripted players: classes, by the name that a manifest's `scripted` uses."""

    symmetries: Sequence[tuple[Indices, Indices]] = ()
    """Ways to turn a position into an equivalent one, which give `alphazero` more training data.
    Each is two index arrays: one reorders the flattened observation, and the other the actions."""

    state_space: "gymnasium.Space[Any] | None" = None
    """The space of `state`, if the game has that method."""

    render_modes: Sequence[str] = ()
    """The values of the constructor's `render_mode`, if the game needs that parameter to render."""

    @abstractmethod
    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        """Start a new match in each of these slots.

        Each slot gets a seed, and the values that `game.drawnParams` drew for its match, if any.
        Take all of a match's randomness from its seed, so that the match can be replayed.
        """

    @abstractmethod
    def movers(self, slots: Indices) -> Indices:
        """Return the rows of these slots that must act now. A match may have none."""

    @abstractmethod
    def observe(self, kind: int, rows: Indices) -> View:
        """Return the observations and masks of these rows, whose seats are all of one kind.

        KubeLeague also calls this after a timeout, for the last observation of a seat.
        """

    @abstractmethod
    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        """Advance the matches in these slots by one step.

        `actions[kind][path][row]` is a mover's action; other rows hold stale values. `step` must
        not start a new match. KubeLeague calls `reset` before it steps an ended slot again.
        """

    def reset_for_training(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        """Optional: a quicker `reset` for a game that is slow to seed.

        Training matches are never replayed, so their randomness need not follow from their seeds.
        """
        self.reset(slots, seeds, params)

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        """Optional: copy the matches in the slots `sources` into the slots `targets`, for search.

        A copy's future chance must follow its new seed, and playing it must not change its source.
        A slot may be among the `sources` more than once. A game with this method is built with
        three times as many slots, to have room for the copies.
        """
        raise NotImplementedError

    @property
    def can_copy(self) -> bool:
        """Whether `copy` works. By default it does if the class defines it."""
        return type(self).copy is not Game.copy

    def state(self, slots: Indices) -> Tree:
        """Optional: return the whole state of these matches, by path, for `critic.input: state`."""
        raise NotImplementedError

    def openspiel_state(self, slot: int) -> Any:
        """Optional: return the match as a `pyspiel.State`, for the scripted player `mcts:N`."""
        return None

    def render(self, slot: int) -> str | Array | None:
        """Optional: return the match as text or as a [height, width, 3] byte image, for replays."""
        return None

    def close(self) -> None:  # noqa: B027
        """Optional: release the game's resources, such as processes and files."""
