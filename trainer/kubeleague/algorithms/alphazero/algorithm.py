from itertools import chain
from typing import TYPE_CHECKING

from kubeleague.algorithms.interface import (
    ActorContext,
    Collector,
    LearnerContext,
    RegisteredAlgorithm,
    Trainer,
)
from kubeleague.errors import InputError
from kubeleague.games.searchability import cannot_search
from kubeleague.networks.architecture import Architecture, with_resnet_for_boards
from kubeleague.spec.algorithms.alphazero import AlphaZeroSpec

if TYPE_CHECKING:
    from kubeleague.networks.distributions import TensorTree
    from kubeleague.networks.network import Network
    from kubeleague.networks.weights import Networks
    from kubeleague.networks.widening import Widening

_SLOTS = 512
# The head for all seats has an output for each pair of seats.
_MAX_SEATS_WITH_VALUES = 8


class AlphaZero(RegisteredAlgorithm):
    """Gumbel AlphaZero, for turn-based games that hide nothing."""

    def networks(self, architecture: Architecture) -> Architecture:
        if reason := self.context.why_not_searchable:
            raise InputError(f"{self.context.path}.alphazero: {cannot_search(reason)}")
        networks, seats = [], len(architecture.seat_names)
        for network in map(with_resnet_for_boards, architecture.networks):
            values_all_seats = 1 < len(network.seats) == seats <= _MAX_SEATS_WITH_VALUES
            changes = {"learns_from_search": True, "values_all_seats": values_all_seats}
            networks.append(network.model_copy(update=changes))
        simulations = self._spec.simulations
        return architecture.model_copy(update={"networks": networks, "simulations": simulations})

    def slots(self) -> int:
        return _SLOTS

    def collector(self, networks: "Networks", context: ActorContext) -> Collector:
        from kubeleague.algorithms.alphazero.collector import AlphaZeroCollector

        return AlphaZeroCollector(networks, context, self._spec)

    def trainer(self, networks: "Networks", context: LearnerContext) -> Trainer:
        from kubeleague.algorithms.alphazero.trainer import AlphaZeroTrainer

        return AlphaZeroTrainer(networks, context, self._spec)

    def widened_state(
        self, state: "TensorTree", widening: "Widening[Network]", examples: "TensorTree"
    ) -> "TensorTree | None":
        from kubeleague.algorithms.alphazero.update import parameter_groups
        from kubeleague.algorithms.optimizer_state import widened_optimizer_state

        return widened_optimizer_state(
            state, widening, lambda network: chain(*parameter_groups(network).values())
        )

    @property
    def _spec(self) -> AlphaZeroSpec:
        assert self.context.player.alphazero is not None
        return self.context.player.alphazero
