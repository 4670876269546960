"""Plays one player against another, for `kubeleague versus`."""

from contextlib import closing
from dataclasses import replace

import numpy as np
from pydantic import Field

from kubeleague.errors import InputError
from kubeleague.evaluation.local_matches import check_playable, code_for, play
from kubeleague.games.interface import Array
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.league.matchmaking.lineups import Matchup, deal
from kubeleague.league.ratings.intervals import mean_interval, wilson_interval
from kubeleague.league.ratings.repeats import Repeats, distinct_matches
from kubeleague.league.results import Matches, record_of, tally
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.networks.weights import architecture_in
from kubeleague.players.scripted import ScriptFactory
from kubeleague.runtime.messages import CompletedTicket
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import SavedLeague, open_league
from kubeleague.spec.base import Data
from kubeleague.spec.sections.game import GameSpec
from kubeleague.store.reader import Address, StoreReader

# Aliases that no stored player can have. They let a player play against itself.
_A, _B = "(A)", "(B)"


class VersusScore(Data):
    """Player A's results. A game without winners sets only the match counts and the return."""

    matches: int
    distinct_matches: int
    """The matches that did not repeat an earlier one. In a game with winners, this is the sample
    size of the intervals."""

    mean_return: float
    return_interval: tuple[float, float] | None
    score: float | None = None
    interval: tuple[float, float] | None = None
    wins: int | None = None
    draws: int | None = None
    timeouts: int | None = None
    losses: int | None = None


class SideScore(VersusScore):
    """Player A's results in the matches where it held one particular side."""

    side: str


class Versus(VersusScore):
    """The output of `kubeleague versus`: player A's results in total and by side."""

    player: str
    opponent: str | None
    varied_opening_moves: int
    """The number of random opening moves added because the players kept repeating a match."""

    simulations: dict[str, int]
    """The simulations for each move of those of the two players that search, by their names."""

    sides: list[SideScore] = Field(default_factory=list)
    statistics: dict[str, float]
    actions: dict[str, int]


def versus(
    store: Address,
    player: str,
    opponent: str | None = None,
    matches: int = 200,
    *,
    greedy: bool = False,
    seed: int = 0,
    allow_code: bool = False,
    opening_moves: int | None = None,
) -> Versus:
    """Play one of a league's players against another, as `kubeleague versus` does.

    If `opening_moves` is None, players that keep repeating a match get random openings.
    """
    for name, number, least in (("matches", matches, 1), ("seed", seed, 0)):
        if number < least:
            raise InputError(f"{name}: it must be at least {least}, but is {number}")
    reader, saved = open_league(store)
    game_spec, has_winner = saved.spec.game, saved.game.has_winner
    matchup = _matchup(saved, player, opponent)
    ticket = Ticket("exhibition", matchup.player_refs, matchup.lineups, matches, seed, greedy)
    if opening_moves is not None:
        ticket = replace(ticket, opening_moves=opening_moves)
        game_spec = game_spec.model_copy(update={"opening_moves": 0})
    trust = Trust(frozenset(filter(None, [player, opponent])), everything=allow_code)
    with workspace(code_for(trust)):
        repeats, distinct = Repeats(game_spec.opening_moves), None
        while distinct is None:
            ticket = repeats.with_openings(ticket)
            completed = _play(saved, game_spec, reader, ticket, trust)
            played = completed.matches
            distinct = distinct_matches(repeats, ticket, played, has_winner)

    held, by_side = _held_sides(ticket, played), []
    for index, side in enumerate(saved.game.sides):
        if len(saved.game.sides) > 1 and (rows := held[:, index]).any():
            outcome = _outcome(
                ticket, played.select(rows), played.returns[rows, index], distinct[rows], has_winner
            )
            by_side.append(SideScore(side=side, **dict(outcome)))
    return Versus(
        player=player,
        opponent=opponent,
        varied_opening_moves=(ticket.opening_moves or 0) if opening_moves is None else 0,
        simulations=_simulations(saved, reader, [*filter(None, [player, opponent])]),
        sides=by_side,
        statistics=completed.summaries[_A].means,
        actions=completed.summaries[_A].actions,
        **dict(total_score(ticket, played, distinct, has_winner)),
    )


def matchup_of(saved: SavedLeague, *players: PlayerRef) -> Matchup | None:
    """A matchup of player A and, if there is one, player B. None if their sides do not allow it."""
    aliased = [ref._replace(name=alias) for ref, alias in zip(players, (_A, _B), strict=False)]
    return deal(aliased, len(saved.game.sides), saved.state.listed)


def total_score(ticket: Ticket, matches: Matches, distinct: Array, has_winner: bool) -> VersusScore:
    returns = matches.returns.mean(1, where=_held_sides(ticket, matches))
    return _outcome(ticket, matches, returns, distinct, has_winner)


def _held_sides(ticket: Ticket, matches: Matches) -> Array:
    """[matches, sides]: where player A was."""
    return np.asarray(np.array(ticket.lineups)[matches.numbers % len(ticket.lineups)] == _A)


def _matchup(saved: SavedLeague, player: str, opponent: str | None) -> Matchup:
    name, sides = saved.spec.game.name, saved.game.sides
    if opponent is None and saved.game.has_winner:
        raise InputError(f"{name} has {len(sides)} sides; name an opponent too")
    if opponent is not None and len(sides) == 1:
        raise InputError(f"{name} has one side, so there is no opponent to name")
    names = [player] if opponent is None else [player, opponent]
    matchup = matchup_of(saved, *map(saved.find, names))
    if matchup is None:
        raise InputError(f"the sides of {' and '.join(names)} do not make up a match")
    return matchup


def _simulations(saved: SavedLeague, store: StoreReader, names: list[str]) -> dict[str, int]:
    simulations = {}
    for name in names:
        if (ref := saved.find(name)).weights:
            architecture = architecture_in(store.file(ref.weights))
            simulations[name] = architecture.simulations_to_play(ref.simulations)
    return {name: count for name, count in simulations.items() if count}


def _play(
    saved: SavedLeague, game_spec: GameSpec, store: StoreReader, ticket: Ticket, trust: Trust
) -> CompletedTicket:
    slots = min(ticket.count, check_playable(saved, ticket.player_refs, trust))
    with closing(build_game(game_spec, slots, trust)) as game:
        scripts = ScriptFactory(game, saved.game, trust, np.random.default_rng(ticket.first_seed))
        return play(scripts, game_spec, slots, [ticket], store.file)[0]


def _outcome(
    ticket: Ticket, matches: Matches, returns: Array, is_distinct: Array, has_winner: bool
) -> VersusScore:
    count, distinct, mean = len(matches), int(is_distinct.sum()), float(returns.mean())
    # In a game without winners repeats count, since they are what the player really earns.
    evidence = distinct if has_winner else count
    interval = mean_interval(float(returns.sum()), float(returns @ returns), count, evidence)
    outcome = VersusScore(
        matches=count, distinct_matches=distinct, mean_return=mean, return_interval=interval
    )
    if not has_winner:
        return outcome
    record = record_of(_A, _B, tally(ticket, matches))
    score = {"score": record.score, "interval": wilson_interval(record.score, distinct)}
    return outcome.model_copy(update=vars(record) | score)
