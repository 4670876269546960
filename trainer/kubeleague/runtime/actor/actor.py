"""An actor's main loop."""

import concurrent.futures
import logging
import math
import threading
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import closing, suppress
from functools import partial
from typing import Any

import numpy as np

from kubeleague.algorithms.interface import ActorContext
from kubeleague.games.registry import build_game
from kubeleague.networks.transfer import CPU
from kubeleague.players.controller import draw_seed
from kubeleague.players.scripted import ScriptFactory
from kubeleague.runtime.actor.learner_client import LearnerClient
from kubeleague.runtime.actor.match_runner import MatchRunner
from kubeleague.runtime.device import choose_device
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.messages import ActorOrders, ActorReport, LearnerAddress, PeerLostError
from kubeleague.runtime.stalls import StallWatch
from kubeleague.runtime.telemetry.activity_timer import ActivityTimer
from kubeleague.runtime.worker_group import AnyCoordinator
from kubeleague.spec.wire.pods import PodSettings

_log = logging.getLogger(__name__)

_REPORT_SECONDS = 0.5
_IDLE_SECONDS = 0.05
# The backlog is the number of tickets that wait on an actor. A short one keeps the opponents up to
# date, so it grows only if the actor runs out of tickets.
_FIRST_BACKLOG, _LONGEST_BACKLOG = 3, 64


class Actor:
    """A worker that plays matches. It gets tickets from the coordinator and reports the results,
    and sends the learners their batches. Both kinds of call run in background threads."""

    def __init__(
        self,
        name: str,
        coordinator: AnyCoordinator,
        connect: Callable[[str], LearnerWorker],
        background: Executor,
        clock: Callable[[], float] = time.monotonic,
        number: int = 0,
        drain_seconds: float = 0,
        pod: PodSettings | None = None,
    ) -> None:
        """`number` tells the actors of one host apart, so that their games' instances differ."""
        self._name, self._coordinator, self._connect = name, coordinator, connect
        self._background, self._clock = background, clock
        self._number, self._drain_seconds, self._pod = number, drain_seconds, pod
        self._timer = ActivityTimer()
        self._configure()
        self._report: Future[ActorOrders] | None = None
        self._reported_at = -math.inf
        self._tickets_wanted = 0
        self._got_all_tickets = False
        self._backlog_wanted = _FIRST_BACKLOG
        self._report_after_steps = math.inf
        self._least_pause = 0.0

    def run(self, stop: threading.Event) -> None:
        with closing(self):
            while not stop.is_set():
                if not self.work():
                    self._wait()
            self._drain()
            self._coordinator.remove_worker(self._name)

    def work(self) -> bool:
        """Do one tick's work without waiting. False if there was nothing to play."""
        self._timer.skip()
        for player, client in list(self._clients.items()):
            try:
                client.exchange()
            except PeerLostError:
                self._disconnect(player)
        if self._report is None and self._should_report():
            self._begin_report()
        if self._report is not None and self._report.done():
            orders, self._report = self._report.result(), None
            self._apply_orders(orders)
        self._timer.charge("transfer")
        if self._runner.is_idle or any(client.must_wait for client in self._clients.values()):
            return False
        with self._watch:
            self._runner.tick()
        return True

    def close(self) -> None:
        with self._watch:
            self._game.close()

    def _drain(self) -> None:
        """Finishes the running matches and sends all results and samples, until the timeout."""
        if not self._drain_seconds:
            return
        deadline = self._clock() + self._drain_seconds
        self._runner.drain()
        while self._clock() < deadline and not self._runner.is_idle:
            if not self.work():
                self._wait()
        # The second round sends what had to wait for a call that was still in flight.
        for _ in range(2):
            for client in self._clients.values():
                with suppress(PeerLostError):
                    client.exchange(flush=True)
            if self._report is None or self._report.done():
                self._begin_report()
            timeout = max(_REPORT_SECONDS, deadline - self._clock())
            concurrent.futures.wait(self._in_flight(), timeout)

    def _configure(self) -> None:
        self._config = config = self._coordinator.config()
        entropy = [config.seed, zlib.crc32(self._name.encode()), config.revision]
        self._random = np.random.default_rng(entropy)
        spec, slots, random_return = config.game_spec, config.slots, config.random_return
        first_instance = self._number * slots
        self._watch = StallWatch(spec.name, config.stall_seconds)
        with self._watch.building():
            self._game = build_game(spec, slots, config.trust, first_instance, warn=_log.warning)
            scripts = ScriptFactory(self._game, config.game, config.trust, self._random)
            fetch = partial(self._watch.untimed, self._coordinator.weights)
            self._device = device = choose_device(config.device, "actors", self._pod, self._number)
            # A search waits for the device by itself, so two halves would only halve its batches.
            overlaps = device != CPU and not config.trains_by_search
            self._runner = MatchRunner(
                scripts, spec, slots, fetch, self._timer, random_return, device, overlaps
            )
        self._clients: dict[str, LearnerClient] = {}

    def _in_flight(self) -> list[Future[Any]]:
        calls: list[Future[Any] | None] = [self._report]
        calls += [client.sending for client in self._clients.values()]
        return [call for call in calls if call is not None]

    def _wait(self) -> None:
        if pending := self._in_flight():
            concurrent.futures.wait(pending, _IDLE_SECONDS, concurrent.futures.FIRST_COMPLETED)
        else:
            time.sleep(_IDLE_SECONDS)
        if self._clients:  # Without a learner, the league has not begun yet.
            self._timer.charge("waiting")

    def _should_report(self) -> bool:
        runner, silence = self._runner, self._clock() - self._reported_at
        pause = _IDLE_SECONDS if runner.is_idle else _REPORT_SECONDS
        return silence >= self._least_pause and (
            silence >= pause
            or runner.unreported_steps >= self._report_after_steps
            or (self._got_all_tickets and runner.backlog <= self._backlog_wanted // 2)
        )

    def _begin_report(self) -> None:
        room = self._backlog_wanted - self._runner.backlog if self._runner.takes_tickets else 0
        self._tickets_wanted = wanted = max(0, room)
        connected = {player: client.address.incarnation for player, client in self._clients.items()}
        results, seconds = self._runner.collect(), self._timer.take()
        report = ActorReport(self._name, results, wanted, connected, self._config.revision, seconds)
        self._reported_at = self._clock()
        self._report = self._background.submit(self._report_and_prefetch, report)

    def _report_and_prefetch(self, report: ActorReport) -> ActorOrders:
        orders = self._coordinator.report(report)
        for ticket in orders.tickets:
            self._runner.controllers.prefetch(ticket)
        return orders

    def _apply_orders(self, orders: ActorOrders) -> None:
        self._least_pause = orders.pause
        if orders.revision != self._config.revision:
            self.close()
            self._configure()
            return
        if self._got_all_tickets and self._runner.is_starved:
            self._backlog_wanted = min(self._backlog_wanted + 2, _LONGEST_BACKLOG)
        got_all = len(orders.tickets) == self._tickets_wanted
        self._got_all_tickets = got_all and self._runner.takes_tickets
        self._runner.training_limit = orders.training_matches
        self._report_after_steps = max(1, orders.report_after_steps)
        for player, client in list(self._clients.items()):
            if orders.learners.get(player) != client.address:
                self._disconnect(player)
        for player, address in orders.learners.items():
            if player not in self._clients:
                with suppress(PeerLostError):  # The learner's replacement will register.
                    self._connect_to(player, address)
        for ticket in orders.tickets:
            if ticket.live_players <= self._clients.keys():
                self._runner.add(ticket)

    def _connect_to(self, player: str, address: LearnerAddress) -> None:
        config, runner = self._config, self._runner
        assert isinstance(config, LeagueConfig)
        learner, seed = self._connect(address.name), draw_seed(self._random)
        first = learner.connect(player, address.incarnation)
        with self._watch.building():  # The user's model and algorithm are built here.
            context = ActorContext(
                self._name,
                config.slots,
                seed,
                self._clock,
                runner,
                reward_offsets=config.reward_offsets,
                search=runner.controllers.searches,
                game=self._game,
                teacher=runner.controllers.for_teacher(first.teacher) if first.teacher else (),
            )
            client = LearnerClient(
                player, address, learner, first, config, context, self._background, self._device
            )
        self._clients[player], runner.controllers.collectors[player] = client, client.collector

    def _disconnect(self, player: str) -> None:
        self._runner.abandon(player)
        del self._runner.controllers.collectors[player], self._clients[player]
