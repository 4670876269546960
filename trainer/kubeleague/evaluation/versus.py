"""One player's score against another."""

import math
from contextlib import closing
from dataclasses import replace
from statistics import NormalDist

from pydantic import Field

from kubeleague.errors import InputError
from kubeleague.evaluation.exhibition import play
from kubeleague.evaluation.players import find_player
from kubeleague.games.registry import build_game
from kubeleague.league.results import Tally, mean_return, record_of, tally
from kubeleague.league.tickets import Ticket, deal
from kubeleague.policies.scripted import check_script
from kubeleague.runtime.saved import open_league
from kubeleague.runtime.setup import Setup
from kubeleague.spec.base import Data
from kubeleague.store.reader import Address

_Z = NormalDist().inv_cdf(0.975)


class Outcome(Data):
    """For the first player. Only `matches` and `meanReturn` are set where nobody wins."""

    matches: int
    mean_return: float
    score: float | None = None
    interval: tuple[float, float] | None = None
    wins: int | None = None
    draws: int | None = None
    timeouts: int | None = None
    losses: int | None = None


class SideOutcome(Outcome):
    side: str


class Versus(Outcome):
    player: str
    opponent: str | None
    sides: list[SideOutcome] = Field(default_factory=list)


def versus(
    store: Address, player: str, opponent: str | None, matches: int, greedy: bool, seed: int
) -> Versus:
    reader, saved = open_league(store)
    sides = saved.game.sides
    if opponent is None and saved.game.has_winner:
        raise InputError(f"{saved.spec.game.name} has {len(sides)} sides; name an opponent too")
    if opponent is not None and len(sides) == 1:
        raise InputError(f"{saved.spec.game.name} has one side, so there is no opponent to name")
    # Under these names a player can meet itself.
    named = {"A": player} if opponent is None else {"A": player, "B": opponent}
    contenders = tuple(replace(find_player(saved, name), name=key) for key, name in named.items())
    ticket = Ticket("exhibition", contenders, deal([*named], len(sides)), matches, seed, greedy)
    slots = min(matches, Setup(league=saved.league, spec=saved.spec, game=saved.game).slots)
    with closing(build_game(saved.spec.game, slots)) as game:
        for contender in contenders:
            if contender.script:
                check_script(contender.script, game, f"player {contender.name}")
        (played,) = play(game, saved.game, slots, [ticket], reader.file)

    tallies = tally(ticket, played)
    by_side = [
        SideOutcome(side=side, **dict(_outcome(own, saved.game.has_winner)))
        for index, side in enumerate(sides)
        if opponent and (own := [part for part in tallies if part.lineup[index] == "A"])
    ]
    overall = _outcome(tallies, saved.game.has_winner)
    return Versus(player=player, opponent=opponent, sides=by_side, **dict(overall))


def _outcome(tallies: list[Tally], has_winner: bool) -> Outcome:
    matches = sum(part.matches for part in tallies)
    outcome = Outcome(matches=matches, mean_return=mean_return("A", tallies))
    if not has_winner:
        return outcome
    record = record_of("A", "B", tallies)
    figures = {"score": record.score, "interval": wilson_interval(record.score, matches)}
    return outcome.model_copy(update=vars(record) | figures)


def wilson_interval(score: float, matches: int) -> tuple[float, float]:
    """At 95%. Draws only lower a score's variance, so with them it errs on the wide side."""
    spread = _Z**2 / matches
    centre = (score + spread / 2) / (1 + spread)
    radius = _Z * math.sqrt(score * (1 - score) / matches + spread / (4 * matches)) / (1 + spread)
    return max(0.0, centre - radius), min(1.0, centre + radius)
