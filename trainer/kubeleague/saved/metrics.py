"""The metrics that one segment of a league's history holds."""

from collections.abc import Iterator

from kubeleague.saved.league import Segment

STATISTIC = "statistic/"


def metrics_of(segment: Segment) -> Iterator[tuple[str, str, int, float]]:
    """Yields (metric, player, the league's steps, value)."""
    for row in segment.leaderboard:
        if row.kind == "learning" and row.rating is not None:
            yield "rating", row.name, segment.steps, row.rating
    for learner in segment.learners:
        player, steps = learner.player, segment.steps
        for name, value in learner.metrics.items():
            yield name, player, steps, value
        summary = segment.summaries.get("training", {}).get(player)
        if summary and summary.matches:
            ties = summary.results.get("draw", 0) + summary.results.get("timeout", 0)
            yield "return_mean", player, steps, summary.total_return / summary.matches
            yield "match_steps", player, steps, summary.steps / summary.matches
            yield "draw_share", player, steps, ties / summary.matches
            for name, mean in summary.means.items():
                yield STATISTIC + name, player, steps, mean
