"""The operator's own metrics. Their number does not grow with the number of Leagues."""

from collections import Counter as Tally
from collections.abc import Iterator
from typing import get_args

from prometheus_client import REGISTRY, Counter, Gauge, Histogram
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from kubeleague.spec.resources.status import Phase
from kubeleague.spec.wire.addresses import PLURALS
from kubeleague_operator.resources import Key

RECONCILE_SECONDS = Histogram("kubeleague_operator_reconcile_seconds", "The time of each pass.")
RECONCILE_ERRORS = Counter("kubeleague_operator_reconcile_errors", "Passes that failed.")
QUEUE_DEPTH = Gauge("kubeleague_operator_queue_depth", "Resources that wait for a worker.")

PHASES: dict[Key, Phase] = {}


class _RunsByPhase(Collector):
    """A Prometheus collector that counts the objects of each kind by phase."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        # PHASES is copied because a scrape runs on another thread.
        counts = Tally((key.kind, phase) for key, phase in PHASES.copy().items())
        for kind, plural in PLURALS.items():
            family = GaugeMetricFamily(
                f"kubeleague_operator_{plural}",
                f"How many {kind}s are in each phase.",
                labels=["phase"],
            )
            for phase in get_args(Phase):
                family.add_metric([phase], counts[kind, phase])
            yield family


REGISTRY.register(_RunsByPhase())
