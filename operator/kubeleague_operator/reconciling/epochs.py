"""When a run needs a new epoch, and what is fixed for one."""

from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.placement import RunSpec
from kubeleague.spec.pods import TrainingSettings
from kubeleague.spec.status import Epoch
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.digest import digest
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.state import LiveRun, Plan
from kubeleague_operator.reconciling.verdict import Reason, Verdict

_TAKEN_UP_BY_A_LEAGUE = (
    "seed",
    "game",
    "players",
    "pool",
    "population",
    "evaluation",
    "ratings",
    "stop",
    "actors.matches",
    "actors.stallSeconds",
    "learners.replicas",
)
_CLEANING_UP = ("ttlSecondsAfterFinished", "store.retain")
# An edit to any other field, a later release's too, starts a new epoch.
_TAKEN_UP_WITHIN_AN_EPOCH = (
    "actors.replicas",
    "actors.resources",
    "actors.podTemplate",
    "learners.resources",
    "learners.podTemplate",
    "suspend",
    "backoffLimit",
    *_CLEANING_UP,
    "store.volume.size",
    "store.volume.storageClassName",
)


def spec_needs_epoch(run: LiveRun, spec: RunSpec) -> bool:
    status = run.status
    if status.epoch is None:
        return True
    # Only an edit counts, never an upgrade of the operator.
    if run.generation == status.observed_generation:
        return False
    if status.phase == "Failed":
        return status.epoch.last_spec != spec_digest(spec)
    if status.epoch.digest != _digest(spec):
        return True
    # Only a coordinator that has got going takes live edits.
    return status.phase != "Running" and status.epoch.settings != settings_digest(spec)


def spec_digest(spec: RunSpec) -> str:
    return digest(spec, _CLEANING_UP)


def settings_digest(spec: RunSpec) -> str:
    return TrainingSettings(spec=spec.training_settings()).digest


def start_epoch(plan: Plan, spec: RunSpec, defaults: PodDefaults, why: str) -> Verdict:
    """Changes the status alone. Pods follow in the next pass, once it is safely written."""
    status = plan.status
    status.epoch = Epoch(
        number=status.epoch.number + 1 if status.epoch else 1,
        digest=_digest(spec),
        settings=settings_digest(spec),
        learners=spec.learner_pods,
        images={
            role: pods.image or spec.image or defaults.image for role, pods in spec.sections.items()
        },
    )
    status.phase = "Pending"
    status.steps_per_second = 0
    message = f"epoch {status.epoch.number} starts: {why}"
    plan.events.append(Event("EpochStarted", message))
    plan.look_again_in(0)
    return Verdict(Reason.STARTING, message)


def _digest(spec: RunSpec) -> str:
    # What players from elsewhere need is part of the coordinator's pod.
    needs = [*spec.source_secrets, *(league.name for league in spec.source_leagues)]
    if isinstance(spec, LeagueSpec):
        # A live edit must not deal a player that needs a GPU to a pod that has none.
        needs += [
            f"cpu-{i}"
            for i in range(spec.learner_pods)
            if spec.gpus_of_learner(i) < spec.learners.gpus
        ]
        return ",".join([digest(spec, _TAKEN_UP_WITHIN_AN_EPOCH + _TAKEN_UP_BY_A_LEAGUE), *needs])
    return ",".join([digest(spec, _TAKEN_UP_WITHIN_AN_EPOCH), settings_digest(spec)])
