from kubeleague.networks.architecture import NetworkArchitecture
from kubeleague.networks.distributions import ActionDistribution


def cloned_distribution(shape: NetworkArchitecture) -> ActionDistribution:
    """Reads a network's outputs as probabilities, even if the network always takes its likeliest
    action in play, as those of DQN and CMA-ES do."""
    return ActionDistribution(
        shape.action, scales=shape.action_scales, is_squashed=shape.is_squashed
    )
