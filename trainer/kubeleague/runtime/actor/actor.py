"""An actor plays tickets in its arena, while it trades reports and rollouts in the background."""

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

from kubeleague.games.registry import build_game
from kubeleague.players.controller import draw_seed
from kubeleague.players.scripted import Scripts
from kubeleague.runtime.actor.cmaes_uplink import CmaesUplink
from kubeleague.runtime.actor.learner_client import PpoUplink
from kubeleague.runtime.actor.match_runner import Arena
from kubeleague.runtime.league_config import Setup
from kubeleague.runtime.learner.worker import Faculty
from kubeleague.runtime.messages import LearnerAddress, Orders, PeerLostError, Report
from kubeleague.runtime.stalls import StallWatch
from kubeleague.runtime.telemetry.activity_timer import Timesheet
from kubeleague.runtime.worker_group import Dispatcher

_log = logging.getLogger(__name__)

_REPORT_SECONDS = 0.5
_IDLE_SECONDS = 0.05
# A short backlog keeps the matchmaking fresh. It grows only if the game drains it.
_FIRST_BACKLOG, _LONGEST_BACKLOG = 3, 64


class Actor:
    def __init__(
        self,
        name: str,
        coordinator: Dispatcher,
        connect: Callable[[str], Faculty],
        background: Executor,
        clock: Callable[[], float] = time.monotonic,
        number: int = 0,
        drain_seconds: float = 0,
    ) -> None:
        """`number` tells the actors of one host apart, so that their games' instances differ."""
        self._name, self._coordinator, self._connect = name, coordinator, connect
        self._background, self._clock = background, clock
        self._number, self._drain_seconds = number, drain_seconds
        self._timesheet = Timesheet()
        self._set_up()
        self._trade: Future[Orders] | None = None
        self._traded_at = -math.inf
        self._tickets_wanted = 0
        self._was_served_in_full = False
        self._backlog_wanted = _FIRST_BACKLOG
        self._report_after_steps = math.inf
        self._least_pause = 0.0

    def run(self, stop: threading.Event) -> None:
        with closing(self):
            while not stop.is_set():
                if not self.work():
                    self._wait()
            self._drain()
            self._coordinator.dismiss(self._name)

    def work(self) -> bool:
        """Do one tick's work without waiting. False if there was nothing to play."""
        self._timesheet.skip()
        for player, uplink in list(self._uplinks.items()):
            try:
                uplink.exchange()
            except PeerLostError:
                self._hang_up(player)
        if self._trade is None and self._should_trade():
            self._begin_trade()
        if self._trade is not None and self._trade.done():
            orders, self._trade = self._trade.result(), None
            self._follow(orders)
        self._timesheet.book("transfer")
        if self._arena.is_idle or any(uplink.is_backed_up for uplink in self._uplinks.values()):
            return False
        with self._watch:
            self._arena.tick()
        return True

    def close(self) -> None:
        with self._watch:
            self._game.close()

    def _drain(self) -> None:
        """End the matches under way and hand in all that was played, as far as time allows."""
        if not self._drain_seconds:
            return
        deadline = self._clock() + self._drain_seconds
        self._arena.wind_down()
        while self._clock() < deadline and not self._arena.is_idle:
            if not self.work():
                self._wait()
        # The second round sends what the first found the line too busy for.
        for _ in range(2):
            for uplink in self._uplinks.values():
                with suppress(PeerLostError):
                    uplink.exchange(everything=True)
            if self._trade is None or self._trade.done():
                self._begin_trade()
            concurrent.futures.wait(self._calls(), max(_REPORT_SECONDS, deadline - self._clock()))

    def _set_up(self) -> None:
        self._setup = setup = self._coordinator.setup()
        entropy = [setup.seed, zlib.crc32(self._name.encode()), setup.revision]
        self._random = np.random.default_rng(entropy)
        first_instance = self._number * setup.slots
        self._watch = StallWatch(setup.game_spec.name, setup.stall_seconds)
        with self._watch.building():
            self._game = build_game(
                setup.game_spec, setup.slots, setup.trust, first_instance, warn=_log.warning
            )
            scripts = Scripts(self._game, setup.game, setup.trust, self._random)
            fetch = partial(self._watch.excuse, self._coordinator.weights)
            self._arena = Arena(
                scripts, setup.game_spec, setup.slots, fetch, self._timesheet, setup.random_return
            )
        self._uplinks: dict[str, PpoUplink | CmaesUplink] = {}

    def _calls(self) -> list[Future[Any]]:
        calls: list[Future[Any] | None] = [self._trade]
        calls += [uplink.sending for uplink in self._uplinks.values()]
        return [call for call in calls if call is not None]

    def _wait(self) -> None:
        if pending := self._calls():
            concurrent.futures.wait(pending, _IDLE_SECONDS, concurrent.futures.FIRST_COMPLETED)
        else:
            time.sleep(_IDLE_SECONDS)
        if self._uplinks:  # Before that, the league has not begun.
            self._timesheet.book("waiting")

    def _should_trade(self) -> bool:
        arena, silence = self._arena, self._clock() - self._traded_at
        pause = _IDLE_SECONDS if arena.is_idle else _REPORT_SECONDS
        return silence >= self._least_pause and (
            silence >= pause
            or arena.unreported_steps >= self._report_after_steps
            or (self._was_served_in_full and arena.backlog <= self._backlog_wanted // 2)
        )

    def _begin_trade(self) -> None:
        room = self._backlog_wanted - self._arena.backlog if self._arena.takes_tickets else 0
        self._tickets_wanted = max(0, room)
        reached = {player: uplink.address.incarnation for player, uplink in self._uplinks.items()}
        results, seconds = self._arena.collect(), self._timesheet.take()
        report = Report(
            self._name, results, self._tickets_wanted, reached, self._setup.revision, seconds
        )
        self._traded_at = self._clock()
        self._trade = self._background.submit(self._trade_and_prefetch, report)

    def _trade_and_prefetch(self, report: Report) -> Orders:
        orders = self._coordinator.trade(report)
        for ticket in orders.tickets:
            self._arena.roster.prefetch(ticket)
        return orders

    def _follow(self, orders: Orders) -> None:
        self._least_pause = orders.pause
        if orders.revision != self._setup.revision:
            self.close()
            self._set_up()
            return
        if self._was_served_in_full and self._arena.is_starved:
            self._backlog_wanted = min(self._backlog_wanted + 2, _LONGEST_BACKLOG)
        self._was_served_in_full = (
            len(orders.tickets) == self._tickets_wanted and self._arena.takes_tickets
        )
        self._arena.training_limit = orders.training_matches
        self._report_after_steps = max(1, orders.report_after_steps)
        for player, uplink in list(self._uplinks.items()):
            if orders.learners.get(player) != uplink.address:
                self._hang_up(player)
        for player, address in orders.learners.items():
            if player not in self._uplinks:
                with suppress(PeerLostError):  # Its replacement will enrol.
                    self._call(player, address)
        for ticket in orders.tickets:
            if ticket.live_players <= self._uplinks.keys():
                self._arena.add(ticket)

    def _call(self, player: str, address: LearnerAddress) -> None:
        assert isinstance(self._setup, Setup)
        faculty, seed = self._connect(address.name), draw_seed(self._random)
        line = address, faculty, self._setup, player, *faculty.greet(player, address.incarnation)
        arena, roster = self._arena, self._arena.roster
        with self._watch.building():  # The user's model is built here.
            if self._setup.spec.player(player).cmaes:
                evolving = CmaesUplink(*line, self._name, arena, self._background, self._clock)
                self._uplinks[player], roster.broods[player] = evolving, evolving.brood
            else:
                uplink = PpoUplink(*line, seed, self._background)
                self._uplinks[player], roster.trainees[player] = uplink, uplink.trainee

    def _hang_up(self, player: str) -> None:
        self._arena.abandon(player)
        self._arena.roster.forget_live(player)
        del self._uplinks[player]
