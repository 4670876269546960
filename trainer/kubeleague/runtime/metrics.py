"""The coordinator's progress as Prometheus metrics."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from kubeleague.errors import InputError
from kubeleague.spec.progress import Progress

_LEARNER_FIGURES = {
    "policy_loss": "PPO's clipped policy loss.",
    "value_loss": "The squared error of the value, in variances of the return.",
    "entropy": "The policy's entropy, in nats.",
    "approx_kl": "The KL divergence from the policy that played to the one that learnt.",
    "clip_share": "The share of samples whose probability ratio was clipped.",
    "explained_variance": "The share of the returns' variance that the value explains.",
    "policy_lag": "Updates between playing a sample and learning from it.",
}

Samples = Iterable[tuple[tuple[str, ...], float | None]]


class LeagueMetrics(Collector):
    def __init__(self) -> None:
        self.progress: Progress | None = None

    def collect(self) -> Iterator[Metric]:
        if (progress := self.progress) is None:
            return
        for name, text, labels, samples in _families(progress):
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = kind(f"kubeleague_{name}", text, labels=["league", *labels])
            for values, number in samples:
                if number is not None:
                    family.add_metric([progress.league, *values], number)
            yield family


def _families(now: Progress) -> Iterator[tuple[str, str, list[str], Samples]]:
    for name, text, number in (
        ("steps_total", "Training steps.", now.steps),
        ("matches_total", "Finished training matches.", now.matches),
        ("pool_size", "Frozen players that can be drawn as opponents.", now.pool_size),
        ("last_save_timestamp_seconds", "When the newest record was written.", now.saved_at),
    ):
        yield name, text, [], [((), number)]
    yield (
        "actor_steps_total",
        "Training steps of each live actor.",
        ["actor"],
        [((actor,), steps) for actor, steps in now.actor_steps.items()],
    )
    yield (
        "rating",
        "The rating of each player on the leaderboard.",
        ["player"],
        [((row.name,), row.rating) for row in now.leaderboard],
    )
    yield (
        "win_rate",
        "A learning player's recent score against a player on the leaderboard.",
        ["player", "opponent"],
        [((p, o), rate) for p, rates in now.win_rates.items() for o, rate in rates.items()],
    )
    yield (
        "evaluation_score",
        "The score in the last evaluation.",
        ["player", "opponent"],
        [((e.player, r.opponent), r.score) for e in now.evaluations for r in e.opponents],
    )
    yield (
        "evaluation_return",
        "The mean return in the last evaluation.",
        ["player"],
        [((evaluation.player,), evaluation.mean_return) for evaluation in now.evaluations],
    )
    for field, text in (
        ("updates", "Updates of the weights."),
        ("samples", "Samples that were learnt from."),
        ("dropped_samples", "Samples that were older than ppo.maxLag."),
    ):
        samples = [((learner.player,), getattr(learner, field)) for learner in now.learners]
        yield f"{field}_total", text, ["player"], samples
    for name, text in _LEARNER_FIGURES.items():
        samples = [((learner.player,), learner.figures.get(name)) for learner in now.learners]
        yield name, text, ["player"], samples


@contextmanager
def serve_metrics(host: str, port: int) -> Iterator[LeagueMetrics]:
    metrics, registry = LeagueMetrics(), CollectorRegistry()
    registry.register(metrics)
    try:
        server, _ = start_http_server(port, host, registry)
    except OSError as error:
        raise InputError(f"cannot serve metrics on port {port}: {error.strerror}") from None
    try:
        yield metrics
    finally:
        server.shutdown()
        server.server_close()
