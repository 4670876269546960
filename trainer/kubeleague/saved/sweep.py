"""A sweep's table, from its local store or from its status on the cluster."""

from typing import Literal

from pydantic import Field

from kubeleague.spec.resources.sweep import ObjectiveSpec
from kubeleague.spec.resources.sweep_results import SweepResult, SweepStatus
from kubeleague.spec.wire.addresses import ClusterAddress


class SavedSweep(SweepResult):
    """The content of a record. Each trial has a store of its own, under `trials/`."""

    kind: Literal["Sweep"] = "Sweep"

    adopted: dict[str, str | None] = Field(default_factory=dict)
    """The trials whose names hold no digest of code, and the code that they are taken to have."""

    tournaments: list[str | None] = Field(default_factory=list)
    """The digest of the code of each tournament so far. Each has a store of its own."""


def sweep_on_cluster(address: str) -> SweepResult | None:
    """None unless the address is `sweep/NAME`."""
    resource = ClusterAddress.parse(address)
    if resource is None or resource.kind != "Sweep":
        return None
    from kubeleague.store.api_route import ApiRoute  # The client is slow to import.

    body = ApiRoute(resource).body
    status = SweepStatus.model_validate(body.get("status", {}))
    objective = ObjectiveSpec.model_validate(body["spec"].get("objective", {}))
    return SweepResult(
        sweep=resource.name, objective=objective, best=status.best, trials=status.trials
    )
