from collections.abc import Iterator, Sequence

import numpy as np
from torch import Tensor

from kubeleague.algorithms.imitation.policy import cloned_distribution
from kubeleague.algorithms.interface import ActorContext
from kubeleague.algorithms.recording_collector import RecordingCollector, RecordingController
from kubeleague.data.rollout_recorder import RolloutRecorder
from kubeleague.data.samples import Columns, under
from kubeleague.games.interface import Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.transfer import Download, as_tensors
from kubeleague.networks.weights import Networks
from kubeleague.players.controller import Controller

_RETURN_LAMBDA = 0.9


class TeacherController(RecordingController):
    """Plays the learner's own actions, but records the teacher's, as in DAgger."""

    def __init__(
        self, network: Network, rows: int, seed: int, discount: float, teacher: Sequence[Controller]
    ) -> None:
        super().__init__(network, rows, seed, RolloutRecorder(rows, discount, _RETURN_LAMBDA, 1))
        self.has_state = True
        self._distribution, self._teacher = cloned_distribution(network.architecture), teacher
        self._match_seeds = np.zeros(rows, np.int64)

    def begin(self, rows: Indices, seeds: Indices) -> None:
        self._match_seeds[rows] = seeds
        for controller, places in self._teachers_of(rows):
            if controller.has_state:
                controller.begin(rows[places], seeds[places])

    def finish(self, rows: Indices) -> None:
        for controller, places in self._teachers_of(rows):
            if controller.has_state:
                controller.finish(rows[places])

    def _heads(self, features: Tensor, seats: Tensor) -> TensorTree:
        policy, values = self._network.outputs(features, seats)
        return {"policy": policy, "value": self._network.value.to_returns(values)}

    def _choose(self, rows: Indices, view: View, outputs: TensorTree) -> Tree:
        view = view.copy()  # The game may reuse its arrays while the teacher searches.
        parameters = self._distribution(outputs["policy"], as_tensors(view.masks))
        columns = self._columns(rows, view, {}) | under("action", self._labels(rows, view))
        columns |= {"value": outputs["value"].numpy(), "match": self._match_seeds[rows]}
        self.recorder.decide(rows, columns | {"update": np.zeros_like(rows)})
        distribution = self._network.distribution
        return distribution.to_game(distribution.sample(parameters, self._generator))

    def _end_at(self, rows: Indices, last_view: View) -> None:
        self.recorder.end(rows, Download(self._forward(rows, last_view)).result()["value"].numpy())

    def _labels(self, rows: Indices, view: View) -> Tree:
        labels = self._network.architecture.action.zeros(len(rows))
        for controller, places in self._teachers_of(rows):
            trees = view.observations, view.masks
            seen = View(*({path: part[places] for path, part in tree.items()} for tree in trees))
            for path, actions in controller.act(rows[places], seen).items():
                labels[path][places] = actions
        return labels

    def _teachers_of(self, rows: Indices) -> Iterator[tuple[Controller, Indices]]:
        """Each of the teacher's controllers that plays some of the rows, with their places."""
        for controller in self._teacher:
            is_own = np.isin(rows % self._network.seat_count, controller.seats)
            if is_own.any():
                yield controller, np.flatnonzero(is_own)


class TeacherCollector(RecordingCollector):
    """Sends the teacher's decisions, with the returns of the learner's own play."""

    def __init__(self, networks: Networks, context: ActorContext, discount: float) -> None:
        super().__init__(networks, context)
        self.controllers = [
            TeacherController(network, self._rows, context.seed + number, discount, context.teacher)
            for number, network in enumerate(networks)
        ]

    def take(self, flush: bool) -> dict[int, Columns] | None:
        batch = self._take_decisions(flush)
        for columns in (batch or {}).values():
            columns["return"] = columns.pop("value") + columns.pop("advantage")
            del columns["update"]
        return batch
