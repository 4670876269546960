"""Draws a learning player's next opponent."""

from collections.abc import Callable, Sequence

import numpy as np

from kubeleague.league.payoffs import Payoffs
from kubeleague.league.results import Array
from kubeleague.league.tickets import Contender
from kubeleague.spec.players import OpponentsSpec, Weighting

_SELF_PLAY_SHARE_OF_MAIN = 0.5

_WEIGHTINGS: dict[Weighting, Callable[[Array], Array]] = {
    "squared": lambda x: (1 - x) ** 2,
    "variance": lambda x: x * (1 - x),
    "capped": lambda x: np.minimum(0.5, 1 - x),
    "linear": lambda x: 1 - x,
}


def plays_itself(spec: OpponentsSpec, has_winner: bool, random: np.random.Generator) -> bool:
    if spec.strategy is None:
        return not has_winner or random.random() < _SELF_PLAY_SHARE_OF_MAIN
    return spec.strategy == "self"


def draw_opponent(
    player: str,
    spec: OpponentsSpec,
    payoffs: Payoffs,
    random: np.random.Generator,
    candidates: Sequence[Contender],
) -> Contender:
    if spec.strategy == "uniform":
        return candidates[int(random.integers(len(candidates)))]
    win_rates = np.array([payoffs.win_rate(player, other.name) for other in candidates]).clip(0, 1)
    weights = _WEIGHTINGS[spec.weighting](win_rates)
    chances = weights / weights.sum() if weights.any() else None
    return candidates[random.choice(len(candidates), p=chances)]
