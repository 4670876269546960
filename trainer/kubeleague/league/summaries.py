"""Summarises matches by player, with separate totals for training and evaluation."""

from collections.abc import Collection, Sequence

import numpy as np
from pydantic import Field

from kubeleague.league.results import Array, Matches
from kubeleague.league.tickets import Ticket
from kubeleague.spec.base import Data
from kubeleague.spec.sections.game import StatisticSpec
from kubeleague.spec.wire.summary import ByPurpose, Statistic, Summaries, Summary, add_to


def summarise(
    ticket: Ticket, matches: Matches, statistics: Sequence[StatisticSpec], has_winner: bool
) -> Summaries:
    holders = np.array(ticket.lineups)[matches.numbers % len(ticket.lineups)]
    results = _results_by_side(matches, has_winner)
    summaries = {}
    for player in ticket.player_refs:
        if not (held := holders == player.name).any():
            continue
        returns, values = matches.returns[held], matches.statistics[held].T
        summaries[player.name] = Summary(
            results={name: int(n) for name, mask in results.items() if (n := mask[held].sum())},
            steps=int(matches.steps @ held.sum(1)),
            total_return=returns.sum(),
            least_return=returns.min(),
            greatest_return=returns.max(),
            statistics={
                spec.name: _statistic(spec, reported)
                for spec, column in zip(statistics, values, strict=True)
                if len(reported := column[np.isfinite(column)])
            },
        )
    return summaries


def _results_by_side(matches: Matches, has_winner: bool) -> dict[str, Array]:
    timed_out = np.broadcast_to(matches.timed_out[:, None], matches.scores.shape)
    if not has_winner:
        return {"end": ~timed_out, "timeout": timed_out}
    on_top = matches.scores == matches.scores.max(1, keepdims=True)
    tied = on_top & (on_top.sum(1, keepdims=True) > 1)
    draws, timeouts = tied & ~timed_out, tied & timed_out
    return {"win": on_top & ~tied, "loss": ~on_top, "draw": draws, "timeout": timeouts}


def _statistic(spec: StatisticSpec, values: Array) -> Statistic:
    statistic = Statistic(total=values.sum(), count=len(values))
    if histogram := spec.histogram:
        edges = np.linspace(histogram.low, histogram.high, histogram.bins + 1)[1:-1].round(12)
        statistic.edges = edges.tolist()
        statistic.bins = np.bincount(edges.searchsorted(values), minlength=histogram.bins).tolist()
    return statistic


class SummaryTotals(Data):
    """Running totals of each player's match results, for training and for evaluation.

    Only the players that the manifest lists are counted, so the totals do not grow with the pool.
    """

    totals: ByPurpose = Field(default_factory=dict)
    last: ByPurpose = Field(default_factory=dict)
    """The summaries of the training between the last two saves, and of the last evaluation."""

    def add(self, summaries: ByPurpose, listed: Collection[str]) -> None:
        for purpose, by_player in summaries.items():
            kept = {player: summary for player, summary in by_player.items() if player in listed}
            add_to(self.totals.setdefault(purpose, {}), kept)
            self.last.setdefault(purpose, {}).update(kept)

    def including(self, training: Summaries, listed: Collection[str]) -> "SummaryTotals":
        """A copy that also counts `training`, the summaries since the last save."""
        copy = SummaryTotals(
            totals={purpose: dict(sums) for purpose, sums in self.totals.items()},
            last={purpose: dict(sums) for purpose, sums in self.last.items()},
        )
        kept = {player: summary for player, summary in training.items() if player in listed}
        for by_purpose in (copy.totals, copy.last):
            add_to(by_purpose.setdefault("training", {}), kept)
        return copy
