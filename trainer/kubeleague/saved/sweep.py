"""A sweep's results, from its local store or from its status on the cluster."""

from typing import Literal

from pydantic import Field

from kubeleague.spec.resources.sweep import ObjectiveSpec
from kubeleague.spec.resources.sweep_results import SweepResult, SweepStatus
from kubeleague.spec.wire.addresses import ClusterAddress


class SavedSweep(SweepResult):
    """A local sweep's saved state. Each trial has its own store, under `trials/`."""

    kind: Literal["Sweep"] = "Sweep"

    adopted: dict[str, str | None] = Field(default_factory=dict)
    """The code digest that is assumed for each trial whose name was made without one."""

    tournaments: list[str | None] = Field(default_factory=list)
    """The code digest of each tournament so far. Each tournament has its own store."""


def trial_store(sweep_store: str, trial: str) -> str:
    return f"{sweep_store.rstrip('/')}/trials/{trial}"


def sweep_on_cluster(address: str) -> SweepResult | None:
    """The results of the Sweep at `sweep/NAME`, or None for any other form of address."""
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
