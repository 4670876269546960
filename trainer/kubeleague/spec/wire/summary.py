"""Sums of match results, statistics and actions for each player."""

from collections import Counter
from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field

from kubeleague.spec.base import Data


class Statistic(Data):
    """The sum, the count and an optional histogram of one of the game's statistics."""

    total: float
    count: int
    edges: list[float] = Field(default_factory=list)
    bins: list[int] = Field(default_factory=list)
    """The count of values in each (edge, next edge]. The first and last bins are unbounded."""

    def __add__(self, newer: Self) -> Self:
        if self.edges != newer.edges:  # The manifest's histogram has changed, so restart.
            return newer
        bins = [a + b for a, b in zip(self.bins, newer.bins, strict=True)]
        sums = {"total": self.total + newer.total, "count": self.count + newer.count, "bins": bins}
        return self.model_copy(update=sums)


class Summary(Data):
    """One player's totals over some matches. A match counts once for each side the player held."""

    results: dict[str, int] = Field(default_factory=dict)
    """The count of `win`, `loss`, `draw` and `timeout`, or without a winner `end` and `timeout`."""

    steps: int = 0
    total_return: float = 0
    least_return: float | None = None
    greatest_return: float | None = None
    statistics: dict[str, Statistic] = Field(default_factory=dict)
    actions: dict[str, int] = Field(default_factory=dict)

    @property
    def matches(self) -> int:
        return sum(self.results.values())

    @property
    def means(self) -> dict[str, float]:
        return {name: value.total / value.count for name, value in self.statistics.items()}

    def __add__(self, newer: "Summary") -> "Summary":
        both = [part for part in (self, newer) if part.matches]
        added = {
            name: self.statistics[name] + value if name in self.statistics else value
            for name, value in newer.statistics.items()
        }
        return Summary(
            results=Counter(self.results) + Counter(newer.results),
            steps=self.steps + newer.steps,
            total_return=self.total_return + newer.total_return,
            least_return=min((part.least_return or 0 for part in both), default=None),
            greatest_return=max((part.greatest_return or 0 for part in both), default=None),
            statistics=self.statistics | added,
            actions=Counter(self.actions) + Counter(newer.actions),
        )


Summaries = dict[str, Summary]
"""The summary of each player, by name."""

ByPurpose = dict[Literal["training", "evaluation"], Summaries]


def add_to(summaries: Summaries, newer: Mapping[str, Summary]) -> None:
    for player, summary in newer.items():
        summaries[player] = summaries[player] + summary if player in summaries else summary
