"""Turns a reconcile's outcome into the status's phase and conditions, and into Events."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from kubeleague.spec.resources.status import Condition, Phase, Status
from kubeleague_operator.events import Event, timestamp


class Reason(StrEnum):
    """The reason of a status condition. These are public, and docs/cluster.md lists them."""

    STARTING = "Starting"
    QUEUED = "Queued"
    TRAINING = "Training"
    PLAYING = "Playing"
    SUSPENDED = "Suspended"
    STOP_CONDITION_MET = "StopConditionMet"
    UNSCHEDULABLE = "Unschedulable"
    IMAGE_PULL_FAILED = "ImagePullFailed"
    CONTAINER_NOT_CREATED = "ContainerNotCreated"
    COORDINATOR_UNREACHABLE = "CoordinatorUnreachable"
    STORE_UNAVAILABLE = "StoreUnavailable"
    CONFIG_MAP_MISSING = "ConfigMapMissing"
    NAME_TAKEN = "NameTaken"
    REQUEST_FAILED = "RequestFailed"
    BACK_OFF = "BackOff"
    EDIT_REFUSED = "EditRefused"
    CLAIM_DELETED = "ClaimDeleted"
    DISK_FILLING = "DiskFilling"
    STORE_LOST = "StoreLost"
    BAD_INPUT = "BadInput"
    BACKOFF_LIMIT_EXCEEDED = "BackoffLimitExceeded"


# These conditions are warnings: they can appear in any phase, and do not change it.
EDIT_REFUSED, STORE_AT_RISK = _WARNINGS = "EditRefused", "StoreAtRisk"

_READY = (Reason.TRAINING, Reason.PLAYING)
_NORMAL = (Reason.STARTING, Reason.QUEUED, *_READY, Reason.SUSPENDED, Reason.STOP_CONDITION_MET)
_STOPPED: dict[Reason, tuple[Phase, str]] = {
    Reason.SUSPENDED: ("Suspended", "Suspended"),
    Reason.STOP_CONDITION_MET: ("Succeeded", "Complete"),
    Reason.STORE_LOST: ("Failed", "Failed"),
    Reason.BAD_INPUT: ("Failed", "Failed"),
    Reason.BACKOFF_LIMIT_EXCEEDED: ("Failed", "Failed"),
}


@dataclass(frozen=True)
class Outcome:
    """The result of a reconcile step or a check, as the reason and message of a condition."""

    reason: Reason
    message: str

    @property
    def is_failure(self) -> bool:
        return _STOPPED.get(self.reason) == ("Failed", "Failed")


def is_finished(status: Status) -> bool:
    return status.phase in ("Succeeded", "Failed")


def is_stopped(status: Status) -> bool:
    """Whether the run is finished or suspended, and so has no pods except perhaps a reader."""
    return is_finished(status) or status.phase == "Suspended"


def last_outcome(status: Status) -> Outcome | None:
    return outcome_of(status, "Ready")


def outcome_of(status: Status, kind: str) -> Outcome | None:
    match = next((condition for condition in status.conditions if condition.type == kind), None)
    return Outcome(Reason(match.reason), match.message) if match else None


def set_conditions(outcome: Outcome, status: Status, now: datetime) -> None:
    """Sets the phase and conditions. `Ready` is always present, and the others only while true."""
    holds = {"Ready": outcome.reason in _READY}
    if outcome.reason in _STOPPED:
        status.phase, kind = _STOPPED[outcome.reason]
        holds[kind] = True
    status.conditions = [
        *(_condition(kind, is_true, outcome, status, now) for kind, is_true in holds.items()),
        *(condition for condition in status.conditions if condition.type in _WARNINGS),
    ]


def set_warning(kind: str, outcome: Outcome | None, status: Status, now: datetime) -> None:
    new = [_condition(kind, True, outcome, status, now)] if outcome else []
    status.conditions = [*(old for old in status.conditions if old.type != kind), *new]


def set_edit_refused(message: str | None, status: Status, now: datetime) -> None:
    outcome = Outcome(Reason.EDIT_REFUSED, message) if message else None
    set_warning(EDIT_REFUSED, outcome, status, now)


def transition_events(before: Status, after: Status) -> list[Event]:
    events: list[Event] = []
    for kind in ("Ready", *_WARNINGS):
        old, new = outcome_of(before, kind), outcome_of(after, kind)
        # The Events of epochs and pods already report a start.
        if new is None or new == old or new.reason == Reason.STARTING:
            continue
        # The condition `EditRefused` has an Event of its own.
        if kind == "Ready" and new.reason == Reason.EDIT_REFUSED:
            continue
        is_always_reported = kind == EDIT_REFUSED or (kind == "Ready" and is_finished(after))
        if is_always_reported or old is None or old.reason != new.reason:
            events.append(Event(new.reason.value, new.message, new.reason not in _NORMAL))
    return list(dict.fromkeys(events))


def _condition(
    kind: str, is_true: bool, outcome: Outcome, status: Status, now: datetime
) -> Condition:
    same = (old for old in status.conditions if (old.type, old.status) == (kind, str(is_true)))
    return Condition(
        type=kind,
        status="True" if is_true else "False",
        reason=outcome.reason.value,
        message=outcome.message,
        last_transition_time=next((old.last_transition_time for old in same), timestamp(now)),
        observed_generation=status.observed_generation,
    )
