"""Copies the coordinator's progress into the status."""

from kubeleague.spec.resources.status import LearnerStatus
from kubeleague.spec.resources.tournament import TOO_FEW_ENTRANTS
from kubeleague.spec.wire.progress import CLONED, Progress
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.conditions import Outcome, Reason
from kubeleague_operator.reconciling.context import EpochContext
from kubeleague_operator.reconciling.edits import accept, live_edit, refused_edit, settings_of
from kubeleague_operator.reconciling.store import remember_store

_MAX_LEARNERS = 256
_FAST_POLL_SECONDS = 1


def record_progress(ctx: EpochContext) -> Outcome | None:
    progress, status = ctx.observed.report, ctx.plan.status
    if not isinstance(progress, Progress):
        status.steps_per_second = 0
        if ctx.coordinator and ctx.coordinator.running_since:
            ctx.plan.requeue_after(_FAST_POLL_SECONDS)
        return None
    is_settled = _follow_edit(ctx, progress)
    remember_store(ctx, progress)
    # A pod that runs but is not ready may be about to be reported lost.
    are_ready = all(pod.is_ready for pod in ctx.pods if pod.running_since and pod.is_active)
    is_steady = is_settled and are_ready
    ctx.plan.requeue_after(ctx.defaults.status_seconds if is_steady else _FAST_POLL_SECONDS)
    ctx.epoch.learners = progress.learner_pods
    status.warnings = [warning.message for warning in progress.warnings]
    status.learners = [LearnerStatus.of(shard) for shard in progress.shards[:_MAX_LEARNERS]]
    status.steps = progress.steps
    status.matches = progress.matches
    status.steps_per_second = round(progress.steps_per_second)
    status.pool_size, status.store_bytes = progress.pool_size, progress.store_bytes
    status.evaluation = next(iter(progress.evaluations), None)
    status.curriculum = progress.curriculum
    status.leaderboard, status.best = progress.leaderboard, progress.best
    if progress.updates > status.updates:
        status.updates, status.failures = progress.updates, 0
    if progress.stage == "finished" and is_settled:
        if progress.stop_reason == TOO_FEW_ENTRANTS:
            message = "; ".join(["too few entrants are left", *status.warnings])
            return Outcome(Reason.BAD_INPUT, message)
        if progress.stop_reason == CLONED:
            return Outcome(Reason.STOP_CONDITION_MET, "every player has finished cloning")
        is_league = progress.kind == "League"
        field = f"stop.{progress.stop_reason}" if is_league else progress.stop_reason
        store = ctx.epoch.store
        is_idle = is_league and store and store.steps_found == progress.steps > 0
        note = " by the store that it resumed, so nothing was trained" if is_idle else ""
        return Outcome(Reason.STOP_CONDITION_MET, f"{field} was met{note}")
    return None


def _follow_edit(ctx: EpochContext, progress: Progress) -> bool:
    """Records the coordinator's answer to a live edit. False while the answer is pending."""
    run, epoch, status = ctx.run, ctx.epoch, ctx.plan.status
    edit = live_edit(run)
    offered = edit or ctx.spec
    digest = settings_of(offered).digest
    if progress.refusal and progress.refusal.settings == digest:
        epoch.refused = refused_edit(offered, progress.refusal.message)
        return True
    if progress.settings != digest:
        return False
    if edit:
        ctx.spec = edit
        accept(run, edit, epoch)
        ctx.plan.events.append(Event("EditApplied", "the coordinator runs the edited spec"))
        status.updates = 0  # A player may have left, and its updates with it.
    if epoch.spec == run.fields:
        status.applied_generation = status.observed_generation
    return True
