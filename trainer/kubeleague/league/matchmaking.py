"""Draws a learning player's next opponent."""

from collections.abc import Callable, Sequence

import numpy as np

from kubeleague.league.payoffs import Payoffs
from kubeleague.league.results import Array
from kubeleague.spec.players import OpponentsSpec, Weighting

_SELF_PLAY_SHARE_OF_MAIN = 0.5

_WEIGHTINGS: dict[Weighting, Callable[[Array], Array]] = {
    "squared": lambda x: (1 - x) ** 2,
    "variance": lambda x: x * (1 - x),
    "capped": lambda x: np.minimum(0.5, 1 - x),
    "linear": lambda x: 1 - x,
}


def draw_opponent(
    player: str,
    spec: OpponentsSpec,
    pool: Sequence[str],
    payoffs: Payoffs,
    random: np.random.Generator,
) -> str:
    """A name from the pool, or the player's own for self-play."""
    strategy = spec.strategy or ("self" if random.random() < _SELF_PLAY_SHARE_OF_MAIN else "pfsp")
    if strategy == "self":
        return player
    if strategy == "uniform":
        return pool[int(random.integers(len(pool)))]
    win_rates = np.array([payoffs.win_rate(player, opponent) for opponent in pool]).clip(0, 1)
    weights = _WEIGHTINGS[spec.weighting](win_rates)
    return pool[random.choice(len(pool), p=weights / weights.sum() if weights.any() else None)]
