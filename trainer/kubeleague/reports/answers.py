"""The sentences that open a report: who is best, how sure that is, and whether training gains."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple, Self

from kubeleague.league.ratings.bradley_terry import PairCounts
from kubeleague.league.ratings.cycles import ClearWin
from kubeleague.league.ratings.leads import lead_in_rating, lead_in_return
from kubeleague.league.ratings.standings import strength
from kubeleague.league.rules import GameRules
from kubeleague.league.state import LeagueState
from kubeleague.reports.tables import MOST_NAMES, interval_cell, short_list
from kubeleague.spec.wire.progress import Standing

# The last part of training is about its last quarter, and at least its last twentieth.
_START_OF_THE_LAST_PART, _LATEST_START = 0.75, 0.95


class Measure(NamedTuple):
    """The name and the number format of what players are ranked by."""

    name: str
    style: str

    def with_interval(self, value: float, interval: tuple[float, float] | None) -> str:
        spread = f" (95% interval: {interval_cell(interval, self.style)})" if interval else ""
        return f"{value:{self.style}}{spread}"


RATING, MEAN_RETURN = Measure("rating", ".0f"), Measure("mean return", ".4g")


def measure_of(has_winner: bool) -> Measure:
    return RATING if has_winner else MEAN_RETURN


class Measured(NamedTuple):
    """A player's or a trial's strength. Too few matches give no interval."""

    name: str
    value: float
    interval: tuple[float, float] | None

    @classmethod
    def of(cls, row: Standing) -> Self:
        return cls(row.name, strength(row), row.interval)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.interval or (-math.inf, math.inf)


def in_words(names: Sequence[str]) -> str:
    """A list for a sentence, such as "a, b and c"."""
    if len(names) > MOST_NAMES:
        return short_list(names)
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def describe_best(
    subject: str,
    best: Measured,
    everyone: Sequence[Measured],
    measure: Measure,
    wins: Collection[ClearWin] = (),
) -> list[str]:
    """A sentence such as "`subject` is `best`", and one on how far it is from the others. A clear
    win between two players tells them apart, even where their intervals overlap."""
    others = sorted((row for row in everyone if row.name != best.name), key=lambda row: -row.value)
    winners = {win.winner for win in wins if win.loser == best.name}
    losers = {win.loser for win in wins if win.winner == best.name}
    (low, high), beating, higher, close = best.bounds, [], [], []
    for other in others:
        if other.name in winners:
            beating.append(other.name)
        elif other.bounds[0] > high:
            higher.append(other.name)
        elif other.bounds[1] >= low and other.name not in losers:
            close.append(other.name)
    doubts = []
    if beating:
        doubts.append(f"It clearly loses to {in_words(beating)}.")
    if higher:
        verb = "has" if len(higher) == 1 else "have"
        doubts.append(f"{in_words(higher)} {verb} a clearly higher {measure.name}.")
    if close:
        reason = "the intervals overlap" if best.interval else "it has played too few matches"
        doubts.append(f"{in_words(close)} cannot be told apart from it, since {reason}.")
    if others and not doubts:
        doubts.append(f"It is clearly ahead of the next best, {others[0].name}.")
    value = measure.with_interval(best.value, best.interval)
    return [f"{subject} is {best.name}, with a {measure.name} of {value}.", " ".join(doubts)]


def describe_leaders(
    subject: str,
    rows: Sequence[Standing],
    candidates: Sequence[str],
    measure: Measure,
    wins: Collection[ClearWin],
) -> list[str]:
    """Describes the first of the `candidates`. Players that are tied to sides compare only with
    each other, so each such group gets sentences on its own first candidate."""
    measured = {row.name: row for row in rows if row.matches and math.isfinite(strength(row))}
    leaders: dict[tuple[str, ...], Standing] = {}
    for row in filter(None, map(measured.get, candidates)):
        leaders.setdefault(tuple(row.sides or ()), row)
    sentences = []
    for sides, leader in leaders.items():
        group = [Measured.of(row) for row in measured.values() if row.sides == leader.sides]
        title = f"{subject} for {in_words(sides)}" if sides else subject
        sentences += describe_best(title, Measured.of(leader), group, measure, wins)
    return sentences


def describe_gain(
    player: str, state: LeagueState, rules: GameRules, counts: PairCounts | None = None
) -> str:
    """Whether a learning player's snapshots grew stronger in the last part of its training.
    `counts` may hold more matches than the league's own."""
    steps = state.learning[player].steps
    snapshots = [
        snapshot
        for snapshot in state.frozen.values()
        if snapshot.origin == player
        and (snapshot.interval if rules.has_winner else snapshot.return_interval)
    ]
    end = snapshots[-1].steps if snapshots else 0
    earlier = [snapshot for snapshot in snapshots if snapshot.steps < _LATEST_START * end]
    if not earlier or end < _START_OF_THE_LAST_PART * steps:
        return (
            f"{player} has too few recent snapshots with results to tell whether it is still "
            "improving. A lower snapshot.everySteps gives more."
        )
    first = min(earlier, key=lambda snapshot: abs(snapshot.steps - _START_OF_THE_LAST_PART * end))
    last = snapshots[-1]
    if rules.has_winner:
        gain = lead_in_rating(last.name, first.name, counts or state.counts, len(rules.sides))
    else:
        gain = lead_in_return(last, first)
    (low, high), measure = gain.interval, measure_of(rules.has_winner)
    trend = "was still improving" if low > 0 else "got worse" if high < 0 else "made no clear gain"
    change = measure._replace(style=f"+{measure.style}").with_interval(*gain)
    return (
        f"{player} {trend} in the last {1 - first.steps / steps:.0%} of its steps: from "
        f"{first.name} to {last.name}, its {measure.name} changed by {change}."
    )
