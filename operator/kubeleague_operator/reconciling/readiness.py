"""Says whether a run works at full strength, and if not, what holds it up."""

from datetime import timedelta

from kubeleague.spec.wire.pods import API_PORT
from kubeleague.spec.wire.progress import Progress
from kubeleague_operator.children.live_pod import LivePod
from kubeleague_operator.coordinator import NoProgress, Outage
from kubeleague_operator.reconciling.edits import refusal
from kubeleague_operator.reconciling.state import Pass
from kubeleague_operator.reconciling.verdict import Reason, Verdict, last_verdict

_TIME_TO_LISTEN = timedelta(seconds=60)
_IMAGE_ERRORS = ("ErrImagePull", "ErrImageNeverPull", "ImagePullBackOff", "InvalidImageName")
_CONTAINER_ERRORS = ("CreateContainerConfigError", "CreateContainerError")


def judge_readiness(this: Pass) -> Verdict:
    kept = [pod for pod in this.pods if pod.is_active and pod.name not in this.plan.deletes]
    ready = {(pod.role, pod.index) for pod in kept if pod.is_ready}
    awaited = [slot.role for place, slot in this.slots.items() if place not in ready]
    has_progress = isinstance(this.seen.report, Progress)
    if has_progress and "learner" not in awaited:
        this.plan.status.phase = "Running"

    if isinstance(this.seen.report, Outage):
        return Verdict(Reason.STORE_UNAVAILABLE, this.seen.report.cause)
    if this.backing_off:
        return this.backing_off
    by_place = {(pod.role, pod.index): pod for pod in kept}
    for place in this.slots:
        if place in by_place and (problem := _problem_of(this, by_place[place])):
            return problem
    if not has_progress:
        return _without_progress(this)
    if awaited:
        return Verdict(Reason.STARTING, f"waiting for {awaited[0]} pods")
    if message := refusal(this.run, this.epoch):
        return Verdict(Reason.EDIT_REFUSED, message)
    reason = Reason.TRAINING if this.owner.kind == "League" else Reason.PLAYING
    return Verdict(reason, "all pods are ready")


def _problem_of(this: Pass, pod: LivePod) -> Verdict | None:
    about = f"pod {pod.name}: "
    if pod.scheduling_problem:
        return Verdict(Reason.UNSCHEDULABLE, about + pod.scheduling_problem)
    reason, message = pod.waiting
    if reason in _CONTAINER_ERRORS:
        return Verdict(Reason.CONTAINER_NOT_CREATED, about + message)
    if reason not in _IMAGE_ERRORS:
        return None
    # The kubelet takes turns between the error and its back-off. The first words stay.
    last = last_verdict(this.before)
    if last and last.reason == Reason.IMAGE_PULL_FAILED and last.message.startswith(about):
        return last
    return Verdict(Reason.IMAGE_PULL_FAILED, about + message)


def _without_progress(this: Pass) -> Verdict:
    if this.seen.report is NoProgress.NO_CODE:
        message = f"spec.code.configMap: there is no ConfigMap {this.spec.code.config_map!r}"
        return Verdict(Reason.CONFIG_MAP_MISSING, message)
    since = this.coordinator.running_since if this.coordinator else None
    if since and this.now - since > _TIME_TO_LISTEN and this.seen.report is NoProgress.UNREACHABLE:
        message = f"the operator gets no progress from the coordinator's port {API_PORT}"
        return Verdict(Reason.COORDINATOR_UNREACHABLE, message)
    return Verdict(Reason.STARTING, "waiting for the coordinator")
