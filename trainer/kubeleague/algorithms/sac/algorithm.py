from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from kubeleague.algorithms.interface import ActorContext, Collector, LearnerContext, Trainer
from kubeleague.algorithms.transition_algorithm import TransitionAlgorithm
from kubeleague.errors import InputError
from kubeleague.networks.action_scale import real_bounds
from kubeleague.networks.architecture import Architecture
from kubeleague.spec.algorithms.sac import SacSpec

if TYPE_CHECKING:
    from kubeleague.networks.distributions import TensorTree
    from kubeleague.networks.network import Network
    from kubeleague.networks.weights import Networks
    from kubeleague.networks.widening import Widening


class Sac(TransitionAlgorithm):
    """Soft actor-critic, for continuous actions with bounds."""

    def networks(self, architecture: Architecture) -> Architecture:
        path = f"{self.context.path}.sac"
        for action in (network.action for network in architecture.networks):
            if any(leaf.sizes for leaf in action.leaves.values()):
                problem = f"it needs continuous actions, but the action is {action}"
                raise InputError(f"{path}: {problem}; use dqn or ppo")
            if not all(np.isfinite(real_bounds(leaf)).all() for leaf in action.leaves.values()):
                problem = f"the action {action} needs a lower and an upper bound"
                raise InputError(f"{path}: {problem}; give its Box bounds, or use ppo")
        return architecture.with_networks(deterministic=True, is_squashed=True)

    def collector(self, networks: "Networks", context: ActorContext) -> Collector:
        from kubeleague.algorithms.sac.policy import SacController
        from kubeleague.algorithms.transition_collector import TransitionCollector

        controller = partial(SacController, discount=self._spec.discount)
        return TransitionCollector(networks, context, controller)

    def trainer(self, networks: "Networks", context: LearnerContext) -> Trainer:
        from kubeleague.algorithms.sac.update import SacUpdate
        from kubeleague.algorithms.transition_trainer import TransitionTrainer

        updates = [SacUpdate(network, self._spec, context) for network in networks]
        return TransitionTrainer(networks, context, self._spec, updates)

    def widened_state(
        self, state: "TensorTree", widening: "Widening[Network]", examples: "TensorTree"
    ) -> "TensorTree | None":
        from kubeleague.algorithms.sac.widening import widened_state

        return widened_state(state, widening, examples, self.context.trust)

    @property
    def _spec(self) -> SacSpec:
        assert self.context.player.sac is not None
        return self.context.player.sac
