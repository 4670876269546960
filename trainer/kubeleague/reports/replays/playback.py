"""Plays a replay's actions in its game again, and checks that the result is the same."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, repeat

from kubeleague.data.recorded.replay_file import Prediction, Replay, Step
from kubeleague.data.recorded.replay_steps import actions_of_step, check_sides, mismatch
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array
from kubeleague.games.user_code import Trust
from kubeleague.reports.replays.single_match import SingleMatch, build_renderable, player_at

_MAX_MOVERS_NAMED = 8


@dataclass(frozen=True)
class Scene:
    """One step of a playback."""

    caption: str
    render: Callable[[], str | Array | None]
    """Draws the game as text or as an RGB frame. Call it before you ask for the next scene."""

    predictions: dict[str, Prediction] = field(default_factory=dict)
    """What this step's actions were chosen from, by the name of the player and its seat."""

    verdict: str = ""
    """In the last scene: who won."""


def play_back(replay: Replay, modes: Sequence[str], trust: Trust) -> Iterator[Scene]:
    """Yields a scene for the start and one after each step. Call it inside a `workspace`."""
    with closing(build_renderable(replay.game, modes, trust)) as game:
        check_sides(description := GameDescription.of(game, replay.game), replay)
        match = SingleMatch(game, description, replay.game, replay.seed)
        render, lineup = partial(game.render, 0), [*replay.lineup.values()]
        movers = {s.name: f"{player_at(s, lineup)} ({s.name})" for s in description.seats}
        sides = {side: f"{player} ({side})" for side, player in replay.lineup.items()}
        yield Scene("The start", render)
        predictions = chain(replay.predictions, repeat({}))
        for number, (step, predicted) in enumerate(zip(replay.steps, predictions, strict=False), 1):
            if match.ending:
                raise mismatch(f"the match is over before step {number}")
            actions_of_step(game, description, step, number)  # Only legal actions have names.
            caption = f"Step {number}. {_moves(match, movers, step)}"
            match.advance(step)
            shown = {name: predicted[seat] for seat, name in movers.items() if seat in predicted}
            yield Scene(caption, render, shown, match.ending.verdict(sides) if match.ending else "")
        if not match.ending:
            raise mismatch("the match goes on")
        if match.ending.returns != replay.returns:
            raise mismatch(f"it ends with the returns {[*match.ending.returns.values()]}")


def _moves(match: SingleMatch, movers: dict[str, str], step: Step) -> str:
    acting = [(index, seat) for index, seat in enumerate(movers) if seat in step]
    moves = [
        f"{movers[seat]}: {match.describe_action(index, step[seat])}"
        for index, seat in acting[:_MAX_MOVERS_NAMED]
    ]
    more = len(step) - len(moves)
    return "; ".join(moves) + (f"; and {more} more" if more else "")
