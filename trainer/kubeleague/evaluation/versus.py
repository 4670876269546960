"""One player's score against another."""

from contextlib import closing
from dataclasses import replace

import numpy as np
from pydantic import Field

from kubeleague.errors import InputError
from kubeleague.evaluation.exhibition import code_for, play, rehearse
from kubeleague.games.interface import Array
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.league.intervals import mean_interval, wilson_interval
from kubeleague.league.lineups import deal
from kubeleague.league.results import Matches, record_of, tally
from kubeleague.league.tickets import Ticket
from kubeleague.policies.scripted import Scripts
from kubeleague.runtime.messages import Completed
from kubeleague.runtime.saved import SavedLeague, open_league
from kubeleague.runtime.workspace import workspace
from kubeleague.spec.base import Data
from kubeleague.spec.game import GameSpec
from kubeleague.store.reader import Address, StoreReader

# No player of a store can have these names, and under them one can meet itself.
_A, _B = "(A)", "(B)"


class Outcome(Data):
    """For the first player. Where nobody wins, only the matches and the return are set."""

    matches: int
    mean_return: float
    return_interval: tuple[float, float] | None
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
    statistics: dict[str, float]
    actions: dict[str, int]


def versus(
    store: Address,
    player: str,
    opponent: str | None,
    matches: int,
    greedy: bool,
    seed: int,
    allow_code: bool = False,
    opening_moves: int | None = None,
) -> Versus:
    reader, saved = open_league(store)
    rules = saved.spec.game
    if opening_moves is not None:
        rules = rules.model_copy(update={"opening_moves": opening_moves})
    ticket = replace(
        _ticket(saved, player, opponent), count=matches, first_seed=seed, greedy=greedy
    )
    trust = Trust(frozenset(filter(None, [player, opponent])), everything=allow_code)
    with workspace(code_for(trust)):
        completed = _play(saved, rules, reader, ticket, trust)

    played, has_winner = completed.matches, saved.game.has_winner
    held = np.array(ticket.lineups)[played.numbers % len(ticket.lineups)] == _A
    by_side = []
    for index, side in enumerate(saved.game.sides):
        if len(saved.game.sides) > 1 and (own := held[:, index]).any():
            outcome = _outcome(ticket, played.select(own), played.returns[own, index], has_winner)
            by_side.append(SideOutcome(side=side, **dict(outcome)))
    return Versus(
        player=player,
        opponent=opponent,
        sides=by_side,
        statistics=completed.summaries[_A].means,
        actions=completed.summaries[_A].actions,
        **dict(_outcome(ticket, played, played.returns.mean(1, where=held), has_winner)),
    )


def _ticket(saved: SavedLeague, player: str, opponent: str | None) -> Ticket:
    name, sides = saved.spec.game.name, saved.game.sides
    if opponent is None and saved.game.has_winner:
        raise InputError(f"{name} has {len(sides)} sides; name an opponent too")
    if opponent is not None and len(sides) == 1:
        raise InputError(f"{name} has one side, so there is no opponent to name")
    named = {_A: player} if opponent is None else {_A: player, _B: opponent}
    players = [saved.find(name)._replace(name=key) for key, name in named.items()]
    table = deal(players, len(sides), saved.state.listed)
    if table is None:
        raise InputError(f"the sides of {' and '.join(named.values())} do not make up a match")
    return Ticket("exhibition", table.contenders, table.lineups, count=0, first_seed=0)


def _play(
    saved: SavedLeague, rules: GameSpec, store: StoreReader, ticket: Ticket, trust: Trust
) -> Completed:
    slots = min(ticket.count, rehearse(saved, ticket.contenders, trust))
    with closing(build_game(rules, slots, trust)) as game:
        scripts = Scripts(game, saved.game, trust, np.random.default_rng(ticket.first_seed))
        return play(scripts, rules, slots, [ticket], store.file)[0]


def _outcome(ticket: Ticket, matches: Matches, returns: Array, has_winner: bool) -> Outcome:
    count, mean = len(matches), float(returns.mean())
    interval = mean_interval(float(returns.sum()), float(returns @ returns), count)
    outcome = Outcome(matches=count, mean_return=mean, return_interval=interval)
    if not has_winner:
        return outcome
    record = record_of(_A, _B, tally(ticket, matches))
    figures = {"score": record.score, "interval": wilson_interval(record.score, count)}
    return outcome.model_copy(update=vars(record) | figures)
