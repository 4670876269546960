import numpy as np
import torch

from kubeleague.algorithms.interface import ActorContext
from kubeleague.algorithms.recording_collector import RecordingCollector, RecordingController
from kubeleague.data.critic_inputs import read_critic_inputs
from kubeleague.data.rollout_recorder import RolloutRecorder
from kubeleague.data.samples import MEMORY, Columns, under
from kubeleague.games.interface import Array, Game, Indices, Tree, View
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.precision import Precision
from kubeleague.networks.weights import Networks
from kubeleague.players.network_controller import as_tensors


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

    @torch.inference_mode()
    def act(self, rows: Indices, view: View) -> Tree:
        distribution = self._network.distribution
        memory: Tree = {MEMORY: self._memory[rows], "row": rows} if self.has_state else {}
        view, critic_inputs = self._with_critic_inputs(rows, view)
        parameters, values = self._policy_and_value(rows, view, critic_inputs)
        raw = distribution.sample(parameters, self._generator)
        self.recorder.decide(
            rows,
            {
                **self._columns(rows, view, raw),
                **under("critic", critic_inputs),
                "log_prob": distribution.log_prob(parameters, raw).numpy(),
                "value": values,
                "update": np.full(len(rows), self.update, np.int32),
                **memory,
            },
        )
        return distribution.to_game(raw)

    @torch.inference_mode()
    def _end_at(self, rows: Indices, last_view: View) -> None:
        _, values = self._policy_and_value(rows, *self._with_critic_inputs(rows, last_view))
        self.recorder.end(rows, values)

    def _with_critic_inputs(self, rows: Indices, view: View) -> tuple[View, Tree]:
        """The view, and what a critic sees beyond it."""
        architecture = self._network.architecture
        if architecture.critic is None or architecture.critic.input == "own":
            return view, {}
        assert self._game is not None
        view = view.copy()  # The game may reuse its arrays.
        return view, read_critic_inputs(self._game, architecture, rows)

    def _policy_and_value(
        self, rows: Indices, view: View, critic_inputs: Tree
    ) -> tuple[TensorTree, Array]:
        """The parameters of the action distribution, and the expected returns."""
        network, seats = self._network, self._seats(rows)
        features = self._compute_features(rows, view)
        parameters, values = network.heads(features, as_tensors(view.masks), seats)
        if network.critic:
            seen = as_tensors(view.observations), as_tensors(critic_inputs)
            values = network.critic_values(*seen, seats, self.precision)
        return parameters, network.value.to_returns(values).numpy()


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
