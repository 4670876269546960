"""Plays tickets in this process, with no league around them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Game
from kubeleague.league.results import Matches
from kubeleague.league.tickets import Ticket
from kubeleague.runtime.arena import Arena


def play(
    game: Game,
    description: GameDescription,
    slots: int,
    tickets: Sequence[Ticket],
    fetch_weights: Callable[[str], bytes],
) -> list[Matches]:
    """Every match of every ticket, to its end. The same tickets give the same results."""
    random = np.random.default_rng(tickets[0].first_seed)
    arena = Arena(game, description, slots, fetch_weights, random)
    for number, ticket in enumerate(tickets):
        arena.add(replace(ticket, id=number))
    while not arena.is_idle:
        arena.tick()
    completed = arena.collect().completed
    return [completed[number] for number in range(len(tickets))]
