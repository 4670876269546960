"""A league's history, boiled down to what a report shows."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from kubeleague.league.history import WeightCopy
from kubeleague.league.results import Tally, players_of
from kubeleague.league.tournament.state import SideRecord
from kubeleague.saved.league import SavedLeague, Segment, read_history
from kubeleague.store.reader import StoreReader

STATISTIC = "statistic/"

Curve = dict[int, float]
"""By the league's steps."""

Counts = dict[int, Counter[str]]
"""Likewise."""

Points = list[tuple[int, float]]
"""Steps and values, the oldest first. Two may have the same steps."""


def evaluations_of(segment: Segment) -> Iterator[tuple[str, str, int, float]]:
    """Each figure's name, whose it is, the player's own steps when it was frozen, and the value."""
    for evaluation in segment.evaluations:
        player, steps = evaluation.player, evaluation.steps
        yield "evaluation_return", player, steps, evaluation.mean_return
        for result in evaluation.opponents if evaluation.win_rate is not None else []:
            yield "evaluation_score", f"{player} against {result.opponent}", steps, result.score


def metrics_of(segment: Segment) -> Iterator[tuple[str, str, float]]:
    """Each one's name, whose it is, and its value."""
    for row in segment.leaderboard:
        if row.kind == "learning" and row.rating is not None:
            yield "rating", row.name, row.rating
    for learner in segment.learners:
        for name, value in learner.metrics.items():
            yield name, learner.player, value
        summary = segment.summaries.get("training", {}).get(learner.player)
        if summary and summary.matches:
            ties = summary.results.get("draw", 0) + summary.results.get("timeout", 0)
            yield "return_mean", learner.player, summary.total_return / summary.matches
            yield "match_steps", learner.player, summary.steps / summary.matches
            yield "draw_share", learner.player, ties / summary.matches
            for name, mean in summary.means.items():
                yield STATISTIC + name, learner.player, mean


@dataclass
class HistorySummary:
    curves: dict[str, dict[str, Curve]] = field(default_factory=lambda: defaultdict(dict))
    evaluations: dict[str, dict[str, Points]] = field(default_factory=lambda: defaultdict(dict))
    """Both by figure and then by whose it is."""

    opponents: dict[str, Counts] = field(default_factory=lambda: defaultdict(dict))
    actions: dict[str, Counts] = field(default_factory=lambda: defaultdict(dict))
    """Both in training, by learning player."""

    sides: dict[str, SideRecord] = field(default_factory=lambda: defaultdict(SideRecord))
    matches: int = 0
    successions: list[WeightCopy] = field(default_factory=list)

    @classmethod
    def of(cls, store: StoreReader, saved: SavedLeague) -> Self:
        history = cls()
        for segment in read_history(store, saved):
            for name, owner, steps, value in reversed([*evaluations_of(segment)]):
                history.evaluations[name].setdefault(owner, []).append((steps, value))
            history.successions[:0] = segment.successions
            for name, owner, value in metrics_of(segment):
                # The newest comes first, of several segments at the same step.
                history.curves[name].setdefault(owner, {}).setdefault(segment.steps, value)
            for player, summary in segment.summaries.get("training", {}).items():
                if player in saved.state.learning and summary.actions:
                    history.actions[player].setdefault(segment.steps, Counter()).update(
                        summary.actions
                    )
            for part in segment.tallies:
                if part.purpose == "training":
                    history._enter(part, segment.steps, saved)
        for by_owner in history.evaluations.values():
            for points in by_owner.values():
                points.reverse()
        return history

    def _enter(self, part: Tally, steps: int, saved: SavedLeague) -> None:
        self.matches += part.matches
        for side, firsts, total in zip(saved.game.sides, part.firsts, part.returns, strict=True):
            self.sides[side].add(firsts, total)
        players = players_of(part.lineup)
        for trainee in part.trainees:
            met = [player for player in players if player != trainee] or [trainee]
            self.opponents[trainee].setdefault(steps, Counter()).update(
                dict.fromkeys(met, part.matches)
            )
