"""An actor's copy of a CMA-ES player: its mean, and the candidates that it has been lent."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from kubeleague.algorithms.cmaes.genome import ActingPart, by_network
from kubeleague.games.interface import Array, Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks
from kubeleague.players.controller import Controller
from kubeleague.players.network_controller import as_tensors

# Each row gets a copy of its candidate's weights.
_MOST_GENES_IN_A_PASS = 2**24


class CandidateController(Controller):
    """Plays many candidates in one forward pass."""

    has_state = True

    def __init__(self, network: Network, genomes: Tensor, rows: int) -> None:
        self.seats, self._network = network.architecture.seats, network
        self._module, self._genomes = ActingPart(network), genomes
        self._shapes = {name: weights.shape for name, weights in self._module.named_parameters()}
        self.candidate_of = np.zeros(rows, np.int64)

    @torch.no_grad()
    def act(self, rows: Indices, view: View) -> Tree:
        candidates, seen = torch.from_numpy(self.candidate_of[rows]), as_tensors(view.observations)
        seats = torch.from_numpy(rows % self._network.seat_count)
        size = max(1, _MOST_GENES_IN_A_PASS // self._genomes.shape[1])
        parts = (slice(start, start + size) for start in range(0, len(rows), size))
        outputs = [
            torch.vmap(self._outputs)(
                self._weights(candidates[part]),
                {p: v[part, None] for p, v in seen.items()},
                seats[part, None],
            )
            for part in parts
        ]
        distribution = self._network.distribution
        parameters = distribution(torch.cat(outputs)[:, 0], as_tensors(view.masks))
        return distribution.to_game(distribution.mode(parameters))

    def _weights(self, candidates: Tensor) -> TensorTree:
        columns = self._genomes[candidates].split(
            [shape.numel() for shape in self._shapes.values()], 1
        )
        shaped = zip(self._shapes.items(), columns, strict=True)
        return {name: values.reshape(-1, *shape) for (name, shape), values in shaped}

    def _outputs(self, weights: TensorTree, observations: TensorTree, seats: Tensor) -> Tensor:
        outputs: Tensor = torch.func.functional_call(self._module, weights, (observations, seats))
        return outputs


@dataclass
class _Loan:
    genomes: Array
    totals: Array
    matches_left: int


class CmaesCollector:
    """Its loans go by the ids of their tickets."""

    def __init__(self, networks: Networks, slots: int) -> None:
        self.networks = networks
        self._rows = slots * len(networks.architecture.seat_names)
        self._loans: dict[int, _Loan] = {}

    def borrow(self, ticket: int, genomes: Array, matches: int) -> None:
        self._loans[ticket] = _Loan(genomes, np.zeros(len(genomes)), matches)

    def controllers(self, ticket: int) -> list[CandidateController]:
        shares = zip(
            self.networks, by_network(self.networks, self._loans[ticket].genomes), strict=True
        )
        return [CandidateController(network, genomes, self._rows) for network, genomes in shares]

    def credit(self, ticket: int, candidates: Indices, returns: Array) -> None:
        np.add.at(self._loans[ticket].totals, candidates, returns)
        self._loans[ticket].matches_left -= len(candidates)

    def give_back(self, ticket: int) -> Array | None:
        """Each candidate's total return, unless the ticket was broken off."""
        loan = self._loans.pop(ticket)
        return None if loan.matches_left else loan.totals
