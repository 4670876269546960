"""A genome is the weights of a player's networks as one vector. Each weight is a gene."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from kubeleague.games.interface import Array
from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import Architecture
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks


class ActingPart(nn.Module):
    """The layers of a network that CMA-ES evolves: the body and the policy, without the value head
    and the deviation of continuous actions."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.body, self.policy, self.seat_policy = network.body, network.policy, network.seat_policy

    def forward(self, observations: TensorTree, seats: Tensor) -> Tensor:
        features = self.body(observations)
        outputs: Tensor = self.policy(features)
        return outputs + self.seat_policy(features, seats) if self.seat_policy else outputs


def genome_of(networks: Networks) -> Array:
    return np.asarray(nn.utils.parameters_to_vector(_genes(networks)).detach().numpy())


def count_genes(architecture: Architecture, trust: Trust) -> int:
    """Counts the weights without building the dense layers, since those may not fit in memory."""
    genes = 0
    for planned in architecture.networks:
        without_dense = planned.model_copy(update={"hidden": []})
        network = Network(without_dense, len(architecture.seat_names), trust)
        heads = 1 + planned.seat_input * len(planned.seats)
        widths = [network.body.width, *planned.hidden, heads * network.policy.out_features]
        genes += sum(parameter.numel() for parameter in network.body.parameters())
        genes += sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))
    return genes


def set_genome(networks: Networks, genome: Array) -> None:
    nn.utils.vector_to_parameters(torch.tensor(genome, dtype=torch.float32), _genes(networks))


def by_network(networks: Networks, genomes: Array) -> list[torch.Tensor]:
    """Splits genomes of shape [candidates, genes] into each network's columns."""
    sizes = [sum(p.numel() for p in ActingPart(network).parameters()) for network in networks]
    return list(torch.tensor(genomes, dtype=torch.float32).split(sizes, 1))


def _genes(networks: Networks) -> list[nn.Parameter]:
    return [parameter for network in networks for parameter in ActingPart(network).parameters()]
