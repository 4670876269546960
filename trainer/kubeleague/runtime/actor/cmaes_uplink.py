"""An actor's line to one CMA-ES learner: candidates come down, scores go up."""

import itertools
import math
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import replace
from functools import partial

from kubeleague.algorithms.cmaes.collector import CmaesCollector
from kubeleague.networks.weights import Networks
from kubeleague.runtime.actor.match_runner import MatchRunner
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.messages import AssignmentKey, LearnerAddress, Receipt, Scores

_IDLE_SECONDS, _BUSY_SECONDS = 0.01, 0.5
# The coordinator's tickets count up from 1.
_TICKET_IDS = itertools.count(-2, -1)


class CmaesUplink:
    """Every method raises `PeerLostError` once the learner is gone."""

    is_backed_up = False

    def __init__(
        self,
        address: LearnerAddress,
        learner_worker: LearnerWorker,
        config: LeagueConfig,
        player: str,
        weights: bytes,
        receipt: Receipt,
        actor: str,
        runner: MatchRunner,
        background: Executor,
        clock: Callable[[], float],
    ) -> None:
        self.address = address
        self.sending: Future[Receipt] | None = None
        self._trade = partial(learner_worker.trade, player, address.incarnation)
        self._actor, self._runner, self._background, self._clock = actor, runner, background, clock
        self._update, self._sent_at = receipt.update, -math.inf
        self._held: dict[int, AssignmentKey] = {}
        self.brood = CmaesCollector(Networks.from_bytes(weights, config.trust), config.slots)

    def exchange(self, *, everything: bool = False) -> None:
        """Take in the last answer if it has come, and send the scores of the trials that ended."""
        if self.sending is not None and self.sending.done():
            receipt, self.sending = self.sending.result(), None
            self._take_in(receipt)
        ended = [ticket for ticket in self._held if not self._runner.holds(ticket)]
        pause = 0 if ended or everything else _BUSY_SECONDS if self._held else _IDLE_SECONDS
        if self.sending is None and self._clock() - self._sent_at >= pause:
            returned = {self._held.pop(ticket): self.brood.give_back(ticket) for ticket in ended}
            totals = {key: own for key, own in returned.items() if own is not None}
            scores = Scores(self._actor, totals, [*self._held.values()], self._update)
            self.sending, self._sent_at = (
                self._background.submit(self._trade, scores),
                self._clock(),
            )

    def _take_in(self, receipt: Receipt) -> None:
        self._update = receipt.update
        if receipt.weights is not None:
            self.brood.networks.load_bytes(receipt.weights)
        for trial in receipt.trials:
            if all(map(self._runner.controllers.has_live, trial.ticket.live_players)):
                ticket = replace(trial.ticket, id=next(_TICKET_IDS))
                self._held[ticket.id] = trial.key
                self.brood.borrow(ticket.id, trial.genomes, ticket.count)
                self._runner.add(ticket)
