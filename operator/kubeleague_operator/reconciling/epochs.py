"""Starts an epoch: under the same spec, under an edit, or under the spec before a failed edit."""

from kubeleague.spec.placement import RunSpec
from kubeleague.spec.status import Epoch
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.edits import refused_edit
from kubeleague_operator.reconciling.state import LiveRun, Pass, Plan
from kubeleague_operator.reconciling.verdict import Reason, Verdict


def start_epoch(plan: Plan, spec: RunSpec, defaults: PodDefaults, why: str) -> Verdict:
    """Changes the status alone. Pods follow in the next pass, once it is safely written."""
    status, last = plan.status, plan.status.epoch
    status.epoch = Epoch(
        number=last.number + 1 if last else 1,
        learners=spec.learner_pods,
        images={
            role: pods.image or spec.image or defaults.image for role, pods in spec.sections.items()
        },
    )
    if last:
        status.epoch.spec, status.epoch.fallback = last.spec, last.fallback
        status.epoch.refused, status.epoch.store = last.refused, last.store
        status.epoch.is_untried = last.is_untried
    status.phase = "Pending"
    status.steps_per_second = 0
    message = f"epoch {status.epoch.number} starts: {why}"
    plan.events.append(Event("EpochStarted", message))
    plan.look_again_in(0)
    return Verdict(Reason.STARTING, message)


def restart(plan: Plan, spec: RunSpec, defaults: PodDefaults, why: str) -> Verdict:
    """Starts an epoch, and sets the counts of failures and updates back to 0."""
    plan.status.failures = plan.status.updates = 0
    return start_epoch(plan, spec, defaults, why)


def try_users_spec(
    run: LiveRun, spec: RunSpec, plan: Plan, defaults: PodDefaults, why: str
) -> Verdict:
    verdict = restart(plan, spec, defaults, why)
    epoch = plan.status.epoch
    assert epoch is not None
    # There is nothing to go back to if the last spec has failed, or has never run.
    has_run = run.status.phase != "Failed" and epoch.store is not None
    if has_run and run.accepted and epoch.spec != run.fields:
        epoch.fallback = epoch.fallback or epoch.spec
    epoch.spec, epoch.refused = run.fields, None
    if epoch.fallback == epoch.spec:
        epoch.fallback = None
    return verdict


def fall_back(this: Pass, fallback: RunSpec, failure: Verdict) -> Verdict:
    epoch = this.epoch
    assert epoch.fallback is not None
    epoch.spec, epoch.fallback = epoch.fallback, None
    refused = refused_edit(this.spec, failure.message)
    # Where the two differ only in fields that cause no failure, the edit is not to blame.
    epoch.refused = None if refused == refused_edit(fallback, failure.message) else refused
    return restart(this.plan, fallback, this.defaults, "the edit is refused")
