"""The messages that the coordinator, the actors and the learners send each other."""

from dataclasses import dataclass, field
from typing import Literal

from kubeleague.algorithms.interface import Reply
from kubeleague.errors import KubeLeagueError
from kubeleague.league.cooperation import CooperationEvidence
from kubeleague.league.curriculum.results import TaskTally
from kubeleague.league.results import Matches, Tally
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.spec.wire.progress import Activity
from kubeleague.spec.wire.summary import Summaries

HangResponse = Literal["wait", "replace", "end"]
"""What to do with a worker that seems to hang: wait for its `stallSeconds`, replace it now, or end
the run, because its time is up and no other actor can play its last matches."""


class PeerLostError(KubeLeagueError):
    """The process at the other end of a call is gone."""


@dataclass(frozen=True)
class CompletedTicket:
    """The results of all matches of a ticket that was not for training, such as an evaluation."""

    matches: Matches
    summaries: Summaries


@dataclass(frozen=True)
class TicketFailure:
    """Why a ticket was cancelled: a remote player did not answer."""

    player: str
    problem: str


@dataclass(frozen=True)
class ActorResults:
    """The steps and match results that an actor has gathered since its last report."""

    steps: int
    """The steps of training matches, finished or not."""

    own_steps: dict[str, int]
    """The same steps, keyed by the player that trained on them."""

    tallies: list[Tally]
    summaries: Summaries
    """Finished training matches are summed by lineup in `tallies`, and by player here."""

    completed: dict[int, CompletedTicket]
    voided: dict[int, TicketFailure] = field(default_factory=dict)
    cooperation: CooperationEvidence = field(default_factory=CooperationEvidence)
    by_task: list[TaskTally] = field(default_factory=list)


@dataclass(frozen=True)
class ActorReport:
    """An actor's regular message to the coordinator: its results, and a request for tickets."""

    actor: str
    results: ActorResults
    tickets_wanted: int
    connected: dict[str, int]
    """The players whose learners the actor is connected to, with their incarnations (see
    `LearnerAddress`)."""

    revision: int = 0
    """The number of live edits of the manifest, as of the actor's `ActorConfig`."""

    seconds: dict[Activity, float] = field(default_factory=dict)
    """The time that the actor has spent on each activity since its last report."""


@dataclass(frozen=True)
class LearnerAddress:
    """The worker that trains a player, and the player's incarnation there.

    The incarnation is a number that rises whenever the player's learner starts or the player is
    reset. A message that carries an older incarnation is out of date.
    """

    name: str
    incarnation: int


@dataclass(frozen=True)
class ActorOrders:
    """The coordinator's answer to an `ActorReport`: new tickets, and where the learners are."""

    tickets: list[Ticket]
    learners: dict[str, LearnerAddress]
    """Keyed by player. The actor must cancel the training matches of any other player."""

    report_after_steps: float
    revision: int
    """The number of live edits of the manifest. An actor with another number restarts."""

    pause: float
    """The shortest time between two reports, in seconds."""

    training_matches: int = 0
    """The most training matches that the actor is to play at once."""


@dataclass(frozen=True)
class ConnectReply:
    """A learner's answer to an actor that connects: all that is needed to build a collector."""

    update: int
    """The version of `weights`: the number of updates that the trainer has made."""

    weights: bytes
    reply: Reply
    tuned: dict[str, float]
    is_cloning: bool = False
    teacher: PlayerRef | None = None


@dataclass(frozen=True)
class LearnerReply:
    """A learner's answer to a batch: the algorithm's reply, and the newest weights."""

    update: int
    weights: bytes | None
    """None if the actor has this update already."""

    reply: Reply


@dataclass(frozen=True)
class CheckpointData:
    """The contents of a checkpoint, from which a learner resumes, as safetensors files."""

    weights: bytes
    training: bytes | None
    """The trainer's state, such as its optimiser. None for a warm start or a reset."""

    best: bytes | None = None
    """The weights that PLAYER@best stands for."""

    ends_cloning: bool = False


@dataclass(frozen=True)
class Registration:
    """Tells a learner what to train from, when it starts or its player's weights are replaced."""

    incarnation: int
    """Rises with each new learner or reset of the player. See `LearnerAddress`."""

    checkpoint: CheckpointData | None
    steps: int
    """The player's steps since its last reset, for schedules."""

    continues_since: int
    """The incarnation since which training has gone on unbroken. A shard with that one or a later
    one holds this player's state, and need not start from the checkpoint."""

    tuned: dict[str, float] = field(default_factory=dict)
    """The settings that the player has inherited in a population. They replace the manifest's."""

    is_cloning: bool = False
    teacher: PlayerRef | None = None

    clone: bytes | None = None
    """The weights that imitation has ended with."""


@dataclass(frozen=True)
class LearnerOrders:
    """The coordinator's answer to a learner's progress report. See also `LearnerContext`."""

    actors: int
    steps: int
    wants_new_weights: bool
    """Whether the learner should save a checkpoint as soon as its weights have changed."""

    stop: bool


@dataclass(frozen=True)
class Membership:
    """A shard's place in one generation of its group. See `ShardRegistry`."""

    generation: int
    rank: int
    members: tuple[str, ...]

    has_own_gpus: bool
    """Whether every member has a whole GPU to itself."""
