"""Lets a person play a turn-based game in the terminal."""

from collections.abc import Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pyspiel

from kubeleague.data.recorded.replay_file import Replay
from kubeleague.errors import InputError, suggest
from kubeleague.evaluation.local_matches import check_playable
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import ROOT, Array, Game, Indices, Tree
from kubeleague.games.user_code import Trust
from kubeleague.league.tickets import PlayerRef
from kubeleague.reports.replays.playback import TEXT, build_renderable, describe_action
from kubeleague.reports.replays.recording import RecordingGame, record_match, ticket_for
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.sections.scripts import RANDOM
from kubeleague.store.reader import StoreReader

# No player of a store can have this name.
YOU = "(you)"


class ResignedError(Exception):
    """The person has left the match."""


def play_against(
    store: StoreReader,
    saved: SavedLeague,
    opponent: str,
    side: str | None,
    seed: int,
    greedy: bool,
    trust: Trust,
) -> Replay:
    """Plays one match between the person and `opponent`. Call it inside a `workspace`."""
    game_spec, sides = saved.spec.game.model_copy(update={"opening_moves": 0}), saved.game.sides
    rival = saved.find(opponent)
    if side is not None and side not in sides:
        raise InputError(f"--side: there is no side {side!r}; {suggest(side, sides)}")
    # The default is the first side, unless that is the only side that the opponent can take.
    your_side = sides.index(side) if side else int(rival.sides == (0,))
    you = PlayerRef(YOU, script=YOU, sides=(your_side,))
    players = [you, rival, *saved.state.listed, PlayerRef(RANDOM, script=RANDOM)]
    seating = [next(p for p in players if p.can_take(index)) for index in range(len(sides))]
    if len(sides) > 1 and rival not in seating:
        raise InputError(f"--side: {opponent} can take no other side than {sides[your_side]}")
    ticket = ticket_for(saved, seating, seed, greedy)
    check_playable(saved, [rival], trust)
    with closing(build_renderable(game_spec, [TEXT], trust)) as game:
        _refuse_unplayable(game, saved.game, your_side, game_spec.name)
        interactive = _InteractiveGame(game, saved.game, your_side)
        replay = record_match(interactive, game_spec, store, saved, ticket, trust)
        interactive.show()
    return replay


def _refuse_unplayable(game: Game, description: GameDescription, side: int, name: str) -> None:
    if not game.turn_based:
        raise InputError(f"{name} is not turn-based; watch it with `kubeleague replay`")
    for seat in description.seats_of([side]):
        action = description.kinds[game.seats[seat].kind].action
        if action.type != "discrete" or action.shape:
            problem = f"an action of {name} is {action}, but a person can type only one choice"
            raise InputError(problem)


class _InteractiveGame(RecordingGame):
    """A game wrapper that prints the other players' moves and asks the person for theirs."""

    def __init__(self, game: Game, description: GameDescription, side: int) -> None:
        ask = self.ask

        class Human:
            """A scripted player that asks the person at the terminal for each move."""

            def __init__(self, seat: str) -> None:
                self._seat = [other.name for other in game.seats].index(seat)

            def act(self, observation: Any, mask: Array) -> int:
                return ask(self._seat, observation, mask)

        super().__init__(game, {YOU: Human})
        self._description, self._human_seats = description, description.seats_of([side])

    def _record(self, slots: Indices, actions: Sequence[Tree]) -> None:
        for seat in self.movers(slots).tolist():
            if seat not in self._human_seats:
                batch = actions[self.seats[seat].kind]
                text = self._action_text(seat, {path: part[seat] for path, part in batch.items()})
                verb = "moves" if self._hides_state() else f"plays {text}"
                print(f"{self.seats[seat].name} {verb}.")
        super()._record(slots, actions)

    def show(self, seat: int | None = None, observation: Any = None) -> None:
        """Prints the state as `seat` may see it. Without a seat, prints the full final state."""
        picture = self._game.render(0)
        if seat is not None and self._hides_state():
            state = self.openspiel_state(0)
            if state.get_game().get_type().provides_information_state_string:
                picture = state.information_state_string(seat)
            else:
                picture = state.observation_string(seat)
        if isinstance(picture, str) or observation is not None:
            print(f"\n{picture if isinstance(picture, str) else observation}")

    def ask(self, seat: int, observation: Any, mask: Array) -> int:
        self.show(seat, observation)
        start = self._description.kinds[self.seats[seat].kind].action.starts[0]
        legal = (np.flatnonzero(mask) + start).tolist()
        names = {n: self._action_text(seat, {ROOT: n}) for n in legal}
        print("  ".join(str(n) if name == str(n) else f"{n}: {name}" for n, name in names.items()))
        # If an action's name looks like another action's number, the number wins.
        choices = {name.lower(): n for n, name in names.items()} | {str(n): n for n in names}
        while True:
            try:
                typed = input(f"Your move as {self.seats[seat].name}: ").strip().lower()
            except EOFError:
                raise ResignedError from None
            if typed in choices:
                return choices[typed]
            if typed in ("q", "quit"):
                raise ResignedError
            print(f"{typed!r} is not a legal move. Type one of those above, or q to leave.")

    def _action_text(self, seat: int, action: dict[str, Any]) -> str:
        return describe_action(self._game, self._description, seat, action)

    def _hides_state(self) -> bool:
        state, hidden = self.openspiel_state(0), pyspiel.GameType.Information.IMPERFECT_INFORMATION
        return state is not None and state.get_game().get_type().information == hidden
