"""The settings class of every algorithm, by the key of its section in a player."""

from kubeleague.spec.algorithms.alphazero import AlphaZeroSpec
from kubeleague.spec.algorithms.base import COMMON_METRICS, AlgorithmSettings
from kubeleague.spec.algorithms.cmaes import CmaesSpec
from kubeleague.spec.algorithms.plugin import PluginSpec
from kubeleague.spec.algorithms.ppo import PpoSpec

ALGORITHMS: dict[str, type[AlgorithmSettings]] = {
    settings.section: settings for settings in (PpoSpec, CmaesSpec, AlphaZeroSpec, PluginSpec)
}

LEARNER_METRICS = COMMON_METRICS | {
    name: text for spec in ALGORITHMS.values() for name, text in spec.traits.metrics.items()
}
"""The description of every metric that a built-in algorithm reports."""
