"""How often a Connect Four player's move worsens a solved position's result.

FOLDER has Pascal Pons' test sets as text files. A line holds the moves so far as columns 1 to 7,
and then a letter for each column: the mover's result there as W, D or L, or - if it is full.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from kubeleague.games.registry import build_game
from kubeleague.games.turns import TurnStepper
from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks
from kubeleague.runtime.hosting.tuning import tune_process
from kubeleague.saved.league import open_league
from kubeleague.search.factory import SearchFactory

RESULTS = "-LDW"


def mistakes(saved, networks, simulations, lines):
    """The percentage of the positions in which the player errs."""
    histories, letters = zip(*(line.split() for line in lines), strict=True)
    slots = np.arange(len(lines))
    game = build_game(saved.spec.game, len(slots), Trust())
    game.reset(slots, slots, [{}] * len(slots))
    (stepper := TurnStepper(game, len(slots))).find_movers(slots)
    for move in range(max(map(len, histories))):
        longer = np.flatnonzero([len(history) > move for history in histories])
        stepper.step(longer, np.array([int(histories[slot][move]) - 1 for slot in longer]))
    searches = SearchFactory(game, saved.game, saved.spec.game, len(slots), Trust())
    choices = searches(networks, simulations, 0, "float32").run(slots, explores=False).choices
    results = np.array([[RESULTS.index(letter) for letter in word] for word in letters])
    return round(100 * float(np.mean(results[slots, choices] < results.max(1))), 1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("store")
    parser.add_argument("--player", default="main")
    parser.add_argument("--simulations", type=int, default=600)
    options = parser.parse_args()
    tune_process(threads=1)
    store, saved = open_league(options.store)
    networks = Networks.from_bytes(store.file(saved.weights_of(options.player)), Trust())
    by_set = {
        file.stem: mistakes(saved, networks, options.simulations, file.read_text().splitlines())
        for file in sorted(options.folder.glob("*.txt"))
    }
    print(json.dumps(by_set))


if __name__ == "__main__":
    main()
