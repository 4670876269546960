"""Copies the coordinator's progress into the status."""

from kubeleague.spec.resources.tournament import TOO_FEW_ENTRANTS
from kubeleague.spec.wire.progress import Progress
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.edits import accept, live_edit, refused_edit, settings_of
from kubeleague_operator.reconciling.state import Pass
from kubeleague_operator.reconciling.store import remember_store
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
    is_settled = _follow_edit(this, progress)
    remember_store(this, progress)
    # A pod that runs but is not ready may be about to be reported lost.
    is_calm = is_settled and all(
        pod.is_ready for pod in this.pods if pod.running_since and pod.is_active
    )
    this.plan.look_again_in(_POLL_SECONDS if is_calm else _POLL_SECONDS_IN_FLUX)
    this.epoch.learners = progress.learner_pods
    status.warnings = [warning.message for warning in progress.warnings]
    status.steps = progress.steps
    status.matches = progress.matches
    status.steps_per_second = round(progress.steps_per_second)
    status.pool_size, status.store_bytes = progress.pool_size, progress.store_bytes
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
        known = this.epoch.store
        is_idle = is_league and known and known.steps_found == progress.steps > 0
        note = " by the store that it resumed, so nothing was trained" if is_idle else ""
        return Verdict(Reason.STOP_CONDITION_MET, f"{field} was met{note}")
    return None


def _follow_edit(this: Pass, progress: Progress) -> bool:
    """Notes the coordinator's answer to a live edit. False while that is still awaited."""
    run, epoch, status = this.run, this.epoch, this.plan.status
    edit = live_edit(run)
    offered = edit or this.spec
    digest = settings_of(offered).digest
    if progress.refusal and progress.refusal.settings == digest:
        epoch.refused = refused_edit(offered, progress.refusal.message)
        return True
    if progress.settings != digest:
        return False
    if edit:
        this.spec = edit
        accept(run, edit, epoch)
        this.plan.events.append(Event("EditApplied", "the coordinator runs the edited spec"))
        status.updates = 0  # A player may have left, and its updates with it.
    if epoch.spec == run.fields:
        status.applied_generation = status.observed_generation
    return True
