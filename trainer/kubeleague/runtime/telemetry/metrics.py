"""The coordinator's progress as Prometheus metrics."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate

from prometheus_client import CollectorRegistry, start_http_server
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from kubeleague.errors import InputError
from kubeleague.spec.algorithms.registry import LEARNER_METRICS
from kubeleague.spec.wire.progress import Progress
from kubeleague.spec.wire.summary import ByPurpose, Summary

_INTERVAL = "The low and the high end of that rating's 95% interval."
_RESULTS = "Sides played: win, loss, draw or timeout. Where nobody wins: end or timeout."

Samples = Iterable[tuple[tuple[str, ...], float | None]]


class LeagueMetrics(Collector):
    def __init__(self) -> None:
        self.progress: Progress | None = None

    def collect(self) -> Iterator[Metric]:
        if (progress := self.progress) is None:
            return
        is_league = progress.kind == "League"
        families = (*_families(progress), *_play(progress)) if is_league else _tournament(progress)
        for name, text, labels, samples in families:
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = kind(f"kubeleague_{name}", text, labels=[progress.kind.lower(), *labels])
            for values, number in samples:
                if number is not None:
                    family.add_metric([progress.league, *values], number)
            yield family
        if is_league:
            yield _histograms(progress)


def _tournament(now: Progress) -> Iterator[tuple[str, str, list[str], Samples]]:
    yield "tournament_matches_total", "Matches that counted.", [], [((), now.matches)]
    yield "tournament_players", "Players that have entered.", [], [((), now.pool_size)]
    ratings = [((row.name,), row.rating) for row in now.leaderboard]
    yield "tournament_rating", "The rating of each of the best 20.", ["player"], ratings
    yield "tournament_rating_interval", _INTERVAL, ["player", "bound"], _interval_ends(now)


def _interval_ends(now: Progress) -> Samples:
    for row in now.leaderboard:
        if row.rating is not None and row.interval:
            yield (row.name, "low"), row.interval[0]
            yield (row.name, "high"), row.interval[1]


def _families(now: Progress) -> Iterator[tuple[str, str, list[str], Samples]]:
    for name, text, number in (
        ("steps_total", "Training steps.", now.steps),
        ("matches_total", "Finished training matches.", now.matches),
        ("pool_size", "Frozen players that can be drawn as opponents.", now.pool_size),
        ("training", "1 while it trains, and 0 otherwise.", now.stage == "training"),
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
    yield "rating_interval", _INTERVAL, ["player", "bound"], _interval_ends(now)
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
        "snapshot_age_steps",
        "A learning player's own steps since its newest snapshot.",
        ["player"],
        [((player,), steps) for player, steps in now.snapshot_ages.items()],
    )
    yield (
        "warning",
        "1 for each thing that seems to keep a player from learning.",
        ["player", "cause"],
        [((warning.player, warning.cause), 1) for warning in now.warnings],
    )
    yield (
        "actor_seconds_total",
        "The actors' time: game, inference, scoring, transfer or waiting.",
        ["activity"],
        [((activity,), seconds) for activity, seconds in now.actor_seconds.items()],
    )
    # Each player of a process reports all of its time, so the newest report counts.
    oldest_first = sorted(now.learners, key=lambda own: sum(own.seconds.values()))
    sheets = {own.process: own.seconds for own in oldest_first}
    yield (
        "learner_seconds_total",
        "The time of each learner, for all of its players: learning, transfer or waiting.",
        ["learner", "activity"],
        [((name, a), seconds) for name, sheet in sheets.items() for a, seconds in sheet.items()],
    )
    for field, text in (
        ("updates", "Updates of the weights. For an evolution strategy, generations."),
        ("samples", "Samples that were learnt from. For an evolution strategy, candidates."),
        ("dropped_samples", "Samples that were dropped, since their weights were too old."),
    ):
        samples = [((learner.player,), getattr(learner, field)) for learner in now.learners]
        yield f"{field}_total", text, ["player"], samples
    for name, text in LEARNER_METRICS.items():
        samples = [((learner.player,), learner.metrics.get(name)) for learner in now.learners]
        yield name, text, ["player"], samples
    yield (
        "algorithm_metric",
        "Any other metric that an algorithm of your own reports.",
        ["player", "name"],
        [
            ((learner.player, name), value)
            for learner in now.learners
            for name, value in learner.metrics.items()
            if name not in LEARNER_METRICS
        ],
    )


def _play(now: Progress) -> Iterator[tuple[str, str, list[str], Samples]]:
    """How the listed players play, in training and in evaluation."""
    totals, who = _by_player(now.totals), ["player", "purpose"]
    recent = {key: summary for key, summary in _by_player(now.recent).items() if summary.matches}
    for name, text, label, summaries, field in (
        ("results_total", _RESULTS, "result", totals, "results"),
        (
            "actions_total",
            "Choices made, of actions with at most 256.",
            "action",
            totals,
            "actions",
        ),
        ("statistic", "The recent mean of a game's own statistic.", "statistic", recent, "means"),
    ):
        figures = {key: getattr(summary, field).items() for key, summary in summaries.items()}
        samples = [((*key, entry), value) for key in figures for entry, value in figures[key]]
        yield name, text, [*who, label], samples
    means: dict[str, tuple[str, Callable[[Summary], float | None]]] = {
        "return_mean": ("The recent mean return.", lambda s: s.total_return / s.matches),
        "return_min": ("The least recent return.", lambda s: s.least_return),
        "return_max": ("The greatest recent return.", lambda s: s.greatest_return),
        "match_steps": ("The recent mean length of a match.", lambda s: s.steps / s.matches),
    }
    for name, (text, figure) in means.items():
        yield name, text, who, [(key, figure(summary)) for key, summary in recent.items()]


def _histograms(now: Progress) -> Metric:
    family = HistogramMetricFamily(
        "kubeleague_statistic_values",
        "A game's own statistic, where the manifest asks for a histogram.",
        labels=["league", "player", "purpose", "statistic"],
    )
    for key, summary in _by_player(now.totals).items():
        for name, statistic in summary.statistics.items():
            if statistic.bins:
                edges = [*map(str, statistic.edges), "+Inf"]
                buckets = list(zip(edges, accumulate(statistic.bins), strict=True))
                family.add_metric([now.league, *key, name], buckets, statistic.total)
    return family


def _by_player(summaries: ByPurpose) -> dict[tuple[str, str], Summary]:
    return {
        (player, purpose): summary
        for purpose, by_player in summaries.items()
        for player, summary in by_player.items()
    }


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
