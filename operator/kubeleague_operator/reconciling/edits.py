"""Decides how a spec edit is applied: immediately, by the running coordinator, or by a new epoch.

A run is always reconciled from the spec in `status.epoch`. An edit replaces that spec only once it
is accepted, so a refused edit changes only a condition. The spec before an accepted edit is kept as
a fallback until the edited spec has trained.
"""

from collections.abc import Collection
from enum import Enum, auto

from kubeleague.errors import InputError
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.resources.status import Epoch, Fallback, Phase, RefusedEdit
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.pods import TrainingSettings
from kubeleague_operator.digest import digest, digest_of
from kubeleague_operator.reconciling.context import Run

_LIVE_LEAGUE_FIELDS = (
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
    "learners.shards",
    "learners.stallSeconds",
)
_CANNOT_FIX_A_FAILURE = ("suspend", "ttlSecondsAfterFinished", "store.retain")
# Changing these does not retry a refused edit, or an autoscaler would keep restarting the pods.
_CANNOT_FIX_A_REFUSAL = (*_CANNOT_FIX_A_FAILURE, "actors.replicas")
# These fields affect neither a pod's spec nor its work, so editing them needs no fallback.
_SAFE_TO_EDIT = (
    *_CANNOT_FIX_A_REFUSAL,
    "backoffLimit",
    "store.volume.size",
    "store.volume.storageClassName",
)
# An edit to any other field, including one that a later release adds, starts a new epoch.
_SAME_EPOCH_FIELDS = (
    *_SAFE_TO_EDIT,
    "actors.resources",
    "actors.podTemplate",
    "learners.resources",
    "learners.podTemplate",
)


class EditKind(Enum):
    """How an edit of the spec is applied."""

    IMMEDIATE = auto()
    """The operator applies the edit without involving the coordinator."""

    LIVE = auto()
    """The running coordinator accepts or refuses the edit."""

    NEW_EPOCH = auto()
    """All pods are replaced, and a new epoch tries the edit."""


def pending_edit(run: Run) -> EditKind | None:
    """How to apply the user's spec. None if it is already accepted, invalid, or not retried."""
    spec, accepted, epoch = run.spec, run.accepted, run.status.epoch
    if isinstance(spec, InputError) or (epoch and epoch.spec == run.fields):
        return None
    if accepted is None:
        # An epoch without a spec was started by an older operator, which did not store it.
        is_observed = epoch and run.generation == run.status.observed_generation
        return EditKind.IMMEDIATE if is_observed else EditKind.NEW_EPOCH
    edit = _edit_between(accepted, spec, run.status.phase)
    if not (epoch and epoch.refused and refusal(run, epoch)):
        return edit
    # Retrying a live edit costs nothing, and what the coordinator lacked may have appeared.
    return edit if edit is EditKind.LIVE and not epoch.refused.was_undone else None


def live_edit(run: Run) -> RunSpec | None:
    """The user's spec, if it is an edit to offer to the running coordinator."""
    is_live = pending_edit(run) is EditKind.LIVE
    return run.spec if is_live and isinstance(run.spec, RunSpec) else None


def refusal(run: Run, epoch: Epoch | None) -> str | None:
    """Why the user's spec is refused, or None if it is not."""
    if epoch is None:
        return None
    if isinstance(run.spec, InputError):
        return str(run.spec)
    refused = epoch.refused
    return refused.message if refused and refused.digest == _refusal_digest(run.spec) else None


def accept(run: Run, spec: RunSpec, epoch: Epoch) -> None:
    """Makes the user's `spec` the accepted one, with a fallback if it may cause a failure."""
    has_store = epoch.store is not None or run.status.steps > 0
    if has_store and _may_fail(run, spec):
        epoch.fallback = _fallback_for(run, spec, epoch)
    epoch.spec, epoch.refused = run.fields, None


def refused_edit(spec: RunSpec, message: str, *, was_undone: bool = False) -> RefusedEdit:
    return RefusedEdit(digest=_refusal_digest(spec), message=message, was_undone=was_undone)


def settings_of(spec: RunSpec) -> TrainingSettings:
    return TrainingSettings(spec=spec.training_settings())


def _may_fail(run: Run, spec: RunSpec) -> bool:
    if run.accepted is None:
        return True
    if run.status.phase in ("Failed", "Succeeded"):
        # A finished run gets pods again only in a new epoch.
        return _edit_between(run.accepted, spec, run.status.phase) is EditKind.NEW_EPOCH
    return not _are_equivalent(run.accepted, spec)


def _fallback_for(run: Run, spec: RunSpec, epoch: Epoch) -> Fallback | None:
    """The fallback for `spec`. Consecutive edits share one. None if `spec` undoes them all."""
    works = run.status.phase != "Failed" and run.status.steps > 0
    kept = epoch.fallback or Fallback(spec=epoch.spec if works else None, store=epoch.store)
    earlier = run.validated(kept.spec)
    if earlier and _are_equivalent(earlier, spec):
        return None
    return Fallback(spec=kept.spec, store=kept.store)


def _are_equivalent(one: RunSpec, other: RunSpec) -> bool:
    return _digest(one, _SAFE_TO_EDIT) == _digest(other, _SAFE_TO_EDIT)


def _edit_between(accepted: RunSpec, spec: RunSpec, phase: Phase) -> EditKind:
    if phase == "Failed":
        before, after = (_digest(s, _CANNOT_FIX_A_FAILURE) for s in (accepted, spec))
        return EditKind.IMMEDIATE if before == after else EditKind.NEW_EPOCH
    if _fixed_for_an_epoch(accepted) != _fixed_for_an_epoch(spec):
        return EditKind.NEW_EPOCH
    if accepted.training_settings() == spec.training_settings():
        return EditKind.IMMEDIATE
    # Only a coordinator that has finished starting accepts live edits.
    return EditKind.LIVE if phase == "Running" else EditKind.NEW_EPOCH


def _refusal_digest(spec: RunSpec) -> str:
    return _digest(spec, _CANNOT_FIX_A_REFUSAL)


def _digest(spec: RunSpec, ignore: Collection[str]) -> str:
    """`digest` leaves out empty sections, but `dqn: {}` and `critic: {}` say something."""
    players = spec.players if isinstance(spec, LeagueSpec) else []
    chosen = [
        (player.learns, player.algorithm_settings.section, bool(player.critic))
        for player in players
    ]
    return digest_of([digest(spec, ignore), chosen])


def _fixed_for_an_epoch(spec: RunSpec) -> list[object]:
    if not isinstance(spec, LeagueSpec):
        return [digest(spec, _SAME_EPOCH_FIELDS), spec.training_settings(), _pod_group(spec)]
    return [
        digest(spec, _SAME_EPOCH_FIELDS + _LIVE_LEAGUE_FIELDS),
        _pod_group(spec),
        # The coordinator's pod holds the credentials for players from other stores.
        spec.source_secrets,
        spec.source_leagues,
        # A learner's pod holds the credentials and volumes of its players' recorded play.
        {i: data for i in range(spec.learner_pods) if any(data := spec.data_of_learner(i))},
        # A live edit must not assign a player that needs a GPU to a pod that has none.
        [i for i in range(spec.learner_pods) if spec.gpus_of_learner(i) < spec.learners.gpus],
    ]


def _pod_group(spec: RunSpec) -> list[object] | None:
    """Kueue admits a pod group for one number and shape of pods, which then cannot change."""
    shapes = [
        (digest(pods.resources), digest(pods.pod_template)) for pods in spec.sections.values()
    ]
    return [spec.learner_pods, spec.actors.replicas > 0, shapes] if spec.queue else None
