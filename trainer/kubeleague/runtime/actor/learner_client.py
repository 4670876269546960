"""An actor's line to one PPO learner: rollouts go up, weights come down."""

from concurrent.futures import Executor, Future
from functools import partial

from kubeleague.algorithms.rollout_collector import RolloutCollector
from kubeleague.networks.weights import Networks
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.messages import LearnerAddress, Receipt, Rollout


class LearnerClient:
    """Every method raises `PeerLostError` once the learner is gone."""

    def __init__(
        self,
        address: LearnerAddress,
        learner_worker: LearnerWorker,
        config: LeagueConfig,
        player: str,
        weights: bytes,
        receipt: Receipt,
        seed: int,
        background: Executor,
    ) -> None:
        self.address = address
        self.sending: Future[Receipt] | None = None
        self._submit = partial(learner_worker.submit, player, address.incarnation)
        self._background = background
        self._receipt = receipt
        networks = Networks.from_bytes(weights, config.trust)
        ppo = config.spec.player(player).ppo.tuned(self._receipt.tuned)
        self.trainee = RolloutCollector(networks, ppo, config.slots, seed, config.reward_offsets)
        self.trainee.load(weights, self._receipt.update)

    @property
    def is_backed_up(self) -> bool:
        """A second rollout is ready while the learner has no room, so play must wait."""
        return self.sending is not None and self._has_rollout

    def exchange(self, *, everything: bool = False) -> None:
        """Take in the last answer if it has come, and send what is ready if the line is free."""
        if self.sending is not None and self.sending.done():
            self._receipt, self.sending = self.sending.result(), None
            if self._receipt.weights is not None:
                self.trainee.load(self._receipt.weights, self._receipt.update)
        is_ready = self._has_rollout or (everything and self.trainee.closed_samples)
        if self.sending is None and is_ready:
            rollouts = [
                Rollout(number, controller.recorder.take())
                for number, controller in enumerate(self.trainee.controllers)
                if controller.recorder.closed
            ]
            self.sending = self._background.submit(self._submit, rollouts, self._receipt.update)

    @property
    def _has_rollout(self) -> bool:
        return self.trainee.closed_samples >= self._receipt.rollout_size
