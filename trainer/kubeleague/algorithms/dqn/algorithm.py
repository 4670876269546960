from functools import partial
from typing import TYPE_CHECKING

from kubeleague.algorithms.interface import ActorContext, Collector, LearnerContext, Trainer
from kubeleague.algorithms.transition_algorithm import TransitionAlgorithm
from kubeleague.errors import InputError
from kubeleague.networks.architecture import Architecture
from kubeleague.spec.algorithms.dqn import DqnSpec

if TYPE_CHECKING:
    from kubeleague.networks.distributions import TensorTree
    from kubeleague.networks.network import Network
    from kubeleague.networks.weights import Networks
    from kubeleague.networks.widening import Widening


class Dqn(TransitionAlgorithm):
    """Deep Q-learning, for discrete actions."""

    def networks(self, architecture: Architecture) -> Architecture:
        for action in (network.action for network in architecture.networks):
            if not all(leaf.sizes for leaf in action.leaves.values()):
                problem = f"it needs discrete actions, but the action is {action}"
                raise InputError(f"{self.context.path}.dqn: {problem}; use sac or ppo")
        return architecture.with_networks(deterministic=True, predicts_q_values=True)

    def collector(self, networks: "Networks", context: ActorContext) -> Collector:
        from kubeleague.algorithms.dqn.controller import EpsilonGreedyController
        from kubeleague.algorithms.transition_collector import TransitionCollector

        controller = partial(EpsilonGreedyController, spec=self._spec)
        return TransitionCollector(networks, context, controller)

    def trainer(self, networks: "Networks", context: LearnerContext) -> Trainer:
        from kubeleague.algorithms.dqn.update import DqnUpdate
        from kubeleague.algorithms.transition_trainer import TransitionTrainer

        spec = self._spec
        updates = [DqnUpdate(network, spec, context) for network in networks]
        return TransitionTrainer(networks, context, spec, updates, spec.return_steps)

    def widened_state(
        self, state: "TensorTree", widening: "Widening[Network]", examples: "TensorTree"
    ) -> "TensorTree | None":
        from kubeleague.algorithms.moving_average import widened_average
        from kubeleague.algorithms.optimizer_state import widened_optimizer_state

        return widened_average("target", widened_optimizer_state(state, widening), widening)

    @property
    def _spec(self) -> DqnSpec:
        assert self.context.player.dqn is not None
        return self.context.player.dqn
