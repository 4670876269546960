import math

import numpy as np
import torch
from torch import Tensor

from kubeleague.algorithms.cmaes.generation import Assignment, Scores
from kubeleague.algorithms.cmaes.genome import ActingPart, by_network
from kubeleague.algorithms.interface import ActorContext, Collector
from kubeleague.games.interface import Indices, Tree, View
from kubeleague.league.results import Matches
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.transfer import as_tensors
from kubeleague.networks.weights import Networks
from kubeleague.players.controller import Controller

# Each row of a forward pass gets a copy of its candidate's weights, so this bounds the memory.
_MAX_GENES_IN_A_PASS = 2**24
# The time between two calls to the trainer, while no assignment ends.
_IDLE_SECONDS, _BUSY_SECONDS = 0.01, 0.5


class CandidateController(Controller):
    """Plays many CMA-ES candidates (sets of weights for one network) in one forward pass."""

    has_state = True

    def __init__(self, network: Network, genomes: Tensor, rows: int, matches_each: int) -> None:
        self._matches_each = matches_each
        self.seats, self._network = network.architecture.seats, network
        self._module, self._genomes = ActingPart(network), genomes
        self._shapes = {name: weights.shape for name, weights in self._module.named_parameters()}
        self._candidate_of = np.zeros(rows, np.int64)

    def set_match_numbers(self, rows: Indices, numbers: Indices) -> None:
        self._candidate_of[rows] = numbers // self._matches_each

    @torch.no_grad()
    def act(self, rows: Indices, view: View) -> Tree:
        candidates = torch.from_numpy(self._candidate_of[rows])
        observations = as_tensors(view.observations)
        seats = torch.from_numpy(rows % self._network.seat_count)
        size = max(1, _MAX_GENES_IN_A_PASS // self._genomes.shape[1])
        outputs = []
        for start in range(0, len(rows), size):
            part = slice(start, start + size)
            weights = self._weights(candidates[part])
            inputs = {path: values[part, None] for path, values in observations.items()}
            outputs.append(torch.vmap(self._outputs)(weights, inputs, seats[part, None]))
        distribution = self._network.distribution
        parameters = distribution(torch.cat(outputs)[:, 0], as_tensors(view.masks))
        return distribution.to_game(distribution.mode(parameters))

    def _weights(self, candidates: Tensor) -> TensorTree:
        sizes = [shape.numel() for shape in self._shapes.values()]
        shaped = zip(self._shapes.items(), self._genomes[candidates].split(sizes, 1), strict=True)
        return {name: values.reshape(-1, *shape) for (name, shape), values in shaped}

    def _outputs(self, weights: TensorTree, observations: TensorTree, seats: Tensor) -> Tensor:
        outputs: Tensor = torch.func.functional_call(self._module, weights, (observations, seats))
        return outputs


class _Returns:
    """Sums each candidate's returns over the matches of one assignment."""

    def __init__(self, assignment: Assignment) -> None:
        self.key, self._ticket = assignment.key, assignment.ticket
        self.totals = np.zeros(len(assignment.genomes))
        self.matches_left = assignment.ticket.count
        self.matches_each = assignment.ticket.count // len(assignment.genomes)

    def add(self, matches: Matches) -> None:
        (player,), lineups = self._ticket.trainees, np.array(self._ticket.lineups)
        own_sides = lineups[matches.numbers % len(lineups)] == player
        returns = matches.returns.mean(1, where=own_sides)
        np.add.at(self.totals, matches.numbers // self.matches_each, returns)
        self.matches_left -= len(matches)


class CmaesCollector(Collector):
    """Plays the CMA-ES candidates that the trainer assigns to this actor, and sums their returns.

    Its `networks` hold the distribution's mean, which other players meet as an opponent.
    """

    def __init__(self, networks: Networks, context: ActorContext) -> None:
        self.networks, self._context = networks, context
        self._rows = context.slots * len(networks.architecture.seat_names)
        self._sent_at = -math.inf
        self._playing: dict[int, _Returns] = {}
        """The assignments that this actor is playing, keyed by ticket id."""

    def take(self, flush: bool) -> Scores | None:
        context = self._context
        ended = [ticket for ticket in self._playing if not context.runner.holds(ticket)]
        pause = 0 if ended or flush else _BUSY_SECONDS if self._playing else _IDLE_SECONDS
        if context.clock() - self._sent_at < pause:
            return None
        self._sent_at = context.clock()
        # A cancelled ticket has matches left. It is not reported, so the trainer assigns it again.
        results = map(self._playing.pop, ended)
        totals = {returns.key: returns.totals for returns in results if not returns.matches_left}
        return Scores(context.name, totals, [returns.key for returns in self._playing.values()])

    def receive(self, reply: list[Assignment], update: int) -> None:
        for assignment in reply:
            returns = _Returns(assignment)
            shares = zip(self.networks, by_network(self.networks, assignment.genomes), strict=True)
            controllers = [
                CandidateController(network, genomes, self._rows, returns.matches_each)
                for network, genomes in shares
            ]
            ticket = self._context.runner.submit(assignment.ticket, controllers, returns.add)
            if ticket is not None:
                self._playing[ticket] = returns
