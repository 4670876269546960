"""Copies the coordinator's progress into the status."""

from kubeleague.spec.progress import Progress
from kubeleague.spec.tournament import TOO_FEW_ENTRANTS
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.epochs import settings_digest
from kubeleague_operator.reconciling.state import Pass
from kubeleague_operator.reconciling.verdict import Reason, Verdict

_POLL_SECONDS = 5
_POLL_SECONDS_IN_FLUX = 1


def record_progress(this: Pass) -> Verdict | None:
    progress, status = this.seen.report, this.plan.status
    if not isinstance(progress, Progress):
        status.steps_per_second = 0
        if this.coordinator and this.coordinator.running_since:
            this.plan.look_again_in(_POLL_SECONDS_IN_FLUX)
        return None
    is_applied = progress.settings == settings_digest(this.spec)
    if is_applied:
        status.applied_generation = status.observed_generation
    is_settled = is_applied or refusal(this) is not None
    # A pod that runs but is not ready may be about to be reported lost.
    is_calm = is_settled and all(
        pod.is_ready for pod in this.pods if pod.running_since and pod.is_active
    )
    this.plan.look_again_in(_POLL_SECONDS if is_calm else _POLL_SECONDS_IN_FLUX)
    if progress.settings != this.epoch.settings:
        this.plan.events.append(Event("EditApplied", "the coordinator runs the edited spec"))
        status.updates = 0  # A player may have left, and its updates with it.
    this.epoch.settings, this.epoch.learners = progress.settings, progress.learner_pods
    status.warnings = [warning.message for warning in progress.warnings]
    status.steps = progress.steps
    status.matches = progress.matches
    status.steps_per_second = round(progress.steps_per_second)
    status.pool_size = progress.pool_size
    status.evaluation = next(iter(progress.evaluations), None)
    status.leaderboard, status.best = progress.leaderboard, progress.best
    if progress.updates > status.updates:
        status.updates, status.failures = progress.updates, 0
    if progress.stage == "finished" and is_settled:
        if progress.stop_reason == TOO_FEW_ENTRANTS:
            return Verdict(
                Reason.BAD_INPUT, "; ".join(["too few entrants are left", *status.warnings])
            )
        is_league = progress.kind == "League"
        field = f"stop.{progress.stop_reason}" if is_league else progress.stop_reason
        return Verdict(Reason.STOP_CONDITION_MET, f"{field} was met")
    return None


def refusal(this: Pass) -> Verdict | None:
    """Why the coordinator goes on with an earlier spec, if it does."""
    refused = this.seen.report.refusal if isinstance(this.seen.report, Progress) else None
    if refused and refused.settings == settings_digest(this.spec):
        return Verdict(Reason.EDIT_REFUSED, refused.message)
    return None
