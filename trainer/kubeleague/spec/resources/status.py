"""The status of a League or a Tournament, which the operator writes."""

from typing import Literal

from pydantic import Field

from kubeleague.spec.base import Data, FreeForm
from kubeleague.spec.wire.progress import Evaluation, Standing

Phase = Literal["Pending", "Running", "Suspended", "Succeeded", "Failed"]


class Condition(Data):
    """One aspect of its state."""

    type: str
    """`Ready`, `Suspended`, `Complete`, `Failed`, `EditRefused` or `StoreAtRisk`."""

    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""

    reason: str
    """Why, in one CamelCase word."""

    message: str
    """Why, for people."""

    last_transition_time: str = Field(json_schema_extra={"format": "date-time"})
    """When `status` last changed."""

    observed_generation: int | None = None
    """The generation that it describes."""


class RefusedEdit(Data):
    """An edit that the game or the store could not take, or whose pods could not train."""

    digest: str
    """Stands for the edited spec."""

    message: str
    """Why it was refused."""

    was_undone: bool = False
    """Whether it had been accepted. The coordinator is then not offered it again."""


class KnownStore(Data):
    """The store that a coordinator has opened. Every later one must find it again."""

    location: str
    """Its claim or its URL."""

    id: str = ""
    """Tells it from another store in the same place."""

    steps_found: int = 0
    """The steps that it held when this resource first opened it."""


class Wait(Data):
    """What keeps the pods of an edit from training."""

    reason: str
    """That of the condition `Ready`."""

    since: str = Field(json_schema_extra={"format": "date-time"})
    """When the operator first saw that reason."""


class Fallback(Data):
    """What to go back to if an edit fails. It is kept until the edited spec has trained."""

    spec: FreeForm | None = None
    """The spec before the edit. It is left out if it had failed, or had never trained."""

    store: KnownStore | None = None

    updates: int = 0
    """The updates at the last look, if the pods of the edited spec were ready then."""

    wait: Wait | None = None


class Epoch(Data):
    """The life of one coordinator pod. Each epoch has its own pods and resumes from the store."""

    number: int
    """Counts from 1."""

    spec: FreeForm | None = None
    """The last accepted spec, from which the operator reconciles."""

    fallback: Fallback | None = None
    refused: RefusedEdit | None = None
    store: KnownStore | None = None

    code: str | None = None
    """Stands for the files of `code.configMap` that the epoch began with."""

    learners: int
    """The learner pods that the coordinator's settings need."""

    images: dict[str, str]
    """The image of each role, fixed for the epoch."""

    attempt: int = 0
    """Ends the names of the next pods, so that no name is used twice."""

    counted_attempts: int = 0
    """Pods of earlier attempts were there at the last failure, so their crashes are part of it."""


class Status(Data):
    """What all kinds have."""

    phase: Phase = "Pending"
    """The conditions in one word."""

    conditions: list[Condition] = Field(
        default_factory=list,
        json_schema_extra={"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["type"]},
    )
    """`Ready` is always there, and each of the others while it holds."""

    observed_generation: int | None = None
    """The generation that the operator has seen."""


class RunStatus(Status):
    """What the operator last saw."""

    applied_generation: int | None = None
    """The generation that the coordinator runs."""

    epoch: Epoch | None = None

    failures: int = 0
    """Pods that have failed since `updates` last rose. `spec.backoffLimit` bounds it."""

    replicas: int = 0
    """Actor pods."""

    selector: str | None = None
    """The label selector of the actor pods."""

    steps: int = 0
    """Steps so far: in a League, those of training."""

    matches: int = 0
    """Finished matches, likewise."""

    updates: int = 0
    """The fewest updates of any learning player, or a Tournament's matches, at their highest: work
    that is redone after a fault adds none."""

    steps_per_second: int = 0
    """The present speed."""

    pool_size: int = 0
    """Frozen players in the pool: snapshots and listed ones. In a Tournament, all players."""

    store_bytes: int | None = None
    """How much of its volume the store takes."""

    warnings: list[str] = Field(default_factory=list)
    """What keeps a league from learning, or an entrant from playing."""

    evaluation: Evaluation | None = None

    best: str | None = None
    """In a League: the player that the name `best` stands for."""

    leaderboard: list[Standing] = Field(default_factory=list)
    """The listed players, with the best and the newest snapshots. In a Tournament, the best 20."""
