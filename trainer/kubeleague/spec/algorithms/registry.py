"""The settings class of every algorithm, by the key of its section in a player."""

from kubeleague.spec.algorithms.alphazero import AlphaZeroSpec
from kubeleague.spec.algorithms.base import COMMON_METRICS, AlgorithmSettings
from kubeleague.spec.algorithms.cmaes import CmaesSpec
from kubeleague.spec.algorithms.dqn import DqnSpec
from kubeleague.spec.algorithms.imitation import ImitationSpec
from kubeleague.spec.algorithms.plugin import PluginSpec
from kubeleague.spec.algorithms.ppo import PpoSpec
from kubeleague.spec.algorithms.sac import SacSpec

ALGORITHMS: dict[str, type[AlgorithmSettings]] = {
    settings.section: settings
    for settings in (PpoSpec, CmaesSpec, AlphaZeroSpec, DqnSpec, SacSpec, PluginSpec)
}
"""A player has one of these at most."""

SECTIONS = ALGORITHMS | {ImitationSpec.section: ImitationSpec}
"""Those, and `imitation`, which may stand alone or come before one of them."""

LEARNER_METRICS = COMMON_METRICS | {
    name: text for spec in SECTIONS.values() for name, text in spec.traits.metrics.items()
}
"""The description of every metric that a built-in algorithm reports."""
