"""A Kubernetes-native trainer for self-play leagues.

The names in `__all__` are public. Every submodule is private and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from kubeleague.errors import InputError, KubeLeagueError

if TYPE_CHECKING:
    from kubeleague.evaluation.loading import load
    from kubeleague.games.interface import Events, Game, Kind, Seat, View
    from kubeleague.league.tournament.results import TournamentResult
    from kubeleague.policies.policy import Policy
    from kubeleague.runtime.local.league import Result
    from kubeleague.runtime.local.running import run
    from kubeleague.spec.league import League
    from kubeleague.spec.sweep import Sweep
    from kubeleague.spec.sweep_results import SweepResult
    from kubeleague.spec.tournament import Tournament

__all__ = [
    "Events",
    "Game",
    "InputError",
    "Kind",
    "KubeLeagueError",
    "League",
    "Policy",
    "Result",
    "Seat",
    "Sweep",
    "SweepResult",
    "Tournament",
    "TournamentResult",
    "View",
    "load",
    "run",
]

# Imported on first use: the operator has no torch, and `kubeleague --help` should not wait for it.
_MODULE_OF = {
    **dict.fromkeys(["Events", "Game", "Kind", "Seat", "View"], "games.interface"),
    "League": "spec.league",
    "Policy": "policies.policy",
    "Result": "runtime.local.league",
    "Sweep": "spec.sweep",
    "SweepResult": "spec.sweep_results",
    "Tournament": "spec.tournament",
    "TournamentResult": "league.tournament.results",
    "load": "evaluation.loading",
    "run": "runtime.local.running",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'kubeleague' has no attribute {name!r}")
    return getattr(import_module(f"kubeleague.{_MODULE_OF[name]}"), name)
