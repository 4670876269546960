"""The Nash equilibrium of a pool's payoff table."""

from collections.abc import Sequence

import numpy as np

from kubeleague.league.matchmaking.payoffs import Payoffs
from kubeleague.league.ratings.skill import win_chance
from kubeleague.league.results import Array
from kubeleague.league.state import FrozenPlayer

# The linear program grows with the square of the players, and the weak are not in its solution.
_MAX_PLAYERS = 100
# What the ratings predict for a pair counts as this many of its matches.
_PRIOR_MATCHES = 4
_MIN_SHARE = 1e-6


def maximin(table: Array) -> Array:
    """The mixture of rows whose worst payoff over the columns is the highest."""
    from scipy.optimize import linprog  # Slow to import, and few leagues need it.

    rows, columns = table.shape
    # The last variable is that worst payoff.
    solution = linprog(
        c=[*[0] * rows, -1],
        A_ub=np.c_[-table.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[[*[1] * rows, 0]],
        b_eq=[1],
        bounds=[*[(0, 1)] * rows, (None, None)],
    )
    return np.asarray(solution.x[:rows])


def nash_mixture(
    players: Sequence[FrozenPlayer], rivals: Sequence[FrozenPlayer], payoffs: Payoffs
) -> dict[str, float]:
    """The players' mixture that does best against the rivals' best answer to it."""

    def payoff(player: FrozenPlayer, rival: FrozenPlayer) -> float:
        matches = payoffs.matches(player.name, rival.name)
        observed = matches * payoffs.win_rate(player.name, rival.name)
        predicted = _PRIOR_MATCHES * win_chance(player.skill, rival.skill)
        return (observed + predicted) / (matches + _PRIOR_MATCHES)

    players, rivals = _strongest(players), _strongest(rivals)
    shares = maximin(np.array([[payoff(player, rival) for rival in rivals] for player in players]))
    by_name = zip((player.name for player in players), shares.tolist(), strict=True)
    return {name: share for name, share in by_name if share > _MIN_SHARE}


def _strongest(players: Sequence[FrozenPlayer]) -> list[FrozenPlayer]:
    return sorted(players, key=lambda player: -player.skill.mu)[:_MAX_PLAYERS]


def nash_by_sides(
    players: Sequence[FrozenPlayer], rivals: Sequence[FrozenPlayer], payoffs: Payoffs
) -> dict[str, float]:
    """A mixture for each group of players that are tied to the same sides."""
    shares: dict[str, float] = {}
    for sides in dict.fromkeys(player.sides for player in players):
        group = [player for player in players if player.sides == sides]
        met = [rival for rival in rivals if group[0].ref.can_meet(rival.ref)]
        shares |= nash_mixture(group, met or group, payoffs)
    return shares
