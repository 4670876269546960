"""One coordinator, on Ray, fed by simulated actors and a simulated learner.

Each actor plays 100,000 steps a second on paper, reports as often as it may, and fetches the
weights of each opponent that it has not cached.
"""

import argparse
import functools
import queue
import statistics
import tempfile
import threading
import time
from collections import deque
from pathlib import Path

import numpy as np
import psutil

from benchmarks.pools import fill_pool
from kubeleague.league.results import Matches, Tally, players_of
from kubeleague.league.summaries import summarise
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.hosting.heartbeat import Watchdog
from kubeleague.runtime.hosting.quiet_ray import local_ray
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.messages import ActorReport, ActorResults, CheckpointData, CompletedTicket
from kubeleague.spec.wire.progress import LearnerProgress
from kubeleague.spec.wire.summary import Summary, add_to
from kubeleague.store.record import WriterId

STEPS_PER_SECOND, STEPS_PER_MATCH = 100_000, 22
BACKLOG, CALLERS, WARM_UP_SECONDS = 4, 16, 80
OVERRIDES = [f"spec.{field}.everySteps=1e9" for field in ("players.main.snapshot", "evaluation")]
# A smaller batch would leave most of the actors without training matches.
OVERRIDES.append(f"spec.players.main.ppo.batchSize={2**24}")


class SimulatedActor:
    def __init__(self, name, coordinator, incarnation):
        self._name, self._coordinator, self._reached = name, coordinator, {"main": incarnation}
        self._fetch = functools.lru_cache(16)(lambda file: len(coordinator.weights(file)))
        self._tickets, self._played, self._reported_at = deque(), 0, time.monotonic()

    def report(self):
        """Returns the pause, the answer's delay, and the steps played and possible."""
        before, self._reported_at = self._reported_at, time.monotonic()
        possible = int((self._reported_at - before) * STEPS_PER_SECOND / STEPS_PER_MATCH)
        results = self._play(possible)
        wanted, asked_at = max(0, BACKLOG - len(self._tickets)), time.monotonic()
        busy = {"game": results.steps / STEPS_PER_SECOND}
        orders = self._coordinator.report(
            ActorReport(self._name, results, wanted, self._reached, 0, busy)
        )
        latency = time.monotonic() - asked_at
        self._tickets += orders.tickets
        for player in (player for ticket in orders.tickets for player in ticket.player_refs):
            if player.weights:
                self._fetch(player.weights)
        return orders.pause, latency, results.steps, possible * STEPS_PER_MATCH

    def _play(self, matches):
        tallies, summaries, completed = [], {}, {}
        for ticket in [ticket for ticket in self._tickets if ticket.purpose != "training"]:
            self._tickets.remove(ticket)
            completed[ticket.id] = complete(ticket)
        while self._tickets and matches > 0:
            ticket = self._tickets[0]
            count = min(matches, ticket.count - self._played)
            matches, self._played = matches - count, self._played + count
            share = max(1, count // len(ticket.lineups))
            tallies += [even_tally(ticket, lineup, share) for lineup in ticket.lineups]
            summary = Summary(results={"win": count}, actions=dict.fromkeys("0123456", count))
            add_to(summaries, {player.name: summary for player in ticket.player_refs})
            if self._played == ticket.count:
                self._tickets.popleft()
                self._played = 0
        steps = sum(tally.steps for tally in tallies)
        return ActorResults(steps, {"main": steps}, tallies, summaries, completed)


def even_tally(ticket, lineup, matches):
    others = 1 - np.eye(len(players_of(lineup)), dtype=int)
    return Tally(
        purpose="training",
        lineup=lineup,
        trainees=ticket.trainees,
        matches=matches,
        steps=matches * STEPS_PER_MATCH,
        firsts=[matches // 2] * 2,
        returns=[0, 0],
        wins=(others * (matches // 2)).tolist(),
        timeouts=(others * 0).tolist(),
    )


def complete(ticket):
    returns, count = np.random.default_rng(ticket.id).random((ticket.count, 2)), ticket.count
    lengths, never = np.full(count, STEPS_PER_MATCH), np.zeros(count, bool)
    no_statistics, digests = np.empty((count, 2, 0)), returns[:, 0].copy().view(np.uint64)
    matches = Matches(np.arange(count), returns, returns, never, lengths, no_statistics, digests)
    return CompletedTicket(matches, summarise(ticket, matches, [], has_winner=True))


def measure(coordinator, actors, seconds):
    incarnation = coordinator.register("main", "learner").incarnation
    due, reports, over = queue.PriorityQueue(), [], threading.Event()
    for number in range(actors):
        actor = SimulatedActor(f"actor-{number}", coordinator, incarnation)
        due.put((time.monotonic() + 10 * number / actors, number, actor))

    def call():
        while not over.is_set():
            moment, number, actor = due.get()
            time.sleep(max(0, moment - time.monotonic()))
            began = time.monotonic()
            pause, *figures = actor.report()
            reports.append(figures)
            due.put((began + pause, number, actor))

    def learn_for(seconds):
        idle = LearnerProgress(player="main", updates=0, samples=0, dropped_samples=0, metrics={})
        until, random = time.monotonic() + seconds, np.random.default_rng()
        while time.monotonic() < until:
            for _ in range(5):
                if coordinator.report_progress(incarnation, idle).wants_new_weights:
                    bundle = CheckpointData(random.bytes(400_000), random.bytes(800_000))
                    coordinator.save_checkpoint("main", incarnation, bundle, False)
                time.sleep(0.1)
            coordinator.progress()

    callers = [threading.Thread(target=call) for _ in range(CALLERS)]
    for caller in callers:
        caller.start()
    learn_for(WARM_UP_SECONDS)
    children = psutil.Process().children(recursive=True)
    process = next(p for p in children if p.cmdline()[0].startswith("ray::coordinator"))
    process.cpu_percent()
    reports.clear()
    began = time.monotonic()
    learn_for(seconds)
    latencies, played, possible = zip(*reports, strict=True)
    elapsed, busy = time.monotonic() - began, process.cpu_percent()
    known = len(coordinator.progress().actor_steps)
    over.set()
    for caller in callers:
        caller.join()
    return (
        f"{known:,} actors, {len(latencies) / elapsed:.0f} reports/s, answered in a median of "
        f"{statistics.median(latencies) * 1000:.0f} ms and at most {max(latencies) * 1000:.0f}; "
        f"{sum(played) / elapsed / 1e6:.0f}M steps/s, which is {sum(played) / sum(possible):.0%} "
        f"of what they could play; {busy:.0f}% of a core"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actors", type=int, default=1000)
    parser.add_argument("--pool", type=int, default=100)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as store, local_ray(workers=1):
        from kubeleague.runtime.hosting.ray_hosts import start_coordinator

        config = prepare(Path(__file__).with_name("pool.yaml"), store, False, OVERRIDES).config
        fill_pool(config, store, options.pool)
        build = functools.partial(Coordinator, config, store, WriterId.of_this_process(), False)
        coordinator = start_coordinator(build, config.code, Watchdog())
        print(measure(coordinator, options.actors, options.seconds))


if __name__ == "__main__":
    main()
