"""Keeps the children that pods depend on: token, Service, NetworkPolicy and claim."""

from kubeleague_operator.children.claim import (
    build_claim,
    known_store,
    managed_volume,
    may_use_claim,
)
from kubeleague_operator.children.network_policy import build_network_policy
from kubeleague_operator.children.service import build_service
from kubeleague_operator.children.token import build_secret
from kubeleague_operator.reconciling.state import Change, Pass, Plan
from kubeleague_operator.reconciling.store import may_delete_store
from kubeleague_operator.reconciling.verdict import Reason, Verdict
from kubeleague_operator.resources import Json

# These children are not watched, so a name that comes free is found by looking.
_NAME_POLL_SECONDS = 5


def point_service(plan: Plan, wanted: Json, live: Json | None) -> None:
    if live is None:
        plan.creates.append(wanted)
    elif live["spec"].get("selector") != wanted["spec"]["selector"]:
        plan.changes.append(Change(live, "/spec/selector", wanted["spec"]["selector"]))


def keep_support(this: Pass) -> Verdict | None:
    owner, seen, plan = this.owner, this.seen, this.plan
    volume = managed_volume(this.spec.store)
    taken = [child for child in (seen.secret, seen.service) if child and not owner.owns(child)]
    # A coordinator that has the claim mounted keeps it, even if someone has deleted it.
    if volume and seen.claim and not this.coordinator and not may_use_claim(owner, seen.claim):
        # A claim that was restored lacks the labels. The coordinator checks that it has the store.
        known = known_store(owner, this.spec.store, this.epoch)
        if not (known and known.id) or seen.claim["metadata"].get("ownerReferences"):
            taken.append(seen.claim)
    if taken:
        plan.look_again_in(_NAME_POLL_SECONDS)
        kind, name = taken[0]["kind"], taken[0]["metadata"]["name"]
        return Verdict(
            Reason.NAME_TAKEN, f"{kind} {name} is being deleted or is not this {owner.kind}'s"
        )

    if seen.secret is None:
        plan.creates.append(build_secret(owner, seen.token))
    point_service(plan, build_service(owner, "coordinator", this.epoch.number), seen.service)
    if seen.lacks_network_policy:
        plan.creates.append(build_network_policy(owner))
    if volume and seen.claim is None:
        plan.creates.append(build_claim(owner, volume, may_delete_store(this.run, this.epoch)))
    return None
