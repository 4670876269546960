import numpy as np
import torch
from torch import Tensor

from kubeleague.algorithms.transition_collector import TransitionController
from kubeleague.games.interface import Array, Indices, View
from kubeleague.games.random_actions import random_actions
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.transfer import as_tensors
from kubeleague.spec.algorithms.dqn import DqnSpec

# With a wide range, some matches find new positions while others get far. So no schedule is needed,
# which would have to suit the length of the run.
_LEAST_EPSILON, _MOST_EPSILON = 0.01, 0.5


class EpsilonGreedyController(TransitionController):
    """Takes the legal action with the highest Q-value, or with chance epsilon a random one."""

    def __init__(self, network: Network, rows: int, seed: int, spec: DqnSpec) -> None:
        super().__init__(network, rows, seed, spec.discount)
        self.has_state = spec.epsilon is None
        self._epsilons = np.full(rows, spec.epsilon or 0.0)
        self._random = np.random.default_rng(seed)

    def begin(self, rows: Indices, seeds: Indices) -> None:
        exponents = self._random.random(len(rows))
        self._epsilons[rows] = _LEAST_EPSILON * (_MOST_EPSILON / _LEAST_EPSILON) ** exponents

    def _heads(self, features: Tensor, seats: Tensor) -> TensorTree:
        value, policy = self._network.value.linear, self._network.policy
        has_learnt = value.weight.any() | value.bias.any() | policy.weight.any()
        return super()._heads(features, seats) | {"has_learnt": has_learnt}

    def _explore(self, rows: Indices, view: View, outputs: TensorTree) -> tuple[TensorTree, Array]:
        network, count = self._network, len(rows)
        parameters = network.distribution(outputs["policy"], as_tensors(view.masks))
        best = network.distribution.mode(parameters)
        # Until the network has learnt something, all its actions tie and the first would win.
        is_blank = not outputs["has_learnt"]
        explores = is_blank | (self._random.random(count) < self._epsilons[rows])
        if not explores.any():
            return best, explores
        drawn = random_actions(network.architecture.action, view.masks, count, self._random)
        raw, where = network.distribution.from_game(drawn), torch.from_numpy(explores)[:, None]
        chosen = {path: raw[path].where(where, best[path]) for path in best}
        differs = torch.cat([chosen[path] != best[path] for path in best], 1).any(1)
        return chosen, differs.numpy() & (not is_blank)
