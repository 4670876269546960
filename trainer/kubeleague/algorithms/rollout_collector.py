from functools import partial

import numpy as np
import torch
from torch import Tensor

from kubeleague.algorithms.interface import ActorContext
from kubeleague.algorithms.recording_collector import RecordingCollector, RecordingController
from kubeleague.data.critic_inputs import read_critic_inputs
from kubeleague.data.rollout_recorder import RolloutRecorder
from kubeleague.data.samples import MEMORY, Columns, subtree, under
from kubeleague.games.interface import Game, Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.precision import Precision
from kubeleague.networks.transfer import Download, as_tensors
from kubeleague.networks.weights import Networks
from kubeleague.players.controller import PendingActions


class RolloutController(RecordingController):
    """Plays by sampling from one network's policy, and records each decision with its value."""

    def __init__(
        self,
        network: Network,
        rows: int,
        seed: int,
        recorder: RolloutRecorder,
        precision: Precision,
        game: Game | None,
    ) -> None:
        super().__init__(network, rows, seed, recorder)
        self.precision, self._game = precision, game

    def start(self, rows: Indices, view: View) -> PendingActions:
        view, critic_inputs = self._with_critic_inputs(rows, view)
        outputs = self._forward_with_critic(rows, view, critic_inputs)
        outputs |= under("critic", as_tensors(critic_inputs))  # They are recorded with the action.
        return partial(self._finish, rows, view, Download(outputs))

    def _heads(self, features: Tensor, seats: Tensor) -> TensorTree:
        policy, values = self._network.outputs(features, seats)
        return {"policy": policy, "value": self._network.value.to_returns(values)}

    def _choose(self, rows: Indices, view: View, outputs: TensorTree) -> Tree:
        distribution = self._network.distribution
        parameters = distribution(outputs["policy"], as_tensors(view.masks))
        raw = distribution.sample(parameters, self._generator)
        memory: Tree = {MEMORY: self._memory[rows], "row": rows} if self.has_state else {}
        self.recorder.decide(
            rows,
            {
                **self._columns(rows, view, raw),
                **under("critic", {p: t.numpy() for p, t in subtree("critic", outputs).items()}),
                "log_prob": distribution.log_prob(parameters, raw).numpy(),
                "value": outputs["value"].numpy(),
                "update": np.full(len(rows), self.update, np.int32),
                **memory,
            },
        )
        return distribution.to_game(raw)

    def _end_at(self, rows: Indices, last_view: View) -> None:
        outputs = self._forward_with_critic(rows, *self._with_critic_inputs(rows, last_view))
        self.recorder.end(rows, Download(outputs).result()["value"].numpy())

    def _with_critic_inputs(self, rows: Indices, view: View) -> tuple[View, Tree]:
        """The view, and what a critic sees beyond it."""
        architecture = self._network.architecture
        if architecture.critic is None or architecture.critic.input == "own":
            return view, {}
        assert self._game is not None
        view = view.copy()  # The game may reuse its arrays.
        return view, read_critic_inputs(self._game, architecture, rows)

    @torch.inference_mode()
    def _forward_with_critic(self, rows: Indices, view: View, critic_inputs: Tree) -> TensorTree:
        network, outputs = self._network, self._forward(rows, view)
        if network.critic:
            own, more = (as_tensors(t, self._device) for t in (view.observations, critic_inputs))
            values = network.critic_values(own, more, self._seats(rows), self.precision)
            outputs["value"] = network.value.to_returns(values)
        return outputs


class RolloutCollector(RecordingCollector):
    """The collector of an on-policy algorithm. It samples actions from the policy, and sends the
    decisions with their advantages (GAE) to a `RolloutTrainer`."""

    def __init__(
        self,
        networks: Networks,
        context: ActorContext,
        discount: float = 0.99,
        gae_lambda: float = 0.95,
        sequence_length: int = 16,
        precision: Precision = "float32",
    ) -> None:
        super().__init__(networks, context)
        self.controllers = [
            RolloutController(
                network,
                self._rows,
                context.seed + number,
                RolloutRecorder(self._rows, discount, gae_lambda, sequence_length),
                precision,
                context.game,
            )
            for number, network in enumerate(networks)
        ]

    def take(self, flush: bool) -> dict[int, Columns] | None:
        return self._take_decisions(flush)
