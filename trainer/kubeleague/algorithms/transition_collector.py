from abc import abstractmethod
from collections.abc import Callable

import numpy as np
import torch

from kubeleague.algorithms.interface import ActorContext
from kubeleague.algorithms.recording_collector import RecordingCollector, RecordingController
from kubeleague.data.samples import Samples
from kubeleague.data.transitions import TransitionRecorder
from kubeleague.games.interface import Array, Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks


class TransitionController(RecordingController):
    """The base of controllers that explore, and record their decisions as transitions."""

    def __init__(self, network: Network, rows: int, seed: int, discount: float) -> None:
        super().__init__(network, rows, seed, TransitionRecorder(rows, discount))
        self._has_met_illegal_choices = False

    @abstractmethod
    def _explore(self, rows: Indices, view: View, outputs: TensorTree) -> tuple[TensorTree, Array]:
        """Raw actions, and whether each was chosen at random in place of the policy's own."""

    def _choose(self, rows: Indices, view: View, outputs: TensorTree) -> Tree:
        raw, is_random = self._explore(rows, view, outputs)
        self._has_met_illegal_choices |= not all(mask.all() for mask in view.masks.values())
        flags = {"is_random": is_random, "is_decision": np.ones(len(rows), bool)}
        self.recorder.decide(rows, self._columns(rows, view, raw) | flags)
        return self._network.distribution.to_game(raw)

    def _end_at(self, rows: Indices, last_view: View) -> None:
        # A game gives valid masks only for a seat that is about to act. So in a game with masks,
        # no choice counts as legal here, and the value alone bootstraps.
        masks = {path: m != self._has_met_illegal_choices for path, m in self._all_legal.items()}
        leaves = self._network.architecture.action.leaves.items()
        no_actions = {path: torch.zeros(len(rows), leaf.elements) for path, leaf in leaves}
        columns = self._columns(rows, View(last_view.observations, masks), no_actions)
        never = np.zeros(len(rows), bool)
        self.recorder.decide(rows, columns | {"is_random": never, "is_decision": never})
        self.recorder.end(rows)


class TransitionCollector(RecordingCollector):
    """The collector of an off-policy algorithm, which sends to a `TransitionTrainer`."""

    def __init__(
        self,
        networks: Networks,
        context: ActorContext,
        make_controller: Callable[[Network, int, int], TransitionController],
    ) -> None:
        """`make_controller` gets a network, the number of rows and a seed."""
        super().__init__(networks, context)
        self._actor = context.name
        self.controllers = [
            make_controller(network, self._rows, context.seed + number)
            for number, network in enumerate(networks)
        ]

    def take(self, flush: bool) -> tuple[str, Samples] | None:
        """The actor's name lets the buffer link a transition to one of an earlier batch."""
        transitions = self._take_decisions(flush)
        return (self._actor, transitions) if transitions else None
