"""The status of a League or a Tournament, which the operator writes."""

from typing import Literal, Self

from pydantic import Field

from kubeleague.spec.base import Data, FreeForm
from kubeleague.spec.wire.progress import (
    CurriculumProgress,
    Evaluation,
    LearnerProcess,
    ShardProgress,
    Standing,
)

Phase = Literal["Pending", "Running", "Suspended", "Succeeded", "Failed"]


class Condition(Data):
    """A standard Kubernetes condition, which describes one aspect of the resource's state."""

    type: str
    """`Ready`, `Suspended`, `Complete`, `Failed`, `EditRefused` or `StoreAtRisk`."""

    status: Literal["True", "False", "Unknown"]
    """Whether the condition holds."""

    reason: str
    """The cause, as one CamelCase word."""

    message: str
    """The cause, as a sentence for people."""

    last_transition_time: str = Field(json_schema_extra={"format": "date-time"})
    """When `status` last changed."""

    observed_generation: int | None = None
    """The resource's generation that the condition describes."""


class RefusedEdit(Data):
    """An edit of the spec that did not fit the game or the store, or whose pods could not train."""

    digest: str
    """A digest of the edited spec."""

    message: str
    """Why the edit was refused."""

    was_undone: bool = False
    """Whether the edit was accepted and then rolled back. Such an edit is not tried again."""


class KnownStore(Data):
    """The store that a coordinator has opened. Every later coordinator must find the same one."""

    location: str
    """The store's volume claim or URL."""

    id: str = ""
    """The store's id, which tells it from another store in the same location."""

    steps_found: int = 0
    """The steps that the store held when this resource first opened it."""


class Wait(Data):
    """Why the pods of an edited spec are not training yet, and since when."""

    reason: str
    """The reason of the `Ready` condition."""

    since: str = Field(json_schema_extra={"format": "date-time"})
    """When the operator first saw that reason."""


class Fallback(Data):
    """The state to roll back to if an edit fails. It is kept until the edited spec has trained."""

    spec: FreeForm | None = None
    """The spec before the edit. Absent if that spec had failed, or had never trained."""

    store: KnownStore | None = None

    updates: int = 0
    """The update count at the last reconcile, if the edited spec's pods were ready then."""

    wait: Wait | None = None


class Epoch(Data):
    """An epoch is one coordinator pod's life. Each has its own pods and resumes from the store."""

    number: int
    """The epoch's number, counted from 1."""

    spec: FreeForm | None = None
    """The last accepted spec, from which the operator reconciles."""

    fallback: Fallback | None = None
    refused: RefusedEdit | None = None
    store: KnownStore | None = None

    code: str | None = None
    """A digest of the files in `code.configMap` when the epoch began."""

    learners: int
    """The number of learner pods that the coordinator's settings need."""

    images: dict[str, str]
    """The image of each role, fixed for the epoch."""

    attempt: int = 0
    """The number that ends the names of the next pods, so that no name is used twice."""

    counted_attempts: int = 0
    """`attempt` at the last failure. Crashes of pods from earlier attempts are part of that one."""


class LearnerStatus(LearnerProcess):
    """One learner pod."""

    synchronizing: float = 0
    """The share of its time spent exchanging data with other shards, or waiting for them."""

    @classmethod
    def of(cls, shard: ShardProgress) -> Self:
        share = shard.seconds.get("synchronizing", 0) / (sum(shard.seconds.values()) or 1)
        return cls(**shard.model_dump(exclude={"seconds"}), synchronizing=round(share, 2))


class Status(Data):
    """The status fields that Leagues, Tournaments and Sweeps share."""

    phase: Phase = "Pending"
    """A one-word summary of the conditions."""

    conditions: list[Condition] = Field(
        default_factory=list,
        json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]},
    )
    """The conditions. `Ready` is always listed, and each of the others only while it holds."""

    observed_generation: int | None = None
    """The latest generation of the resource that the operator has seen."""


class RunStatus(Status):
    """The state of a League or a Tournament, as the operator last saw it."""

    applied_generation: int | None = None
    """The generation of the resource that the coordinator runs."""

    epoch: Epoch | None = None

    failures: int = 0
    """The number of pod failures since `updates` last rose. `spec.backoffLimit` limits it."""

    replicas: int = 0
    """The number of actor pods."""

    selector: str | None = None
    """The label selector of the actor pods."""

    steps: int = 0
    """The steps so far. A League counts only training steps."""

    matches: int = 0
    """The finished matches so far. A League counts only training matches."""

    updates: int = 0
    """The fewest updates of any learning player, or a Tournament's matches. This is the highest
    value so far, so work that is repeated after a fault does not raise it."""

    steps_per_second: int = 0
    """The current speed."""

    pool_size: int = 0
    """The pool's size, counting snapshots and listed players. A Tournament counts all players."""

    store_bytes: int | None = None
    """The space that the store takes on its volume."""

    warnings: list[str] = Field(default_factory=list)
    """Problems that keep a league from learning, or a Tournament's entrant from playing."""

    learners: list[LearnerStatus] = Field(default_factory=list)
    """The learner pods, with their shard numbers and devices. At most 256 are listed."""

    evaluation: Evaluation | None = None

    curriculum: list[CurriculumProgress] = Field(default_factory=list)
    """Each learning player's stage, and its results by stage or task."""

    best: str | None = None
    """In a League: the player that the name `best` refers to."""

    leaderboard: list[Standing] = Field(default_factory=list)
    """The listed players and the best and newest snapshots. In a Tournament, the top 20 players."""
