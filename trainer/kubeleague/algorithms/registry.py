"""Finds a player's algorithm by the section that the manifest gives it."""

from kubeleague.algorithms.alphazero.algorithm import AlphaZero
from kubeleague.algorithms.cmaes.algorithm import Cmaes
from kubeleague.algorithms.interface import PlayerContext, RegisteredAlgorithm
from kubeleague.algorithms.plugin import Plugin
from kubeleague.algorithms.ppo.algorithm import Ppo

_BY_SECTION: dict[str, type[RegisteredAlgorithm]] = {
    "ppo": Ppo,
    "cmaes": Cmaes,
    "alphazero": AlphaZero,
    "algorithm": Plugin,
}


def algorithm_for(context: PlayerContext) -> RegisteredAlgorithm:
    return _BY_SECTION[context.player.algorithm_settings.section](context)
