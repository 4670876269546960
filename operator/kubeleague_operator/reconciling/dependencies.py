"""Creates the children that pods depend on: the Secret, Service, NetworkPolicy and claim."""

from kubeleague_operator.children.claim import (
    build_claim,
    known_store,
    managed_volume,
    may_use_claim,
)
from kubeleague_operator.children.network_policy import build_network_policy
from kubeleague_operator.children.service import build_service
from kubeleague_operator.children.token import build_secret
from kubeleague_operator.reconciling.conditions import Outcome, Reason
from kubeleague_operator.reconciling.context import EpochContext, Patch, Plan
from kubeleague_operator.reconciling.store import may_delete_store
from kubeleague_operator.resources import Json

# These children are not watched, so the operator polls for a name to become free.
_NAME_POLL_SECONDS = 5


def ensure_service(plan: Plan, desired: Json, existing: Json | None) -> None:
    if existing is None:
        plan.creates.append(desired)
    elif existing["spec"].get("selector") != desired["spec"]["selector"]:
        plan.patches.append(Patch(existing, "/spec/selector", desired["spec"]["selector"]))


def ensure_dependencies(ctx: EpochContext) -> Outcome | None:
    owner, observed, plan = ctx.owner, ctx.observed, ctx.plan
    volume, claim = managed_volume(ctx.spec.store), observed.claim
    taken = [c for c in (observed.secret, observed.service) if c and not owner.owns(c)]
    # A coordinator that has the claim mounted keeps it, even if someone has deleted it.
    if volume and claim and not ctx.coordinator and not may_use_claim(owner, claim):
        # A claim that was restored lacks the labels. The coordinator checks that it has the store.
        store = known_store(owner, ctx.spec.store, ctx.epoch)
        if not (store and store.id) or claim["metadata"].get("ownerReferences"):
            taken.append(claim)
    if taken:
        plan.requeue_after(_NAME_POLL_SECONDS)
        kind, name = taken[0]["kind"], taken[0]["metadata"]["name"]
        message = f"{kind} {name} is being deleted or is not this {owner.kind}'s"
        return Outcome(Reason.NAME_TAKEN, message)

    if observed.secret is None:
        plan.creates.append(build_secret(owner, observed.token))
    ensure_service(plan, build_service(owner, "coordinator", ctx.epoch.number), observed.service)
    if observed.lacks_network_policy:
        plan.creates.append(build_network_policy(owner))
    if volume and claim is None:
        plan.creates.append(build_claim(owner, volume, may_delete_store(ctx.run, ctx.epoch)))
    return None
