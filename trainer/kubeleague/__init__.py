"""A Kubernetes-native trainer for self-play leagues.

The names in `__all__` are public. Every submodule is private and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from kubeleague.errors import InputError, KubeLeagueError

if TYPE_CHECKING:
    from kubeleague.algorithms.interface import Algorithm
    from kubeleague.algorithms.rollout_collector import RolloutCollector
    from kubeleague.algorithms.rollout_trainer import RolloutTrainer
    from kubeleague.evaluation.gymnasium_env import gymnasium_env
    from kubeleague.evaluation.loading import load
    from kubeleague.evaluation.versus import versus
    from kubeleague.games.interface import Events, Game, Kind, Seat, View
    from kubeleague.games.registry import make_game
    from kubeleague.league.tournament.results import TournamentResult
    from kubeleague.players.policy import Policy
    from kubeleague.runtime.local.league import Result
    from kubeleague.runtime.local.run import run
    from kubeleague.saved.results import Store, open_store
    from kubeleague.spec.resources.league import League
    from kubeleague.spec.resources.sweep import Sweep
    from kubeleague.spec.resources.sweep_results import SweepResult
    from kubeleague.spec.resources.tournament import Tournament

__all__ = [
    "Algorithm",
    "Events",
    "Game",
    "InputError",
    "Kind",
    "KubeLeagueError",
    "League",
    "Policy",
    "Result",
    "RolloutCollector",
    "RolloutTrainer",
    "Seat",
    "Store",
    "Sweep",
    "SweepResult",
    "Tournament",
    "TournamentResult",
    "View",
    "gymnasium_env",
    "load",
    "make_game",
    "open_store",
    "run",
    "versus",
]

# Imported on first use: the operator has no torch, and `kubeleague --help` should not wait for it.
_MODULE_OF = {
    **dict.fromkeys(["Events", "Game", "Kind", "Seat", "View"], "games.interface"),
    "Algorithm": "algorithms.interface",
    "RolloutCollector": "algorithms.rollout_collector",
    "RolloutTrainer": "algorithms.rollout_trainer",
    "League": "spec.resources.league",
    "Policy": "players.policy",
    "Result": "runtime.local.league",
    "Sweep": "spec.resources.sweep",
    "SweepResult": "spec.resources.sweep_results",
    "Tournament": "spec.resources.tournament",
    "TournamentResult": "league.tournament.results",
    "load": "evaluation.loading",
    "run": "runtime.local.run",
    "gymnasium_env": "evaluation.gymnasium_env",
    "make_game": "games.registry",
    "versus": "evaluation.versus",
    **dict.fromkeys(["Store", "open_store"], "saved.results"),
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'kubeleague' has no attribute {name!r}")
    return getattr(import_module(f"kubeleague.{_MODULE_OF[name]}"), name)
