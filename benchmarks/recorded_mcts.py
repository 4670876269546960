"""Records Connect Four matches of `mcts:100` against itself as an .npz file, for imitation."""

import sys
from collections import defaultdict

import numpy as np

from kubeleague.games.builtin.connect_four import ConnectFour
from kubeleague.games.turns import TurnStepper
from kubeleague.players.standard_scripts import MctsController

MOVES = 100_000


def record(file):
    game, slot, columns = ConnectFour(1), np.zeros(1, np.int64), defaultdict(list)
    player, stepper, match = MctsController(game, 100, seed=0), TurnStepper(game, 1), 0
    while len(columns["actions"]) < MOVES:
        game.reset(slot, slot + match, [{}])
        stepper.find_movers(slot)
        seats, ended = [], [False]
        while not ended[0]:
            view = game.observe(0, rows := game.movers(slot)).copy()
            action = player.act(rows, view)[""]
            seen = {"observations": view.observations[""], "masks": view.masks[""]}
            for name, values in (seen | {"actions": action}).items():
                columns[name].append(values[0])
            seats.append(rows[0])
            rewards, ended = stepper.step(slot, action)
        columns["seats"] += seats
        columns["returns"] += list(rewards[0, seats])
        columns["matches"] += [match] * len(seats)
        match += 1
    np.savez_compressed(file, **{name: values[:MOVES] for name, values in columns.items()})


if __name__ == "__main__":
    record(sys.argv[1])
