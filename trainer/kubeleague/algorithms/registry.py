"""Finds a player's algorithm by the section that the manifest gives it."""

from kubeleague.algorithms.alphazero.algorithm import AlphaZero
from kubeleague.algorithms.cmaes.algorithm import Cmaes
from kubeleague.algorithms.dqn.algorithm import Dqn
from kubeleague.algorithms.imitation.algorithm import Imitation
from kubeleague.algorithms.interface import PlayerContext, RegisteredAlgorithm
from kubeleague.algorithms.plugin import Plugin
from kubeleague.algorithms.ppo.algorithm import Ppo
from kubeleague.algorithms.sac.algorithm import Sac

_BY_SECTION: dict[str, type[RegisteredAlgorithm]] = {
    "ppo": Ppo,
    "cmaes": Cmaes,
    "alphazero": AlphaZero,
    "dqn": Dqn,
    "sac": Sac,
    "algorithm": Plugin,
    "imitation": Imitation,
}


def algorithm_for(context: PlayerContext) -> RegisteredAlgorithm:
    section = "imitation" if context.is_cloning else context.player.algorithm_settings.section
    return _BY_SECTION[section](context)
