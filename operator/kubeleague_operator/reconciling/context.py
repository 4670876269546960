"""The inputs and the output of one reconcile of a run."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Self

from kubeleague.errors import InputError
from kubeleague.spec.crds.definitions import SPECS
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.resources.status import Epoch, RunStatus
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.addresses import READ_UNTIL_ANNOTATION
from kubeleague.spec.wire.pods import TAKE_STORE_ANNOTATION
from kubeleague_operator.children.claim import known_store
from kubeleague_operator.children.observed_pod import ObservedPod
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.children.pods import PodDefaults, PodSlot
from kubeleague_operator.children.queue import Queueing
from kubeleague_operator.coordinator import NoProgress, PollResult
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.conditions import Outcome
from kubeleague_operator.resources import Json
from kubeleague_operator.workqueue import RESYNC_SECONDS


@dataclass(frozen=True)
class Run:
    """A League or a Tournament, as read from the API server."""

    owner: Owner
    generation: int
    status: RunStatus

    fields: Json
    """The user's current spec as raw JSON, without `suspend`."""

    suspend: bool
    """`spec.suspend`, which applies even while the rest of the spec is refused."""

    read_until: str | None
    """The time until which a client outside the cluster wants to read the store."""

    take_store_from: str | None
    """The namespace from which the user is moving the run."""

    @classmethod
    def of(cls, body: Json) -> Self:
        metadata, fields = body["metadata"], dict(body["spec"])
        suspend = fields.pop("suspend", False)
        status = RunStatus.model_validate(body.get("status", {}))
        annotations = metadata.get("annotations", {})
        return cls(
            Owner.of(body),
            metadata["generation"],
            status,
            fields,
            suspend,
            read_until=annotations.get(READ_UNTIL_ANNOTATION),
            take_store_from=annotations.get(TAKE_STORE_ANNOTATION),
        )

    @cached_property
    def spec(self) -> RunSpec | InputError:
        """The user's current spec, or the error that makes it invalid."""
        return self._validated(self.fields)

    @cached_property
    def accepted(self) -> RunSpec | None:
        """The last accepted spec. The run is reconciled from it, and not from the user's."""
        return self.validated(self.status.epoch.spec if self.status.epoch else None)

    def pods_of_epoch(self, pods: list[ObservedPod]) -> list[ObservedPod]:
        number = self.status.epoch.number if self.status.epoch else None
        return [pod for pod in pods if self.owner.owns(pod.body) and pod.epoch == number]

    def validated(self, fields: Json | None) -> RunSpec | None:
        """Parses a spec stored in the status. None if it is missing or no longer valid."""
        spec = fields and (self.spec if fields == self.fields else self._validated(fields))
        return spec if isinstance(spec, RunSpec) else None

    def _validated(self, fields: Json) -> RunSpec | InputError:
        try:
            return validate(SPECS[self.owner.kind], fields, at=["spec"])
        except InputError as error:
            return error


@dataclass(frozen=True)
class ObservedState:
    """What the cluster holds for a run: the objects with its labels or its children's names, even
    if it does not own them, and the coordinator's answer to a poll."""

    pods: list[ObservedPod]
    service: Json | None
    secret: Json | None
    claim: Json | None
    token: str
    """The token in the Secret, or a new one if the run has no Secret."""

    user_claim: Json | None = None
    """The claim that `store.volume.claimName` names."""

    code: str | None = None
    """A hash of the files of `code.configMap`, if this reconcile read them."""

    lacks_network_policy: bool = False
    report: PollResult = NoProgress.STARTING

    consumer_pods: Sequence[ObservedPod] = ()
    """The pods of other runs that read this League's store. Listed only while it is stopped."""


@dataclass(frozen=True)
class Patch:
    """A new value for one field of an existing child object, addressed by a JSON pointer."""

    child: Json
    pointer: str
    value: object


@dataclass
class Plan:
    """What a reconcile has decided: the new status, and the API requests for the controller."""

    status: RunStatus
    deletes: list[str] = field(default_factory=list)
    """The names of the pods to delete."""

    force_deletes: set[str] = field(default_factory=set)
    """The pods in `deletes` that no longer answer, and so get no grace period for saving."""

    patches: list[Patch] = field(default_factory=list)
    creates: list[Json] = field(default_factory=list)
    """The objects to create, in order, because each may depend on earlier ones."""

    events: list[Event] = field(default_factory=list)
    requeue_seconds: float = RESYNC_SECONDS

    def delete(self, pod: ObservedPod) -> None:
        if not pod.is_deleted and pod.name not in self.deletes:
            self.deletes.append(pod.name)
        if pod.is_lost:
            self.force_deletes.add(pod.name)

    def requeue_after(self, seconds: float) -> None:
        self.requeue_seconds = min(self.requeue_seconds, seconds)


@dataclass
class ReconcileContext:
    """The inputs of one reconcile, and the plan that its steps fill in."""

    run: Run
    observed: ObservedState
    defaults: PodDefaults
    now: datetime
    plan: Plan
    store_risk: Outcome | None

    @property
    def accepted(self) -> RunSpec | None:
        """The accepted spec. Unlike `run.accepted`, it includes an edit accepted just now."""
        epoch = self.plan.status.epoch
        is_edited = epoch is not None and epoch.spec == self.run.fields
        return self.run.validated(self.run.fields) if is_edited else self.run.accepted


@dataclass
class EpochContext(ReconcileContext):
    """The context for the steps that manage the pods of the current epoch. An epoch is the life of
    one coordinator pod and its workers."""

    spec: RunSpec
    """The accepted spec."""

    epoch: Epoch
    """The same object as `plan.status.epoch`, so changes to it are written."""

    pods: list[ObservedPod]
    """The pods of this epoch."""

    backing_off: Outcome | None = None
    """Why a crashed worker is not replaced yet. Its backoff does not delay other pods."""

    @property
    def owner(self) -> Owner:
        return self.run.owner

    @cached_property
    def coordinator(self) -> ObservedPod | None:
        return next((pod for pod in self.pods if pod.role == "coordinator"), None)

    @cached_property
    def slots(self) -> dict[tuple[str, int], PodSlot]:
        """The desired pods by role and index, in the order in which they are created."""
        spec, store = self.spec, known_store(self.owner, self.spec.store, self.epoch)
        slots = [
            PodSlot(
                "coordinator",
                0,
                spec.coordinator,
                store=spec.store,
                expected_store=store.id or None if store else None,
                take_store_from=self.run.take_store_from,
                secrets=spec.source_secrets,
                leagues=spec.source_leagues,
                # Weights are copied, so a run that has played no longer needs their source.
                waits_for_leagues=not self.run.status.matches and self.owner.kind == "Tournament",
            )
        ]
        if isinstance(spec, LeagueSpec):
            slots += [
                PodSlot(
                    "learner",
                    index,
                    spec.learners,
                    spec.gpus_of_learner(index),
                    **spec.data_of_learner(index)._asdict(),
                )
                for index in range(self.epoch.learners)
            ]
        slots += [
            PodSlot("actor", index, spec.actors, spec.actors.gpus, secrets=spec.actor_secrets)
            for index in range(spec.actors.replicas)
        ]
        if spec.queue:
            size = len(slots) - max(0, spec.actors.replicas - 1)
            slots = [
                replace(slot, queueing=Queueing(spec.queue, size if number < size else None))
                for number, slot in enumerate(slots)
            ]
        return {(slot.role, slot.index): slot for slot in slots}

    def requeue_at(self, time: datetime | None) -> None:
        if time is not None and time > self.now:
            self.plan.requeue_after((time - self.now).total_seconds())
