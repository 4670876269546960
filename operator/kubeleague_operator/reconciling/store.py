"""Watches over a run's store: its claim, whether it is still there, and whether it is filling."""

from kubeleague.spec.resources.status import Epoch, KnownStore
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.progress import Progress
from kubeleague_operator.children.claim import (
    claim_changes,
    known_store,
    location_of,
    managed_volume,
    may_use_claim,
)
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.coordinator import Outage
from kubeleague_operator.events import Event
from kubeleague_operator.reconciling.state import Change, LiveRun, Observation, Pass, Plan
from kubeleague_operator.reconciling.verdict import STORE_AT_RISK, Reason, Verdict, verdict_of
from kubeleague_operator.resources import Json


def remember_store(this: Pass, progress: Progress) -> None:
    if known := known_store(this.owner, this.spec.store, this.epoch):
        known.id = known.id or progress.store_id
        return
    location, steps = location_of(this.owner, this.spec.store), progress.resumed_from_steps or 0
    this.epoch.store = KnownStore(location=location, id=progress.store_id, steps_found=steps)
    if steps:
        message = f"{location} already held {steps:,} steps, and the {this.owner.kind} resumes them"
        this.plan.events.append(Event("StoreResumed", message))
    else:
        this.plan.events.append(Event("StoreCreated", f"a new store begins in {location}"))


def may_delete_store(run: LiveRun, epoch: Epoch | None) -> bool:
    """The user's present spec must say so, and so must every spec that the run may go by."""
    specs = [run.fields, *filter(None, [epoch.spec if epoch else None, _fallback_spec(epoch)])]
    return all(spec.get("store", {}).get("retain") is False for spec in specs)


def update_claim(run: LiveRun, seen: Observation, plan: Plan) -> None:
    """Needs no pod: a full volume must be able to grow, and a finished store to be retained."""
    if not (seen.claim and may_use_claim(run.owner, seen.claim)):
        return
    # A claim cannot shrink again, so it grows only for an edit that can no longer be undone.
    # A full disk is the exception, since no edit can train until it has grown.
    epoch = plan.status.epoch
    fields = _fallback_spec(epoch) or (epoch.spec if epoch else None)
    spec = run.validated(fields)
    if isinstance(run.spec, RunSpec) and isinstance(seen.report, Outage):
        spec = run.spec
    volume = managed_volume(spec.store) if spec else None
    deletes = may_delete_store(run, epoch)
    changes = claim_changes(run.owner, seen.claim, volume.size if volume else "0", deletes)
    plan.changes += [Change(seen.claim, pointer, value) for pointer, value in changes.items()]


def risk_to_store(run: LiveRun, seen: Observation) -> Verdict | None:
    owner, store = run.owner, run.accepted.store if run.accepted else None
    if store and not store.url and (known := known_store(owner, store, run.status.epoch)):
        claim = seen.claim if managed_volume(store) else seen.users_claim
        if claim is None:
            return _lost(owner, known.location)
        if "deletionTimestamp" in claim["metadata"]:
            return Verdict(
                Reason.CLAIM_DELETED,
                f"{known.location} has been deleted, and the store goes as soon as no pod uses it; "
                f"copy it now with `kubeleague fetch {owner.kind.lower()}/{owner.name} FOLDER`",
            )
    if isinstance(seen.report, Progress):
        warning = seen.report.store_warning
        return Verdict(Reason.DISK_FILLING, warning) if warning else None
    last = verdict_of(run.status, STORE_AT_RISK)
    return last if last and last.reason == Reason.DISK_FILLING else None


def stop_if_store_is_lost(this: Pass) -> Verdict | None:
    """Training goes on while a coordinator holds a deleted claim, so that it can be copied."""
    risk, pod = this.store_risk, this.coordinator
    if risk and risk.reason == Reason.CLAIM_DELETED:
        is_held = pod and pod.is_active and pod.running_since
        return None if is_held else _lost(this.owner, location_of(this.owner, this.spec.store))
    return risk if risk and risk.reason == Reason.STORE_LOST else None


def _fallback_spec(epoch: Epoch | None) -> Json | None:
    return epoch.fallback.spec if epoch and epoch.fallback else None


def _lost(owner: Owner, location: str) -> Verdict:
    return Verdict(
        Reason.STORE_LOST,
        f"{location}, which held the store, has been deleted; restore it and then suspend and "
        f"resume the {owner.kind}, or delete the {owner.kind} and apply it again to start over",
    )
