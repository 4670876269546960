"""The metrics' page, from the collectors."""

from typing import NamedTuple
from unittest import mock

from prometheus_client import REGISTRY

import kubeleague_operator.metrics  # noqa: F401  It registers them.
from hack.reference import NOTICE
from kubeleague.runtime.telemetry.metrics import LeagueMetrics
from kubeleague.serving.metrics import ServingMetrics
from kubeleague.spec.wire.progress import Progress

_INTRODUCTIONS = {
    "A League": """\
Only players on the leaderboard get series: the listed ones, the five best snapshots and the five
newest. So their number does not grow with the pool. Counters resume from the store, so after a
crash they may step back to the last save.

`purpose` is `training` or `evaluation`. *Recent* means the last evaluation, or the training since
the last save but one. A match counts once for each side that the player held. The learner's figures
are means over its last update, and a player has either PPO's or CMA-ES's.

""",
}


class Family(NamedTuple):
    name: str
    type: str
    labels: tuple[str, ...]
    text: str


def families():
    """By what serves them."""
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
    # The client has no public way to ask for the labels of a metric that has no series yet.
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
