"""Plays matches in this process, without a running league."""

import json
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.players.scripted import ScriptFactory
from kubeleague.runtime.actor.match_runner import MatchRunner
from kubeleague.runtime.actor_config import ScriptUse, check_scripts
from kubeleague.runtime.league_config import slots_for
from kubeleague.runtime.messages import CompletedTicket
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.scripts import PYTHON
from kubeleague.spec.wire.code import Code


def code_for(trust: Trust) -> Code:
    """The import path, which includes the working folder only if trusted code may be needed.

    That folder could be an untrusted store that holds a module with the name of a library.
    """
    is_needed = trust.everything or any(name.startswith(PYTHON) for name in trust.references)
    return Code.here() if is_needed else Code()


def check_playable(saved: SavedLeague, players: Sequence[PlayerRef], trust: Trust) -> int:
    """Raises if the game has changed or a script cannot play it. Returns the number of slots."""
    spec = saved.spec
    with closing(build_game(spec.game, 1, trust)) as game:
        if GameDescription.of(game, spec.game).signature() != saved.game.signature():
            raise InputError(f"{spec.game.name} no longer has the seats and spaces of the store")
        uses = [
            ScriptUse(p.script, json.loads(p.params), saved.game.seats_of(p.sides), "the player")
            for p in players
            if p.script
        ]
        check_scripts(game, spec.game, trust, uses)
        return slots_for(spec, game, trust)


def play(
    scripts: ScriptFactory,
    spec: GameSpec,
    slots: int,
    tickets: Sequence[Ticket],
    fetch_weights: Callable[[str], bytes],
) -> list[CompletedTicket]:
    """Plays all the tickets' matches to the end, and returns the results in the same order."""
    runner = MatchRunner(scripts, spec, slots, fetch_weights)
    for number, ticket in enumerate(tickets):
        runner.add(replace(ticket, id=number))
    while not runner.is_idle:
        runner.tick()
    completed = runner.collect().completed
    return [completed[number] for number in range(len(tickets))]
