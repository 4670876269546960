"""Serves Prometheus metrics."""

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
from kubeleague.spec.wire.progress import Activity, Progress
from kubeleague.spec.wire.summary import ByPurpose, Summary

_ACTIONS = "Choices made, of actions with at most 256."
_INTERVAL = "The low and the high end of that rating's 95% interval."
_RESULTS = "Sides played: win, loss, draw or timeout. Where nobody wins: end or timeout."
_LEARNER_ACTIVITIES: list[Activity] = ["learning", "transfer", "waiting", "synchronizing"]

Samples = Iterable[tuple[tuple[str, ...], float | None]]
Family = tuple[str, str, list[str], Samples]


class LeagueMetrics(Collector):
    """A Prometheus collector that exports the latest `Progress` of a league or a tournament."""

    def __init__(self) -> None:
        self.progress: Progress | None = None

    def collect(self) -> Iterator[Metric]:
        if (progress := self.progress) is None:
            return
        is_league = progress.kind == "League"
        parts = (_families, _play, _curriculum) if is_league else (_tournament,)
        for name, text, labels, samples in (each for part in parts for each in part(progress)):
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = kind(f"kubeleague_{name}", text, labels=[progress.kind.lower(), *labels])
            for values, number in samples:
                if number is not None:
                    family.add_metric([progress.league, *values], number)
            yield family
        if is_league:
            yield _histograms(progress)


def _tournament(progress: Progress) -> Iterator[Family]:
    yield "tournament_matches_total", "Matches that counted.", [], [((), progress.matches)]
    yield "tournament_players", "Players that have entered.", [], [((), progress.pool_size)]
    ratings = [((row.name,), row.rating) for row in progress.leaderboard]
    yield "tournament_rating", "The rating of each of the best 20.", ["player"], ratings
    yield "tournament_rating_interval", _INTERVAL, ["player", "bound"], _interval_ends(progress)


def _interval_ends(progress: Progress) -> Samples:
    for row in progress.leaderboard:
        if row.rating is not None and row.interval:
            yield (row.name, "low"), row.interval[0]
            yield (row.name, "high"), row.interval[1]


def _families(progress: Progress) -> Iterator[Family]:
    for name, text, number in (
        ("steps_total", "Training steps.", progress.steps),
        ("matches_total", "Finished training matches.", progress.matches),
        ("pool_size", "Frozen players that can be drawn as opponents.", progress.pool_size),
        ("training", "1 while it trains, and 0 otherwise.", progress.stage == "training"),
        ("last_save_timestamp_seconds", "When the newest record was written.", progress.saved_at),
    ):
        yield name, text, [], [((), number)]
    samples: Samples = [((actor,), steps) for actor, steps in progress.actor_steps.items()]
    yield "actor_steps_total", "Training steps of each live actor.", ["actor"], samples

    samples = [((row.name,), row.rating) for row in progress.leaderboard]
    yield "rating", "The rating of each player on the leaderboard.", ["player"], samples
    yield "rating_interval", _INTERVAL, ["player", "bound"], _interval_ends(progress)

    text = "A learning player's recent score against a player on the leaderboard."
    rates = progress.win_rates
    samples = [((player, other), rate) for player in rates for other, rate in rates[player].items()]
    yield "win_rate", text, ["player", "opponent"], samples

    samples = [((e.player, r.opponent), r.score) for e in progress.evaluations for r in e.opponents]
    yield "evaluation_score", "The score in the last evaluation.", ["player", "opponent"], samples

    text = "A learning player's own steps since its newest snapshot."
    samples = [((player,), steps) for player, steps in progress.snapshot_ages.items()]
    yield "snapshot_age_steps", text, ["player"], samples

    text = "1 for each thing that seems to keep a player from learning."
    samples = [((warning.player, warning.cause), 1) for warning in progress.warnings]
    yield "warning", text, ["player", "cause"], samples

    text = "The actors' time: game, inference, scoring, transfer or waiting."
    samples = [((activity,), seconds) for activity, seconds in progress.actor_seconds.items()]
    yield "actor_seconds_total", text, ["activity"], samples

    shards = progress.shards
    text = (
        "The time of each learner, for all of its players: learning, transfer, waiting for "
        "samples, or synchronizing, which includes waiting for the slowest shard."
    )
    samples = [((s.name, a), s.seconds.get(a, 0)) for s in shards for a in _LEARNER_ACTIVITIES]
    yield "learner_seconds_total", text, ["learner", "activity"], samples

    text = "1 for each shard that trains a player, and 0 while it starts."
    samples = [((p, str(s.shard), s.name, s.device), s.ready) for s in shards for p in s.players]
    yield "shard_ready", text, ["player", "shard", "learner", "device"], samples

    text = "Updates after which a shard's weights differed from another's, if only by rounding."
    samples = [((shard.name,), shard.mismatches) for shard in shards]
    yield "shard_mismatches_total", text, ["learner"], samples

    for field, text in (
        ("updates", "Updates of the weights. For an evolution strategy, generations."),
        ("samples", "Samples that were learnt from. For an evolution strategy, candidates."),
        ("dropped_samples", "Samples that were dropped, since their weights were too old."),
    ):
        samples = [((learner.player,), getattr(learner, field)) for learner in progress.learners]
        yield f"{field}_total", text, ["player"], samples
    for name, text in LEARNER_METRICS.items():
        samples = [((learner.player,), learner.metrics.get(name)) for learner in progress.learners]
        yield name, text, ["player"], samples
    text = "Any other metric that an algorithm of your own reports."
    samples = [
        ((learner.player, name), value)
        for learner in progress.learners
        for name, value in learner.metrics.items()
        if name not in LEARNER_METRICS
    ]
    yield "algorithm_metric", text, ["player", "name"], samples


def _play(progress: Progress) -> Iterator[Family]:
    """How the listed players play, in training and in evaluation."""
    totals, labels = _by_player(progress.totals), ["player", "purpose"]
    recent = {key: sums for key, sums in _by_player(progress.recent).items() if sums.matches}
    for name, text, label, summaries, field in (
        ("results_total", _RESULTS, "result", totals, "results"),
        ("actions_total", _ACTIONS, "action", totals, "actions"),
        ("statistic", "The recent mean of a game's own statistic.", "statistic", recent, "means"),
    ):
        entries = {key: getattr(summary, field).items() for key, summary in summaries.items()}
        samples = [((*key, entry), value) for key in entries for entry, value in entries[key]]
        yield name, text, [*labels, label], samples
    means: dict[str, tuple[str, Callable[[Summary], float | None]]] = {
        "return_mean": ("The recent mean return.", lambda s: s.total_return / s.matches),
        "return_min": ("The least recent return.", lambda s: s.least_return),
        "return_max": ("The greatest recent return.", lambda s: s.greatest_return),
        "match_steps": ("The recent mean length of a match.", lambda s: s.steps / s.matches),
    }
    for name, (text, value_of) in means.items():
        yield name, text, labels, [(key, value_of(summary)) for key, summary in recent.items()]


def _curriculum(progress: Progress) -> Iterator[Family]:
    samples: Samples = [((own.player, own.stage), 1) for own in progress.curriculum if own.stage]
    yield "stage", "1 for the stage that a player is in.", ["player", "stage"], samples
    results = {(own.player, r.name): r for own in progress.curriculum for r in own.results}
    for name, field, text in (
        ("task_share", "share", "A stage's or task's share of new matches, for the 20 largest."),
        ("task_return_mean", "mean_return", "The recent mean return in that stage or task."),
        ("task_win_rate", "win_rate", "The recent score against other players in it."),
    ):
        samples = [(key, getattr(result, field)) for key, result in results.items()]
        yield name, text, ["player", "task"], samples


def _histograms(progress: Progress) -> Metric:
    family = HistogramMetricFamily(
        "kubeleague_statistic_values",
        "A game's own statistic, where the manifest asks for a histogram.",
        labels=["league", "player", "purpose", "statistic"],
    )
    for key, summary in _by_player(progress.totals).items():
        for name, statistic in summary.statistics.items():
            if statistic.bins:
                edges = [*map(str, statistic.edges), "+Inf"]
                buckets = list(zip(edges, accumulate(statistic.bins), strict=True))
                family.add_metric([progress.league, *key, name], buckets, statistic.total)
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
