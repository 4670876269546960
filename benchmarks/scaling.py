"""What ten times the seats, the observation, the pool and the history cost, in one process."""

import statistics
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from unittest import mock

import numpy as np
from gymnasium import spaces

import kubeleague
from benchmarks.pools import fill_pool
from kubeleague.league.history import HistoryEvents
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.coordinator.league_store import LeagueStore
from kubeleague.runtime.hosting.tuning import tune_process
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.local.serial import SerialWorkers
from kubeleague.saved.league import open_league, read_history
from kubeleague.store.record import WriterId
from tests.support.simulation import tally_of

HERE = Path(__file__).parent
SAMPLES, MATCH_STEPS = 300_000, 20


class Noise(kubeleague.Game):
    """All seats move at once, and the game itself costs next to nothing."""

    def __init__(self, slots, seats, numbers):
        self.seats = [kubeleague.Seat(str(seat)) for seat in range(seats)]
        self.kinds = [kubeleague.Kind(spaces.Box(0, 1, (numbers,)), spaces.Discrete(7))]
        self._seen = np.random.default_rng(0).random((slots * seats, numbers), np.float32)
        self._steps = np.zeros(slots, int)

    def reset(self, slots, seeds, params):
        self._steps[slots] = 0

    def movers(self, slots):
        return (slots[:, None] * len(self.seats) + np.arange(len(self.seats))).ravel()

    def observe(self, kind, rows):
        return kubeleague.View({"": self._seen[rows]})

    def step(self, slots, actions):
        self._steps[slots] += 1
        rewards = actions[0][""].reshape(-1, len(self.seats))[slots] == 0
        return kubeleague.Events(rewards.astype(float), self._steps[slots] == MATCH_STEPS)


def cost_of_a_sample(*overrides):
    with tempfile.TemporaryDirectory() as store:
        config = prepare(HERE / "selfplay.yaml", store, False, overrides).config
        coordinator = Coordinator(config, store, WriterId.of_this_process(), False)
        sent, submit = Counter(), LearnerWorker.submit

        def weigh(learner_worker, player, incarnation, rollouts, update):
            sent.update(bytes=sum(c.nbytes for own in rollouts for c in own.columns.values()))
            sent.update(samples=sum(len(own.columns["seat"]) for own in rollouts), calls=1)
            return submit(learner_worker, player, incarnation, rollouts, update)

        with (
            mock.patch.object(LearnerWorker, "submit", weigh),
            closing(SerialWorkers(coordinator)) as workers,
        ):
            while sent["samples"] < SAMPLES:
                workers.work()
        progress, weights = coordinator.progress(), len(newest_weights(store))
    learner = progress.learners[0]
    playing = sum(progress.actor_seconds.values()) / sent["samples"]
    learning = sum(learner.seconds.values()) / learner.samples
    return (
        f"{playing * 1e6:.1f} µs to play and {learning * 1e6:.1f} µs to learn a sample of "
        f"{sent['bytes'] / sent['samples']:,.0f} bytes; {sent['samples'] // sent['calls']:,} "
        f"samples a call; weights of {weights // 1000:,} kB"
    )


def newest_weights(store):
    reader, saved = open_league(store)
    return reader.file(saved.weights_of("main"))


def milliseconds(action):
    timings = []
    for _ in range(9):
        began = time.perf_counter()
        action()
        timings.append(time.perf_counter() - began)
    return f"{statistics.median(timings) * 1000:.1f} ms"


def cost_of_a_store(pool, saves):
    with tempfile.TemporaryDirectory() as store:
        config = prepare(HERE / "pool.yaml", store, False).config
        fill_pool(config, store, pool)
        archive = LeagueStore(config, store, WriterId.of_this_process(), take_over=False)
        tallies = [tally_of(["main", f"main@{n + 1}"], [[1, 0]]) for n in range(50)]

        def save():
            archive.save(
                HistoryEvents(tallies=tallies), [], archive.league.state.files, closed=True
            )

        for _ in range(saves):
            save()
        reader, saved = open_league(store)
        plan = config.plan(saved.state)
        return (
            f"a ticket {milliseconds(lambda: plan.next_ticket(['main']))}, "
            f"opening {milliseconds(lambda: open_league(store))}, "
            f"the whole history {milliseconds(lambda: [*read_history(reader, saved)])}, "
            f"a save {milliseconds(save)} of {len(reader.current_record().to_bytes()) // 1000} kB"
        )


def main():
    tune_process(threads=1)
    print(f"Connect Four: {cost_of_a_sample()}")
    for seats, numbers in ((2, 128), (20, 128), (2, 1280)):
        params = f"spec.game.params={{seats: {seats}, numbers: {numbers}}}"
        cost = cost_of_a_sample("spec.game.name=python:benchmarks.scaling:Noise", params)
        print(f"{seats} seats that see {numbers} numbers: {cost}")
    for pool, saves in ((100, 100), (1000, 100), (100, 1000)):
        print(f"A pool of {pool} after {saves} saves: {cost_of_a_store(pool, saves)}")


if __name__ == "__main__":
    main()
