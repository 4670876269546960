"""Plays one match between a league's players, and records it as a replay."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from kubeleague.data.recorded.replay_file import Replay
from kubeleague.errors import InputError
from kubeleague.evaluation.local_matches import check_playable, play
from kubeleague.games.interface import Events, Game, Indices, Params, Tree, View
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.league.matchmaking.lineups import deal
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.players.scripted import ScriptFactory
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.sections.game import GameSpec
from kubeleague.store.reader import StoreReader


class RecordingGame(Game):
    """A wrapper that records every action played in a game with one slot."""

    def __init__(
        self, game: Game, more_scripts: Mapping[str, Callable[..., Any]] | None = None
    ) -> None:
        self._game, self.seats, self.kinds = game, game.seats, game.kinds
        self.scripted_players = {**game.scripted_players, **(more_scripts or {})}
        self.turn_based, self.hides_information = game.turn_based, game.hides_information
        self.steps: list[dict[str, dict[str, Any]]] = []

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        if slots[0] == 0:  # Any other slot holds a search's copy.
            self._record(slots, actions)
        return self._game.step(slots, actions)

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        self._game.reset(slots, seeds, params)

    def movers(self, slots: Indices) -> Indices:
        return self._game.movers(slots)

    def observe(self, kind: int, rows: Indices) -> View:
        return self._game.observe(kind, rows)

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        self._game.copy(sources, targets, seeds)

    @property
    def can_copy(self) -> bool:
        return self._game.can_copy

    def openspiel_state(self, slot: int) -> Any:
        return self._game.openspiel_state(slot)

    def _record(self, slots: Indices, actions: Sequence[Tree]) -> None:
        self.steps.append({})
        for row in self.movers(slots).tolist():
            seat = self.seats[row]
            action = {path: part[row].tolist() for path, part in actions[seat.kind].items()}
            self.steps[-1][seat.name] = action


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
    with closing(build_game(saved.spec.game, 1, trust, replay_folder=folder)) as game:
        return record_match(RecordingGame(game), saved.spec.game, store, saved, ticket, trust)


def record_match(
    game: RecordingGame,
    game_spec: GameSpec,
    store: StoreReader,
    saved: SavedLeague,
    ticket: Ticket,
    trust: Trust,
) -> Replay:
    scripts = ScriptFactory(game, saved.game, trust, np.random.default_rng(ticket.first_seed))
    (completed,), sides = play(scripts, game_spec, 1, [ticket], store.file), saved.game.sides
    return Replay(
        game=game_spec,
        seed=ticket.first_seed,
        lineup=dict(zip(sides, ticket.lineups[0], strict=True)),
        returns=dict(zip(sides, completed.matches.returns[0].tolist(), strict=True)),
        steps=game.steps,
    )
