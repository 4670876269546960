"""What coordinator, actors and learners say to each other."""

from dataclasses import dataclass, field
from typing import Literal

from kubeleague.algorithms.interface import Reply
from kubeleague.errors import KubeLeagueError
from kubeleague.league.cooperation import CooperationEvidence
from kubeleague.league.results import Matches, Tally
from kubeleague.league.tickets import Ticket
from kubeleague.spec.wire.progress import Activity
from kubeleague.spec.wire.summary import Summaries

HangResponse = Literal["wait", "replace", "end"]
"""What to do about a worker that seems to hang: wait for its `stallSeconds`, replace it now, or
end the run, whose time is up and whose last matches nobody else plays."""


class PeerLostError(KubeLeagueError):
    """The process at the other end of a call is gone."""


@dataclass(frozen=True)
class CompletedTicket:
    """All the matches of a ticket that was not for training."""

    matches: Matches
    summaries: Summaries


@dataclass(frozen=True)
class TicketFailure:
    """Why a ticket was broken off."""

    player: str
    problem: str


@dataclass(frozen=True)
class ActorResults:
    """What an arena has played since it was last asked."""

    steps: int
    """Of training matches, finished or not."""

    own_steps: dict[str, int]
    """Those steps by the player that trained on them."""

    tallies: list[Tally]
    summaries: Summaries
    """The finished training matches, by lineup and by player."""

    completed: dict[int, CompletedTicket]
    """The other tickets that are complete, by id."""

    voided: dict[int, TicketFailure] = field(default_factory=dict)
    cooperation: CooperationEvidence = field(default_factory=CooperationEvidence)


@dataclass(frozen=True)
class ActorReport:
    """From an actor to the coordinator."""

    actor: str
    results: ActorResults
    tickets_wanted: int
    connected: dict[str, int]
    """The players whose learners it can reach, with their incarnations."""

    revision: int = 0
    """Of its setup."""

    seconds: dict[Activity, float] = field(default_factory=dict)
    """Since its last report."""


@dataclass(frozen=True)
class LearnerAddress:
    name: str
    incarnation: int


@dataclass(frozen=True)
class ActorOrders:
    """The coordinator's answer to a report."""

    tickets: list[Ticket]
    learners: dict[str, LearnerAddress]
    """By player. Training matches of any other player are to be abandoned."""

    report_after_steps: float
    revision: int

    pause: float
    """The least seconds between two reports."""

    training_matches: int = 0
    """The most training matches that the actor is to play at once."""


@dataclass(frozen=True)
class ConnectReply:
    """A learner's answer to an actor that connects."""

    update: int
    weights: bytes
    reply: Reply
    tuned: dict[str, float]
    """As in `Registration`."""


@dataclass(frozen=True)
class LearnerReply:
    """A learner's answer to a batch."""

    update: int
    weights: bytes | None
    """None if the actor has this update already."""

    reply: Reply


@dataclass(frozen=True)
class CheckpointData:
    """All that a learner resumes from, as safetensors files."""

    weights: bytes
    training: bytes | None
    """None for a warm start or a reset."""

    best: bytes | None = None
    """The weights that PLAYER@best stands for."""


@dataclass(frozen=True)
class Registration:
    incarnation: int
    checkpoint: CheckpointData | None
    steps: int
    """Where its schedules stand."""

    tuned: dict[str, float] = field(default_factory=dict)
    """The settings that the player has inherited in a population. They replace the manifest's."""


@dataclass(frozen=True)
class LearnerOrders:
    """The coordinator's answer to a learner that checks in."""

    actors: int
    """How many play training matches."""

    steps: int
    """Where its schedules stand."""

    wants_new_weights: bool
    """It wants a bundle as soon as there has been an update since the last one."""

    stop: bool
