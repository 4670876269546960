from torch import Tensor

from kubeleague.networks.distributions import ActionDistribution, TensorTree
from kubeleague.networks.network import Network


class ClonedPolicy:
    """Reads a network's outputs as probabilities, even if the network always takes its likeliest
    action in play, as those of DQN and CMA-ES do."""

    def __init__(self, network: Network) -> None:
        self._network, shape = network, network.architecture
        self._distribution = ActionDistribution(
            shape.action, scales=shape.action_scales, is_squashed=shape.is_squashed
        ).to(network.policy.weight.device)

    def heads(
        self, features: Tensor, masks: TensorTree, seats: Tensor
    ) -> tuple[TensorTree, Tensor]:
        """As `Network.heads`."""
        outputs, values = self._network.outputs(features, seats)
        return self._distribution(outputs, masks), values
