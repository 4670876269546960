"""Plays tickets in this process, with no league around them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from kubeleague.league.tickets import Ticket
from kubeleague.policies.scripted import Scripts
from kubeleague.runtime.arena import Arena
from kubeleague.runtime.messages import Completed
from kubeleague.spec.game import GameSpec


def play(
    scripts: Scripts,
    spec: GameSpec,
    slots: int,
    tickets: Sequence[Ticket],
    fetch_weights: Callable[[str], bytes],
) -> list[Completed]:
    """Every match of every ticket, to its end."""
    arena = Arena(scripts, spec, slots, fetch_weights)
    for number, ticket in enumerate(tickets):
        arena.add(replace(ticket, id=number))
    while not arena.is_idle:
        arena.tick()
    completed = arena.collect().completed
    return [completed[number] for number in range(len(tickets))]
