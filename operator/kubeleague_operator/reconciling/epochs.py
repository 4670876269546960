"""Starts a new epoch, which replaces the coordinator and all other pods."""

from kubeleague.spec.resources.status import Epoch, Fallback
from kubeleague.spec.sections.placement import RunSpec
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.conditions import Outcome, Reason
from kubeleague_operator.reconciling.context import Plan, Run
from kubeleague_operator.reconciling.edits import accept


def start_epoch(plan: Plan, spec: RunSpec, defaults: PodDefaults, why: str) -> Outcome:
    """Changes only the status. The next reconcile creates the pods, once the status is stored."""
    status, last = plan.status, plan.status.epoch
    status.epoch = Epoch(
        number=last.number + 1 if last else 1,
        learners=spec.learner_pods,
        images={
            role: pods.image or spec.image or defaults.image for role, pods in spec.sections.items()
        },
    )
    if last:
        status.epoch.spec, status.epoch.refused = last.spec, last.refused
        status.epoch.store = last.store
        if last.fallback:  # The last epoch's update count and wait are dropped.
            status.epoch.fallback = Fallback(spec=last.fallback.spec, store=last.fallback.store)
    status.phase = "Pending"
    status.steps_per_second, status.learners = 0, []
    message = f"epoch {status.epoch.number} starts: {why}"
    plan.events.append(Event("EpochStarted", message))
    plan.requeue_after(0)
    return Outcome(Reason.STARTING, message)


def restart(plan: Plan, spec: RunSpec, defaults: PodDefaults, why: str) -> Outcome:
    """Starts an epoch, and sets the counts of failures and updates back to 0."""
    plan.status.failures = plan.status.updates = 0
    return start_epoch(plan, spec, defaults, why)


def try_users_spec(run: Run, spec: RunSpec, plan: Plan, defaults: PodDefaults, why: str) -> Outcome:
    outcome = restart(plan, spec, defaults, why)
    assert plan.status.epoch is not None
    accept(run, spec, plan.status.epoch)
    return outcome
