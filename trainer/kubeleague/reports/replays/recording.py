"""Plays one match between a league's players, and records it as a replay."""

from collections.abc import Sequence
from contextlib import closing

from kubeleague.data.recorded.replay_file import Prediction, Replay
from kubeleague.errors import InputError
from kubeleague.evaluation.local_matches import check_playable
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.league.matchmaking.lineups import deal
from kubeleague.league.tickets import Lineup, PlayerRef, Ticket
from kubeleague.reports.replays.seated_players import SeatedPlayers
from kubeleague.reports.replays.single_match import SingleMatch
from kubeleague.saved.league import SavedLeague
from kubeleague.store.reader import StoreReader


def ticket_for(saved: SavedLeague, players: Sequence[PlayerRef], seed: int, greedy: bool) -> Ticket:
    """A ticket for one match. The players take the sides in order, where they are allowed to."""
    sides, distinct = len(saved.game.sides), list(dict.fromkeys(players))
    if len(players) > sides:
        raise InputError(f"{saved.spec.game.name} has only {sides} side{'s' * (sides > 1)}")
    if len(players) == sides and all(player.can_take(side) for side, player in enumerate(players)):
        player_refs, lineup = tuple(distinct), tuple(player.name for player in players)
    elif matchup := deal(distinct, sides, saved.state.listed):
        player_refs, lineup = matchup.player_refs, matchup.lineups[0]
    else:
        names = " and ".join(player.name for player in distinct)
        raise InputError(f"the sides of {names} do not make up a match")
    return Ticket("exhibition", player_refs, (lineup,), 1, seed, greedy)


def record(
    store: StoreReader, saved: SavedLeague, ticket: Ticket, trust: Trust, folder: str | None = None
) -> Replay:
    """`folder` receives any replay files that the game itself writes. Call it in a `workspace`."""
    check_playable(saved, ticket.player_refs, trust)
    spec, predictions = saved.spec.game, []
    with closing(build_game(spec, 1, trust, replay_folder=folder)) as game:
        players = SeatedPlayers(game, saved.game, spec, ticket, store.file, trust)
        players.begin(match := SingleMatch(game, saved.game, spec, ticket.first_seed))
        while not match.ending:
            step, predicted = players.choose(match)
            predictions.append(predicted)
            match.advance(step)
    return replay_of(match, ticket.lineups[0], predictions)


def replay_of(
    match: SingleMatch, lineup: Lineup, predictions: list[dict[str, Prediction]]
) -> Replay:
    assert match.ending is not None
    return Replay(
        game=match.spec,
        seed=match.seed,
        lineup=dict(zip(match.description.sides, lineup, strict=True)),
        returns=match.ending.returns,
        steps=match.steps,
        predictions=predictions,
    )
