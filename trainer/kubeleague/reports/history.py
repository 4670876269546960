"""Reads the curves and counts for a report from a league's history."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

from kubeleague.league.history import WeightCopy
from kubeleague.league.results import Tally, players_of
from kubeleague.league.tournament.state import SideRecord
from kubeleague.saved.league import SavedLeague, Segment, read_history
from kubeleague.saved.metrics import metrics_of
from kubeleague.store.reader import StoreReader

Curve = dict[int, float]
"""A metric's values, keyed by the league's steps."""

Counts = dict[int, Counter[str]]
"""Counts of names, such as opponents or actions, keyed by the league's steps."""

Points = list[tuple[int, float]]
"""Pairs of steps and value, oldest first. Two pairs may have the same steps."""


def evaluations_of(segment: Segment) -> Iterator[tuple[str, str, int, float]]:
    """Yields (metric, line label, the player's own steps when it was frozen, value)."""
    for evaluation in segment.evaluations:
        player, steps = evaluation.player, evaluation.steps
        yield "evaluation_return", player, steps, evaluation.mean_return
        for result in evaluation.opponents if evaluation.win_rate is not None else []:
            yield "evaluation_score", f"{player} against {result.opponent}", steps, result.score


@dataclass
class HistorySummary:
    """A league's whole history, reduced to the curves and counts that its report shows."""

    curves: dict[str, dict[str, Curve]] = field(default_factory=lambda: defaultdict(dict))
    evaluations: dict[str, dict[str, Points]] = field(default_factory=lambda: defaultdict(dict))
    """`curves` and `evaluations` are keyed by metric, and then by the line's label."""

    opponents: dict[str, Counts] = field(default_factory=lambda: defaultdict(dict))
    actions: dict[str, Counts] = field(default_factory=lambda: defaultdict(dict))
    """`opponents` and `actions` count training matches only, and are keyed by learning player."""

    seconds: Curve = field(default_factory=dict)
    """The training time, at the saves that recorded it."""

    sides: dict[str, SideRecord] = field(default_factory=lambda: defaultdict(SideRecord))
    matches: int = 0
    weight_copies: list[WeightCopy] = field(default_factory=list)

    @classmethod
    def of(cls, store: StoreReader, saved: SavedLeague) -> Self:
        history = cls()
        for segment in read_history(store, saved):
            for name, label, steps, value in reversed([*evaluations_of(segment)]):
                history.evaluations[name].setdefault(label, []).append((steps, value))
            history.weight_copies[:0] = segment.successions
            if segment.seconds is not None:
                # Of two saves at one step, the older was made when training reached it.
                history.seconds[segment.steps] = segment.seconds
            for name, label, steps, value in metrics_of(segment):
                # History is read newest first, so of two segments at one step the newer wins.
                history.curves[name].setdefault(label, {}).setdefault(steps, value)
            for player, summary in segment.summaries.get("training", {}).items():
                if player in saved.state.learning and summary.actions:
                    counts = history.actions[player].setdefault(segment.steps, Counter())
                    counts.update(summary.actions)
            for tally in segment.tallies:
                if tally.purpose == "training":
                    history._add_tally(tally, segment.steps, saved)
        for by_label in history.evaluations.values():
            for points in by_label.values():
                points.reverse()
        return history

    def _add_tally(self, tally: Tally, steps: int, saved: SavedLeague) -> None:
        self.matches += tally.matches
        for side, firsts, total in zip(saved.game.sides, tally.firsts, tally.returns, strict=True):
            self.sides[side].add(firsts, total)
        players = players_of(tally.lineup)
        for learner in tally.trainees:
            opponents = [player for player in players if player != learner] or [learner]
            counts = self.opponents[learner].setdefault(steps, Counter())
            counts.update(dict.fromkeys(opponents, tally.matches))
