"""Looks after a run's store: updates its claim, and detects that it is lost or filling up."""

from kubeleague.spec.resources.status import Epoch, KnownStore
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.progress import Progress
from kubeleague_operator.children.claim import (
    claim_patches,
    known_store,
    location_of,
    managed_volume,
    may_use_claim,
)
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.coordinator import StoreOutage
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.conditions import STORE_AT_RISK, Outcome, Reason, outcome_of
from kubeleague_operator.reconciling.context import EpochContext, ObservedState, Patch, Plan, Run
from kubeleague_operator.resources import Json


def remember_store(ctx: EpochContext, progress: Progress) -> None:
    if known := known_store(ctx.owner, ctx.spec.store, ctx.epoch):
        known.id = known.id or progress.store_id
        return
    location, steps = location_of(ctx.owner, ctx.spec.store), progress.resumed_from_steps or 0
    ctx.epoch.store = KnownStore(location=location, id=progress.store_id, steps_found=steps)
    if steps:
        message = f"{location} already held {steps:,} steps, and the {ctx.owner.kind} resumes them"
        ctx.plan.events.append(Event("StoreResumed", message))
    else:
        ctx.plan.events.append(Event("StoreCreated", f"a new store begins in {location}"))


def may_delete_store(run: Run, epoch: Epoch | None) -> bool:
    """Whether `retain` is false in the user's spec, the accepted spec and the fallback alike."""
    specs = [run.fields, *filter(None, [epoch.spec if epoch else None, _fallback_spec(epoch)])]
    return all(spec.get("store", {}).get("retain") is False for spec in specs)


def update_claim(run: Run, observed: ObservedState, plan: Plan) -> None:
    """Runs in every phase: a full volume must be able to grow, and a finished store be retained."""
    if not (observed.claim and may_use_claim(run.owner, observed.claim)):
        return
    # A claim cannot shrink again, so it grows only for an edit that can no longer be undone.
    # A full disk is the exception, since no edit can train until it has grown.
    epoch = plan.status.epoch
    fields = _fallback_spec(epoch) or (epoch.spec if epoch else None)
    spec = run.validated(fields)
    if isinstance(run.spec, RunSpec) and isinstance(observed.report, StoreOutage):
        spec = run.spec
    volume = managed_volume(spec.store) if spec else None
    size, deletes = volume.size if volume else "0", may_delete_store(run, epoch)
    patches = claim_patches(run.owner, observed.claim, size, deletes)
    plan.patches += [Patch(observed.claim, pointer, value) for pointer, value in patches.items()]


def check_risk(run: Run, observed: ObservedState) -> Outcome | None:
    owner, store = run.owner, run.accepted.store if run.accepted else None
    if store and not store.url and (known := known_store(owner, store, run.status.epoch)):
        claim = observed.claim if managed_volume(store) else observed.user_claim
        if claim is None:
            return _store_lost(owner, known.location)
        if "deletionTimestamp" in claim["metadata"]:
            return Outcome(
                Reason.CLAIM_DELETED,
                f"{known.location} has been deleted, and the store goes as soon as no pod uses it; "
                f"copy it now with `kubeleague fetch {owner.kind.lower()}/{owner.name} FOLDER`",
            )
    if isinstance(observed.report, Progress):
        warning = observed.report.store_warning
        return Outcome(Reason.DISK_FILLING, warning) if warning else None
    last = outcome_of(run.status, STORE_AT_RISK)
    return last if last and last.reason == Reason.DISK_FILLING else None


def stop_if_store_is_lost(ctx: EpochContext) -> Outcome | None:
    """Training goes on while a coordinator holds a deleted claim, so that it can be copied."""
    risk, pod = ctx.store_risk, ctx.coordinator
    if risk and risk.reason == Reason.CLAIM_DELETED:
        is_held = pod and pod.is_active and pod.running_since
        return None if is_held else _store_lost(ctx.owner, location_of(ctx.owner, ctx.spec.store))
    return risk if risk and risk.reason == Reason.STORE_LOST else None


def _fallback_spec(epoch: Epoch | None) -> Json | None:
    return epoch.fallback.spec if epoch and epoch.fallback else None


def _store_lost(owner: Owner, location: str) -> Outcome:
    return Outcome(
        Reason.STORE_LOST,
        f"{location}, which held the store, has been deleted; restore it and then suspend and "
        f"resume the {owner.kind}, or delete the {owner.kind} and apply it again to start over",
    )
