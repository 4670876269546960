"""The sentences that open a report: who is best, how sure that is, and whether training gains."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from kubeleague.league.ratings.standings import strength
from kubeleague.league.state import FrozenPlayer
from kubeleague.reports.tables import interval_cell, short_list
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


def describe_best(
    subject: str, best: Measured, everyone: Sequence[Measured], measure: Measure
) -> list[str]:
    """A sentence such as "`subject` is `best`", and one on how far it is from the others."""
    others = sorted((own for own in everyone if own.name != best.name), key=lambda own: -own.value)
    low, high = best.bounds
    higher = [own.name for own in others if own.bounds[0] > high]
    close = [own.name for own in others if own.bounds[0] <= high and own.bounds[1] >= low]
    doubts = []
    if higher:
        verb = "has" if len(higher) == 1 else "have"
        doubts.append(f"{short_list(higher)} {verb} a clearly higher {measure.name}.")
    if close:
        reason = "the intervals overlap" if best.interval else "it has played too few matches"
        doubts.append(f"{short_list(close)} cannot be told apart from it, since {reason}.")
    if others and not doubts:
        doubts.append(f"It is clearly ahead of the next best, {others[0].name}.")
    value = measure.with_interval(best.value, best.interval)
    return [f"{subject} is {best.name}, with a {measure.name} of {value}.", " ".join(doubts)]


def describe_leaders(
    subject: str, rows: Sequence[Standing], candidates: Sequence[str], measure: Measure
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
        title = f"{subject} for {short_list(sides)}" if sides else subject
        sentences += describe_best(title, Measured.of(leader), group, measure)
    return sentences


def difference(
    first: FrozenPlayer, second: FrozenPlayer, has_winner: bool
) -> tuple[float, tuple[float, float]]:
    """How much stronger the first player is, and the 95% interval of that."""
    lead = first.strength(has_winner) - second.strength(has_winner)
    widths = (high - low for low, high in (own.bounds(has_winner) for own in (first, second)))
    radius = math.hypot(*widths) / 2
    return lead, (lead - radius, lead + radius)


def describe_gain(player: str, frozen: Sequence[FrozenPlayer], has_winner: bool) -> str:
    """Whether a learning player's snapshots grew stronger in the last part of its training."""
    measure = measure_of(has_winner)
    measured = (own for own in frozen if (own.interval if has_winner else own.return_interval))
    snapshots = [own for own in measured if own.origin == player]
    end = snapshots[-1].steps if snapshots else 0
    if not (earlier := [own for own in snapshots if own.steps < _LATEST_START * end]):
        return (
            f"{player} has too few measured snapshots to tell whether it is still improving. "
            "A lower snapshot.everySteps gives more."
        )
    start = min(earlier, key=lambda own: abs(own.steps - _START_OF_THE_LAST_PART * end))
    gain, (low, high) = difference(snapshots[-1], start, has_winner)
    trend = "was still improving" if low > 0 else "got worse" if high < 0 else "made no clear gain"
    change = measure._replace(style=f"+{measure.style}").with_interval(gain, (low, high))
    return (
        f"{player} {trend} in the last {1 - start.steps / end:.0%} of its steps: from {start.name} "
        f"to {snapshots[-1].name}, its {measure.name} changed by {change}."
    )
