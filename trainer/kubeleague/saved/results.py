"""A store's results as rows, for `kubeleague.open_store`."""

from dataclasses import dataclass
from datetime import UTC, datetime

from kubeleague.league.matchmaking.payoffs import Payoffs
from kubeleague.saved.league import SavedLeague, open_league, read_history
from kubeleague.saved.metrics import metrics_of
from kubeleague.spec.wire.progress import PlayerKind
from kubeleague.store.reader import Address, StoreReader


@dataclass(frozen=True)
class StandingRow:
    """One player's strength. A learning player has the results of its newest snapshot."""

    name: str
    kind: PlayerKind
    steps: int | None
    """The learning player's own steps, now or when the snapshot was taken."""

    rating: float | None
    mean_return: float | None
    """A game with a winner has ratings, and any other has mean returns."""

    low: float | None
    high: float | None
    """The ends of the 95% interval."""

    matches: int
    retired: bool


@dataclass(frozen=True)
class PayoffRow:
    """One player's mean score against another, where a win is 1 and a draw is 0.5."""

    player: str
    opponent: str
    score: float
    matches: int


@dataclass(frozen=True)
class HistoryRow:
    """The value of one metric of one learning player, after `steps` steps of the league."""

    steps: int
    time: datetime
    player: str
    metric: str
    value: float


@dataclass(frozen=True)
class EvaluationRow:
    """One evaluation's result against one opponent, after `steps` steps of the player's own."""

    player: str
    steps: int
    opponent: str | None
    matches: int
    score: float | None
    mean_return: float


class Store:
    """A league's results as they were when `kubeleague.open_store` opened its store.

    Each method returns a list of dataclasses, which `pandas.DataFrame` accepts.
    """

    def __init__(self, reader: StoreReader, saved: SavedLeague) -> None:
        self._reader, self._saved = reader, saved

    def standings(self) -> list[StandingRow]:
        """Every player, the strongest first."""
        state = self._saved.state
        steps = {name: player.steps for name, player in state.frozen.items() if player.origin}
        steps |= {name: player.steps for name, player in state.learning.items()}
        return [
            StandingRow(
                name=row.name,
                kind=row.kind,
                steps=steps.get(row.name),
                rating=row.rating,
                mean_return=row.mean_return,
                low=row.interval[0] if row.interval else None,
                high=row.interval[1] if row.interval else None,
                matches=row.matches,
                retired=row.retired,
            )
            for row in self._saved.standings()
        ]

    def payoffs(self) -> list[PayoffRow]:
        """Both orders of each pair that has met. Frozen players have the results of their rated
        matches, and a learning player has its recent results in training."""
        state = self._saved.state
        if not self._saved.game.has_winner:
            return []
        training = _payoff_rows(state.payoffs)
        learning = [row for row in training if state.learning.keys() & {row.player, row.opponent}]
        return _payoff_rows(state.counts.payoffs()) + learning

    def history(self) -> list[HistoryRow]:
        """The learning players' metrics over time, the oldest first."""
        rows: dict[tuple[int, str, str], HistoryRow] = {}
        for segment in read_history(self._reader, self._saved):
            time = datetime.fromtimestamp(segment.time, UTC)
            for metric, player, steps, value in metrics_of(segment):
                # History is read newest first, so of two segments at one step the newer wins.
                rows.setdefault(
                    (steps, player, metric), HistoryRow(steps, time, player, metric, value)
                )
        return [rows[key] for key in sorted(rows)]

    def evaluations(self) -> list[EvaluationRow]:
        """The oldest first. In a game without a winner, `opponent` and `score` are None."""
        rows = []
        for segment in reversed(list(read_history(self._reader, self._saved))):
            for each in segment.evaluations:
                if each.win_rate is None:
                    rows.append(
                        EvaluationRow(
                            each.player, each.steps, None, each.matches, None, each.mean_return
                        )
                    )
                    continue
                for result in each.opponents:
                    matches = result.wins + result.draws + result.timeouts + result.losses
                    figures = matches, result.score, result.mean_return
                    rows.append(EvaluationRow(each.player, each.steps, result.opponent, *figures))
        return rows


def open_store(store: Address) -> Store:
    """Open a league's store for reading: a folder, a bucket's URL or `league/NAME`.

    The league may still be training. Neither torch nor Ray is imported, and no code is run.
    """
    return Store(*open_league(store))


def _payoff_rows(payoffs: Payoffs) -> list[PayoffRow]:
    pairs = [(first, second) for first, seconds in payoffs.pairs.items() for second in seconds]
    return [
        PayoffRow(*pair, payoffs.win_rate(*pair), payoffs.matches(*pair))
        for pair in sorted([*pairs, *((second, first) for first, second in pairs)])
        if payoffs.matches(*pair)
    ]
