"""The Prometheus metrics of `kubeleague serve`."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from kubeleague.serving.player import ServedPlayer

_PREFIX = "kubeleague_serve_"


class ServingMetrics(Collector):
    """The policy server's Prometheus metrics."""

    def __init__(self, player: ServedPlayer) -> None:
        self._player = player
        self.registry = registry = CollectorRegistry()
        self.calls = Counter(f"{_PREFIX}calls", "Calls to /act.", ["code"], registry=registry)
        self.actions = Counter(f"{_PREFIX}actions", "Actions returned.", registry=registry)
        self.seconds = Histogram(f"{_PREFIX}call_seconds", "Duration of /act.", registry=registry)
        registry.register(self)

    def collect(self) -> Iterator[Metric]:
        loaded_at, errors = self._player.version.loaded_at, self._player.refresh_errors
        yield GaugeMetricFamily(
            f"{_PREFIX}loaded_timestamp_seconds", "When the weights were loaded.", loaded_at
        )
        yield CounterMetricFamily(
            f"{_PREFIX}refresh_errors", "Failed checks of the store for new weights.", errors
        )
