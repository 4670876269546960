"""The actor's side of the link to a learner."""

from concurrent.futures import Executor, Future
from functools import partial

import torch

from kubeleague.algorithms.interface import ActorContext
from kubeleague.networks.weights import Networks
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.messages import ConnectReply, LearnerAddress, LearnerReply


class LearnerClient:
    """An actor's connection to one player's learner. It sends batches, and receives weights."""

    def __init__(
        self,
        player: str,
        address: LearnerAddress,
        learner: LearnerWorker,
        first: ConnectReply,
        config: LeagueConfig,
        context: ActorContext,
        background: Executor,
        device: torch.device,
    ) -> None:
        self.address = address
        self.sending: Future[LearnerReply] | None = None
        self._submit = partial(learner.submit, player, address.incarnation)
        self._background, self._update = background, first.update
        networks = Networks.for_training(first.weights, config.trust, config.game_spec)
        if config.spec.player(player).algorithm_settings.traits.uses_gpu:
            networks.to_play_on(device)
        algorithm = config.algorithm(player, first.tuned, is_cloning=first.is_cloning)
        self.collector = algorithm.collector(networks, context)
        self.collector.receive(first.reply, first.update)

    @property
    def must_wait(self) -> bool:
        """Whether a second batch is ready while the learner has not yet replied to the first."""
        return self.sending is not None and self.collector.is_full()

    def exchange(self, *, flush: bool = False) -> None:
        """Applies the last reply if it has come, and then sends the next batch if one is ready.

        Raises `PeerLostError` if the learner is gone, or has reset its player.
        """
        if self.sending is not None and self.sending.done():
            response, self.sending = self.sending.result(), None
            if response.weights is not None:
                self.collector.networks.load_bytes(response.weights)
            self._update = response.update
            self.collector.receive(response.reply, response.update)
        if self.sending is None and (batch := self.collector.take(flush)) is not None:
            self.sending = self._background.submit(self._submit, batch, self._update)
