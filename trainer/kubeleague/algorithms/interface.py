"""What the runtime asks of an algorithm.

An algorithm has two halves. Its `Collector` plays on each actor and fills batches. Its `Trainer`
learns from those batches on the learner, and replies to each one. The runtime carries batches and
replies without reading them, and it sends new weights to the actors by itself.

The coordinator imports this module, so only the type annotations may name torch.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import numpy as np
    import torch

    from kubeleague.data.group import Group
    from kubeleague.games.description import GameDescription
    from kubeleague.games.interface import Array, Events, Game, Indices
    from kubeleague.games.user_code import Trust
    from kubeleague.league.results import Matches
    from kubeleague.league.tickets import Ticket
    from kubeleague.networks.architecture import Architecture
    from kubeleague.networks.distributions import TensorTree
    from kubeleague.networks.network import Network
    from kubeleague.networks.precision import Precision
    from kubeleague.networks.weights import Networks
    from kubeleague.networks.widening import Widening
    from kubeleague.players.controller import Controller
    from kubeleague.probe.reward_offsets import RewardOffsets
    from kubeleague.search.search import Search
    from kubeleague.spec.algorithms.base import AlgorithmSettings
    from kubeleague.spec.resources.league import LeagueSpec
    from kubeleague.spec.sections.players import PlayerSpec

Batch = Any
Reply = Any
"""An algorithm chooses the types of its batches and replies. They are pickled on another
thread, so they must not be changed once they are returned."""

Metrics = dict[str, float]

_DECISIONS_PER_TICK = 1024


@dataclass(frozen=True)
class State:
    """A trainer's saved state, such as its optimiser. The weights are saved separately."""

    tensors: dict[str, torch.Tensor]
    metadata: dict[str, Any]
    """Saved as JSON."""


@dataclass(frozen=True)
class PlayerContext:
    """The learning player that an algorithm trains, and its game."""

    league: LeagueSpec
    player: PlayerSpec
    path: str
    """The player's place in the manifest, for error messages."""

    trust: Trust
    game: GameDescription
    turn_based: bool
    hides_information: bool = False
    why_not_searchable: str | None = None

    symmetries: Sequence[tuple[list[int], list[int]]] = ()
    """As in `Game`."""

    folders: Sequence[str] = ()
    """Where the manifest's relative paths start."""

    is_cloning: bool = False
    """Whether the player is making its clone or waiting for one, so its algorithm has not begun."""

    @property
    def is_warm_start(self) -> bool:
        """Whether the algorithm starts from trained weights."""
        return bool(self.player.checkpoint or self.league.cloner_for(self.player))

    @property
    def decisions_per_step(self) -> int:
        """How many seats of one match may act at the same time."""
        return 1 if self.turn_based else len(self.game.seats)


class TicketRunner(Protocol):
    """The part of an actor that plays tickets for an algorithm that schedules its own matches."""

    def submit(
        self,
        ticket: Ticket,
        controllers: Sequence[Controller],
        on_finished: Callable[[Matches], None],
    ) -> int | None:
        """Queues a ticket. Returns its id, or None if the actor lacks one of its live players."""

    def holds(self, ticket_id: int) -> bool:
        """False once the ticket is complete or cancelled."""


@dataclass(frozen=True)
class ActorContext:
    """What a `Collector` is told about the actor that it runs on."""

    name: str
    slots: int
    """The most matches that the actor plays at once."""

    seed: int
    clock: Callable[[], float]
    runner: TicketRunner
    reward_offsets: RewardOffsets | None = None

    search: Callable[[Networks, int, int, Precision], Search] | None = None
    """Builds a search of the actor's game from networks, simulations, a seed and a precision."""

    game: Game | None = None
    """The actor's game, for a collector that needs more than its own seats' observations."""

    teacher: Sequence[Controller] = ()
    """The controllers of the player's `imitation.teacher`, while it is cloning."""


@dataclass
class LearnerContext:
    """What a `Trainer` is given by the learner that it runs on."""

    device: torch.device
    """The networks are on this device already."""

    random: np.random.Generator
    """Seeded by the manifest, and saved with the trainer."""

    player: PlayerContext
    slots: int
    """The most matches that one actor plays at once."""

    draw_tickets: Callable[[int], list[Ticket]]
    """Asks the league's matchmaking for tickets with at least this many training matches."""

    heartbeat: Callable[[], None]
    """Call this during a long update, so that the update is not taken for a hang."""

    group: Group
    """The shards that train this player now. Without `learners.shards`, it has one member."""

    shards: int = 1
    """The size of the group when no shard is missing."""

    spare_thread: Callable[[], Executor | None] = lambda: None
    """Gives a thread that may use an actor's core, but only while actors wait for this trainer."""

    is_untrained: bool = False
    """Whether the networks have just been initialised."""

    clone: Networks | None = None
    """The result of imitation, if the player has started from one. It is on `device`."""

    steps: int = 0
    """The player's steps since its last reset, for schedules. The runtime keeps this current."""

    actors: int = 1
    """How many actors play training matches. The runtime keeps this current."""


class Collector(ABC):
    """Plays for a learning player on one actor, and records what its trainer needs."""

    networks: Networks
    """The runtime loads the learner's newest weights into these."""

    controllers: Sequence[Controller] = ()
    """A controller for each network. They play the coordinator's training matches."""

    def observe(self, game: Game, slots: Indices, events: Events, shares: Array) -> None:  # noqa: B027
        """Called after each step of the game, with the slots that were stepped.

        `shares` is true for each seat that goes on sharing its side's rewards after it has left.
        """

    def discard(self, slots: Indices) -> None:  # noqa: B027
        """The matches in these slots were cancelled before their end."""

    @abstractmethod
    def take(self, flush: bool) -> Batch | None:
        """The next batch, if one is ready. With `flush` the actor is stopping, so any size will do.

        It is called only while no earlier batch awaits its reply.
        """

    def is_full(self) -> bool:
        """Whether play must wait until the learner has replied to the last batch."""
        return False

    @abstractmethod
    def receive(self, reply: Reply, update: int) -> None:
        """Takes the trainer's reply. `update` counts the updates behind the present `networks`."""


class Trainer(ABC):
    """Trains a player's networks on its learner.

    Only `step` may take long. While `step` or `state_dict` runs, other threads call `add`,
    `default_reply` and `has_room` for the actors. One lock guards those three, the counts,
    `is_ready`, `next_batch` and `last_batch`. A trainer that has no room must be ready for a step.

    With shards, each has a trainer of its own. They exchange their counts, the first one's
    `is_ready` decides for all, and then all step together. Only `step` may use the group.
    """

    def __init__(self, networks: Networks, context: LearnerContext) -> None:
        self.networks, self.context = networks, context
        self.updates = self.samples = self.dropped_samples = 0

    @abstractmethod
    def default_reply(self) -> Reply:
        """The reply for a collector that has just connected, or that sends after training ended."""

    @abstractmethod
    def add(self, batch: Batch) -> Reply:
        """Stores a collector's batch, and returns the reply to that collector."""

    def has_room(self) -> bool:
        """While this is false, replies are held back, and so the actors wait."""
        return True

    def counts(self) -> list[int]:
        """What the other shards must know about this one's data, such as the samples it holds."""
        return []

    def receive_counts(self, by_shard: Array) -> None:  # noqa: B027
        """Takes the present `counts` of all shards, in the order of their ranks."""

    @abstractmethod
    def is_ready(self) -> bool:
        """Whether there is enough data for a `step`."""

    @abstractmethod
    def next_batch(self) -> Batch:
        """The input of the next `step`. It is called only when `is_ready`."""

    def last_batch(self) -> Batch | None:
        """Called when training ends. Returns the remaining data, if it is worth one more `step`."""
        return None

    @abstractmethod
    def step(self, batch: Batch) -> Metrics | None:
        """Learns and advances `updates` and `samples`. Returns None if no weight changed."""

    def is_finished(self) -> bool:
        """True once a clone is complete. Other trainers go on until the league stops."""
        return False

    def matches_at_once(self) -> int | None:
        """How many of the coordinator's training matches all actors together should play at once.

        With a limit, the age of a sample does not depend on the number of actors.
        """
        return None

    def best_weights(self) -> bytes | None:
        """The weights that the name PLAYER@best stands for, if the algorithm keeps any."""
        return None

    def continue_from(self, previous: Trainer, *, is_copy: bool) -> None:
        """Called if this trainer replaces `previous`, because the player was reset or, with
        `is_copy`, has copied another member of its population."""
        self.updates, self.samples = previous.updates, previous.samples

    def state_dict(self) -> State:
        random = self.context.random.bit_generator.state
        return State({}, {"updates": self.updates, "samples": self.samples, "random": random})

    def load_state_dict(self, state: State) -> None:
        """Restores a saved state. Settings come from the present manifest, not from the state."""
        self.updates, self.samples = state.metadata["updates"], state.metadata["samples"]
        self.context.random.bit_generator.state = state.metadata["random"]


class Algorithm(ABC):
    """A learning algorithm, which builds a `Collector` for each actor and one `Trainer`.

    Subclass this for an algorithm of your own. The constructor gets `algorithm.params`.
    """

    @abstractmethod
    def collector(self, networks: Networks, context: ActorContext) -> Collector:
        """Called on each actor."""

    @abstractmethod
    def trainer(self, networks: Networks, context: LearnerContext) -> Trainer:
        """Called on the learner."""


class RegisteredAlgorithm(Algorithm):
    """An algorithm with a section of its own in the manifest, and so an entry in the registry.

    The coordinator, which does not load torch, builds it too. So only its methods may import torch.
    """

    def __init__(self, context: PlayerContext) -> None:
        self.context = context

    def settings_with_defaults(self) -> AlgorithmSettings:
        """The player's settings, with the defaults that depend on the game written in."""
        return self.context.player.algorithm_settings

    def networks(self, architecture: Architecture) -> Architecture:
        """The networks to train, given those that the player's `model` describes.

        The result is saved with the weights, so it also decides how frozen copies play.
        """
        return architecture

    def slots(self) -> int | None:
        """The most matches that one actor should have room for. None leaves that to the game."""
        return max(1, _DECISIONS_PER_TICK // self.context.decisions_per_step)

    def buffer_bytes(self, architecture: Architecture) -> int:
        """The size of a full replay buffer, if the manifest's `bufferSize` decides it."""
        return 0

    def widened_state(
        self, state: TensorTree, widening: Widening[Network], examples: TensorTree
    ) -> TensorTree | None:
        """One network's part of the training state, for a fork that widens the network. With None,
        the trainer starts afresh from the weights. `examples` are observations, or empty."""
        return None

    def check(self, architecture: Architecture) -> None:
        """Raises an `InputError` before any network is built, if training cannot work."""
