"""Decides whether the seats are rivals or one team, where neither manifest nor game says so."""

from collections.abc import Callable
from typing import NamedTuple

from kubeleague.errors import InputError
from kubeleague.games.adapters.openspiel_loading import OPENSPIEL
from kubeleague.games.description import GameDescription, match_patterns
from kubeleague.games.interface import Game
from kubeleague.league.matchmaking.feasibility import check_feasible
from kubeleague.league.rules import GameRules
from kubeleague.probe.cooperation import constant_return, is_cooperative
from kubeleague.probe.random_play import RandomPlay
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.game import GameSpec, SideSpec

SidesCheck = Callable[[GameDescription], bool]
"""Whether the rest of the manifest works with these sides and this outcome."""

_TEAM = "team"
_ONE_TEAM = "are one team, with no ratings"
_NO_RIVALS = "cooperate, so nobody wins and there are no ratings"
_TOGETHER = "their returns rise and fall together"
_UNDECIDED = (
    "The seats start as rivals, since random play never changes their returns. If training shows "
    "that they are paid together, a league stops rating them and ranks its players by return."
)


class SidesChoice(NamedTuple):
    """The decision whether a game's seats are rivals or one team."""

    game: GameSpec
    """The game's spec, with the choice written into `sides` or `outcome`."""

    explanation: str | None = None
    """A sentence for the user. None if there was nothing to choose."""

    if_cooperative: GameSpec | None = None
    """The spec to switch to if training shows cooperation. None if the choice is final."""

    random_return: float | None = None
    """The return that random play always got. Set only together with `if_cooperative`."""


def choose_sides(
    spec: GameSpec, game: Game, play: RandomPlay, stored: GameSpec | None, is_allowed: SidesCheck
) -> SidesChoice:
    """`stored` is the game of a league that resumes. Such a league keeps its earlier choice."""
    description = GameDescription.of(game, spec)
    if spec.sides or spec.outcome or game.sides or len(description.sides) == 1:
        return SidesChoice(spec)
    if not game.competitive:
        return SidesChoice(spec, f"The seats {_NO_RIVALS}: the game says so.")
    if spec.name.startswith(OPENSPIEL):
        return SidesChoice(spec, "The seats are rivals: the game says so.")
    seats = description.seats_of(None)
    names = [game.seats[seat].name for seat in seats] if spec.scripted_seats else ["*"]
    cooperative = {
        _ONE_TEAM: spec.model_copy(update={"sides": [SideSpec(name=_TEAM, seats=names)]}),
        # Players that are tied to sides, or named as opponents, need the seats to stay apart.
        _NO_RIVALS: spec.model_copy(update={"outcome": "none"}),
    }
    if stored:
        for summary, candidate in cooperative.items():
            if (candidate.sides, candidate.outcome) == (stored.sides, stored.outcome):
                return SidesChoice(candidate, f"As in the store, the seats {summary}.")
    if (random_return := constant_return(play, seats)) is not None:
        # The sides must stay as they are, since saved players and results refer to them.
        later = cooperative[_NO_RIVALS]
        if is_allowed(GameDescription.of(game, later)):
            return SidesChoice(spec, _UNDECIDED, later, random_return)
    if stored:
        return SidesChoice(spec, "As in the store, the seats are rivals.")

    if not is_cooperative(play, seats):
        reason = "random play does not show that they cooperate"
        return SidesChoice(spec, f"The seats are rivals: {reason}. spec.game.sides can join them.")
    for summary, candidate in cooperative.items():
        if is_allowed(GameDescription.of(game, candidate)):
            override = "For a contest, set spec.game.outcome to return before the first run."
            return SidesChoice(candidate, f"The seats {summary}: {_TOGETHER}. {override}")
    return SidesChoice(spec, f"The seats are rivals: {_TOGETHER}, but the manifest uses win rates.")


def tied_sides(spec: LeagueSpec, game: GameDescription) -> dict[str, tuple[int, ...]]:
    """The sides that each player may take. Players that may take every side are left out."""
    sides = {
        player.name: tuple(match_patterns(game.sides, player.sides, f"spec.players[{index}].sides"))
        for index, player in enumerate(spec.players)
        if player.sides
    }
    return {player: tied for player, tied in sides.items() if len(tied) < len(game.sides)}


def manifest_allows(spec: LeagueSpec, game: GameDescription) -> bool:
    try:
        check_feasible(spec, GameRules(game.sides, game.has_winner, tied_sides(spec, game)))
    except InputError:
        return False
    return True
