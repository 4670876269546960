"""What a pass concludes, and the phase, conditions and Events that follow from it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from kubeleague.spec.status import Condition, Phase, Status
from kubeleague_operator.events import Event, timestamp


class Reason(StrEnum):
    """Public: docs/cluster.md lists them."""

    STARTING = "Starting"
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
    BAD_INPUT = "BadInput"
    BACKOFF_LIMIT_EXCEEDED = "BackoffLimitExceeded"


_READY = (Reason.TRAINING, Reason.PLAYING)
_NORMAL = (Reason.STARTING, *_READY, Reason.SUSPENDED, Reason.STOP_CONDITION_MET)
_OUTCOMES: dict[Reason, tuple[Phase, str]] = {
    Reason.SUSPENDED: ("Suspended", "Suspended"),
    Reason.STOP_CONDITION_MET: ("Succeeded", "Complete"),
    Reason.BAD_INPUT: ("Failed", "Failed"),
    Reason.BACKOFF_LIMIT_EXCEEDED: ("Failed", "Failed"),
}


@dataclass(frozen=True)
class Verdict:
    reason: Reason
    message: str


def has_ended(status: Status) -> bool:
    return status.phase in ("Succeeded", "Failed")


def is_at_rest(status: Status) -> bool:
    """Whether it is to have no pods, but for a reader."""
    return has_ended(status) or status.phase == "Suspended"


def last_verdict(status: Status) -> Verdict | None:
    ready = next((condition for condition in status.conditions if condition.type == "Ready"), None)
    return Verdict(Reason(ready.reason), ready.message) if ready else None


def record(verdict: Verdict, status: Status, now: datetime) -> None:
    """`Ready` is always there. The others are there only while they hold."""
    holds = {"Ready": verdict.reason in _READY}
    if verdict.reason in _OUTCOMES:
        status.phase, outcome = _OUTCOMES[verdict.reason]
        holds[outcome] = True
    since = {
        (old.type, old.status == "True"): old.last_transition_time for old in status.conditions
    }
    status.conditions = [
        Condition(
            type=kind,
            status="True" if is_true else "False",
            reason=verdict.reason.value,
            message=verdict.message,
            last_transition_time=since.get((kind, is_true), timestamp(now)),
            observed_generation=status.observed_generation,
        )
        for kind, is_true in holds.items()
    ]


def transition(before: Status, after: Status) -> Event | None:
    old, new = last_verdict(before), last_verdict(after)
    # The Events of epochs and pods already tell of a start.
    if new is None or new == old or new.reason == Reason.STARTING:
        return None
    is_news = has_ended(after) or new.reason == Reason.EDIT_REFUSED
    if old and old.reason == new.reason and not is_news:
        return None
    return Event(new.reason.value, new.message, is_warning=new.reason not in _NORMAL)
