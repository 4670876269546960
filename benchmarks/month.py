"""A month of a default Connect Four League's store: python -m benchmarks.month

No match is played. The snapshot gate, the history and the store are the real ones, and the results
are made up so that the store is as large as it can be: the gate opens as early as it may, every
snapshot meets as many rivals as it may, and each file of history has the whole pool as opponents.
Only the last quarter of an hour has all its saves. Before that, one stands for many.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

import numpy as np

from kubeleague.league.history import HistoryEvents
from kubeleague.league.matchmaking.opponent_view import OpponentView
from kubeleague.league.pool.snapshot_gates import steps_to_gate
from kubeleague.league.ratings.rating_matches import MAX_RIVALS
from kubeleague.networks.weights import Networks
from kubeleague.runtime.coordinator.league_store import LeagueStore
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.messages import CheckpointData
from kubeleague.saved.league import open_league, read_history
from kubeleague.spec.wire.code import Code
from kubeleague.spec.wire.progress import Evaluation, OpponentResult
from kubeleague.spec.wire.summary import Summary
from kubeleague.store.record import WriterId
from tests.support.leagues import on_defaults
from tests.support.simulation import tally_of

HOUR, DAY = 3600, 24 * 3600
IN_FULL = 900
OPPONENTS_IN_A_SAVE, EVALUATIONS_IN_A_FILE = 40, 1000
# Adam keeps two numbers for each weight.
TRAINING_STATE_PER_WEIGHTS = 2

TALLY = tally_of(["main", "random"], [[1, 0]] * 1000 + [[0, 1]] * 999)
SUMMARY = Summary(results={"win": 1000, "loss": 999}, steps=44_000, total_return=1)
RESULT = OpponentResult(
    opponent="random", wins=199, draws=0, losses=1, score=0.995, mean_return=0.99
)


class Month:
    def __init__(self, store, speed):
        self._config = config = LeagueConfig.of(
            "month", on_defaults("connect-four", 2**50).spec, Code()
        )
        self._store = LeagueStore(config, store, WriterId.of_this_process(), take_over=False)
        self.state, self._speed = self._store.league.state, speed
        self._store._store._clock = lambda: self.state.seconds
        self._view = OpponentView("main", config.spec, self.state, config.rules)
        self._size = len(Networks(config.architecture("main"), config.trust, seed=0).to_bytes())
        self._random = np.random.default_rng(0)
        self.save_period = config.spec.evaluation.every_steps / speed

    def skip_to(self, seconds):
        """Writes the snapshots and the files of history, but no records."""
        with mock.patch.object(LeagueStore, "_commit"):
            while (age := self.state.seconds) < seconds:
                span = min(age / 99, EVALUATIONS_IN_A_FILE * self.save_period) if age > HOUR else 0
                self._save(self._train(min(max(span, self.save_period), seconds - age)))

    def save_once(self):
        """Returns the CPU seconds that the save took."""
        events = self._train(self.save_period)
        weights = self._random.bytes(self._size)
        bundle = CheckpointData(weights, TRAINING_STATE_PER_WEIGHTS * weights)
        began = time.process_time()
        self.state.learning["main"].checkpoint = self._store.add_checkpoint(bundle)
        self._save(events)
        return time.process_time() - began

    def _save(self, events):
        self._store.save(events, [], self.state.files, closed=False)

    def _train(self, seconds):
        state, main = self.state, self.state.learning["main"]
        first, last = state.steps, state.steps + round(seconds * self._speed)
        # The player keeps the steps of its last snapshot, so the gate tells its earliest mark.
        while (mark := main.steps + int(np.ceil(steps_to_gate(self._view)))) <= last:
            main.steps = mark
            self._take_snapshot()
        state.steps, state.seconds = last, state.seconds + seconds
        period = self._config.spec.evaluation.every_steps
        evaluations = [
            Evaluation(
                player="main", steps=n * period, matches=200, mean_return=0.99, opponents=[RESULT]
            )
            for n in range(first // period + 1, last // period + 1)
        ]
        count = OPPONENTS_IN_A_SAVE * max(1, len(evaluations))
        met = self._random.permutation([*state.frozen])[:count].tolist()
        tallies = [
            TALLY.model_copy(update={"lineup": lineup, "purpose": purpose})
            for name in met
            for purpose, own in (("training", "main"), ("rating", met[0]))
            for lineup in ((own, name), (name, own))
        ]
        summaries = {"training": dict.fromkeys(["main", *met], SUMMARY)}
        return HistoryEvents(tallies=tallies, summaries=summaries, evaluations=evaluations)

    def _take_snapshot(self):
        state = self.state
        rivals = self._random.permutation([*state.frozen])[:MAX_RIVALS].tolist()
        weights = self._store.add_weights(self._random.bytes(self._size))
        state.take_snapshot("main", weights, state.learning["main"].steps)
        newest = state.newest_snapshot("main")
        newest.matches = 10_000 * len(rivals)
        for rival in rivals:
            state.payoffs.add(newest.name, rival, 5000.5, 10_000)
            for pair in itertools.permutations([newest.name, rival]):
                state.counts.add_pair(*pair, 2500.5, 5000, 4321)


def cpu_seconds(action):
    began = time.process_time()
    action()
    return time.process_time() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=30)
    parser.add_argument("--steps-per-second", type=int, default=77_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as store:
        month, end = Month(store, arguments.steps_per_second), arguments.days * DAY
        month.skip_to(end - IN_FULL)
        month.state.refit(sides=2)
        saves = [month.save_once() for _ in range(round(IN_FULL / month.save_period))]
        print(f"{month.state.steps:,} steps, and {len(month.state.frozen):,} players in the pool.")
        for folder in ("weights", "history", "records"):
            sizes = [file.stat().st_size for file in Path(store, folder).iterdir()]
            print(f"{folder}: {sum(sizes) / 2**20:,.1f} MiB in {len(sizes):,} files")
        opening = statistics.median(cpu_seconds(lambda: open_league(store)) for _ in range(5))
        reading = cpu_seconds(lambda: sum(1 for _ in read_history(*open_league(store))))
        print(
            f"CPU time: a save {statistics.median(saves) * 1000:.0f} ms, opening "
            f"{opening * 1000:.0f} ms, reading the whole history {reading:.1f} s"
        )


if __name__ == "__main__":
    main()
