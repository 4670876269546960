"""The gradient steps a second of DQN or SAC on default settings, in a serial run on one core."""

import argparse
import json
import tempfile

from benchmarks.stores import train
from kubeleague.algorithms.replay_trainer import MINIBATCHES_PER_UPDATE
from kubeleague.runtime.hosting.tuning import tune_process
from kubeleague.saved.league import open_league, read_history

GAMES = {"dqn": "gymnasium:CartPole-v1", "sac": "gymnasium:Pendulum-v1"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("algorithm", choices=GAMES)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    tune_process(threads=1)
    brief = {"evaluation": {"matches": 0}, "ratings": {"minMatches": 1}}
    with tempfile.TemporaryDirectory() as store:
        player, stop = {options.algorithm: {}}, {"seconds": options.seconds}
        train(store, GAMES[options.algorithm], None, 0, player, stop=stop, **brief)
        reader, saved = open_league(store)
        (learner,) = next(iter(read_history(reader, saved))).learners
    speed = MINIBATCHES_PER_UPDATE * learner.updates / saved.state.seconds
    print(json.dumps({"updates_per_second": round(speed)}))


if __name__ == "__main__":
    main()
