"""Generates the metrics reference from the Prometheus collectors."""

from typing import NamedTuple
from unittest import mock

from prometheus_client import REGISTRY

import kubeleague_operator.metrics  # noqa: F401  Registers the operator's metrics.
from hack.reference import NOTICE
from kubeleague.runtime.telemetry.metrics import LeagueMetrics
from kubeleague.serving.metrics import ServingMetrics
from kubeleague.spec.wire.progress import Progress

_INTRODUCTIONS = {
    "A League": """\
Only the manifest's players, the five best snapshots and the five newest snapshots have series, so
the number of series does not grow with the pool. Counters resume from the store, so after a crash
they may go back to their values at the last save.

The label `purpose` is `training` or `evaluation`. *Recent* means the last evaluation, or the
training since the second-to-last save. A match counts once for each side that the player held.
Learner metrics are means over the last update, and a player has only those of its own algorithm.

""",
}


class Family(NamedTuple):
    name: str
    type: str
    labels: tuple[str, ...]
    text: str


def families():
    """The metric families, keyed by the component that serves them."""
    serving = ServingMetrics(mock.MagicMock()).registry
    return {
        "A League": _described([_collector_for("League")]),
        "A Tournament": _described([_collector_for("Tournament")]),
        "The operator": _described(REGISTRY._collector_to_names),
        "`kubeleague serve`": _described(serving._collector_to_names),
    }


def metrics_reference():
    page = f"{NOTICE}# Metrics\n\n[Monitoring](../monitoring.md) says where they are served.\n"
    for server, served in families().items():
        page += f"\n## {server}\n\n{_INTRODUCTIONS.get(server, '')}"
        page += "| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n"
        page += "".join(
            f"| `{f.name}` | {f.type} | {', '.join(f.labels)} | {f.text} |\n" for f in served
        )
    return page


def _collector_for(kind):
    metrics = LeagueMetrics()
    zeros = ("steps", "matches", "seconds", "steps_per_second", "pool_size", "saved_at")
    metrics.progress = Progress(
        kind=kind,
        league="",
        stage="training",
        leaderboard=[],
        actor_steps={},
        **dict.fromkeys(zeros, 0),
    )
    return metrics


def _described(collectors):
    # prometheus_client has no public way to get the labels of a metric that has no series yet.
    return [
        Family(
            family.name + "_total" * (family.type == "counter"),
            family.type,
            getattr(family, "_labelnames", None) or getattr(collector, "_labelnames", ()),
            family.documentation,
        )
        for collector in collectors
        for family in collector.collect()
        if family.name.startswith("kubeleague_")
    ]
