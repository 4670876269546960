"""Tries a manifest out without training it or making a store."""

from contextlib import closing
from dataclasses import dataclass

from kubeleague.evaluation.exhibition import play
from kubeleague.games.registry import build_game
from kubeleague.league.tickets import Contender, Ticket, deal
from kubeleague.policies.blueprint import Blueprint
from kubeleague.policies.weights import Networks
from kubeleague.runtime.setup import Setup

_MATCHES = 4


@dataclass(frozen=True)
class Trial:
    parameters: dict[str, int]
    """By learning player."""

    matches: int
    steps: int


def try_out(setup: Setup) -> Trial:
    """Build every model, and let each untrained player meet the anchor and every other script."""
    spec, sides = setup.spec, len(setup.game.sides)
    networks = {
        player.name: Networks(Blueprint.of(player, setup.game), spec.seed)
        for player in spec.learning_players
    }
    learning = [Contender(name, weights=name) for name in networks]
    scripted = [Contender(p.name, script=p.scripted) for p in spec.players if not p.learns]
    tables = [(player, scripted[0]) for player in learning]
    tables += [(learning[0], player) for player in scripted[1:]]
    tickets = [
        Ticket("exhibition", table, deal([p.name for p in table], sides), _MATCHES, first_seed=0)
        for table in tables
    ]
    slots = min(_MATCHES, setup.slots)
    with closing(build_game(spec.game, slots)) as game:
        played = play(game, setup.game, slots, tickets, lambda name: networks[name].to_bytes())
    return Trial(
        parameters={name: sum(p.numel() for p in n.parameters()) for name, n in networks.items()},
        matches=sum(len(matches) for matches in played),
        steps=sum(int(matches.steps.sum()) for matches in played),
    )
