"""Assigns the sides of a match to its players, some of whom may be tied to certain sides."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kubeleague.league.tickets import Lineup, PlayerRef

_MAX_ROTATIONS = 8

Chances = Mapping[PlayerRef, float]
"""Weights in proportion to which opponents are drawn. If all are zero, the draw is uniform."""


@dataclass(frozen=True)
class Matchup:
    """The players of a ticket, and the lineups (the player on each side) that they play."""

    player_refs: tuple[PlayerRef, ...]
    lineups: tuple[Lineup, ...]


def open_sides(players: Sequence[PlayerRef], sides: int) -> list[int]:
    """The sides that none of the players can take."""
    return [side for side in range(sides) if not any(p.can_take(side) for p in players)]


def deal(
    players: Sequence[PlayerRef], sides: int, fillers: Sequence[PlayerRef] = ()
) -> Matchup | None:
    """A matchup in which each player takes each of its sides about equally often.

    Neighbouring sides go to different players, so partners who sit opposite, as in bridge, belong
    to the same player. A side that no player can take goes to the first filler that can. Returns
    None if no lineup fills all sides and includes every player.
    """
    filled = {
        side: next((filler for filler in fillers if filler.can_take(side)), None)
        for side in open_sides(players, sides)
    }
    if None in filled.values():
        return None

    def holder(side: int, first_choice: int) -> PlayerRef:
        in_turn = (players[(first_choice + i) % len(players)] for i in range(len(players)))
        return filled.get(side) or next(player for player in in_turn if player.can_take(side))

    seatings = dict.fromkeys(
        tuple(holder(side, (side + turn) % sides + shift) for side in range(sides))
        for turn in range(min(sides, _MAX_ROTATIONS))
        for shift in range(len(players))
    )
    return _matchup(players, [seating for seating in seatings if set(players) <= set(seating)])


def deal_with_rivals(
    subject: PlayerRef, rivals: Sequence[PlayerRef], size: int, sides: int
) -> Matchup:
    """A matchup of up to `size` players, for which the earlier rivals are preferred. The subject
    and the rivals together must be able to fill the sides."""
    matchup = deal([subject, *rivals[: size - 1]], sides)
    if matchup:
        return matchup
    players = [subject]
    matchup = deal(players, sides, rivals)
    assert matchup is not None
    for rival in rivals:
        if len(matchup.player_refs) >= size:
            break
        larger = deal([*players, rival], sides, rivals)
        if larger and len(larger.player_refs) > len(matchup.player_refs):
            players, matchup = [*players, rival], larger
    return matchup


def deal_for_training(
    learner: PlayerRef,
    held: int,
    distinct: int,
    sides: int,
    chances: Chances,
    reserves: Callable[[], Chances],
    random: np.random.Generator,
) -> Matchup:
    """A matchup where the learner takes `held` sides and `distinct` opponents share the rest.

    The learner or an opponent takes more where nobody else can take a side. A side that none of
    them can take goes to one of the `reserves`.
    """
    usable = [side for side in range(sides) if learner.can_take(side)]
    held = min(held, len(usable))
    # The first opponent is drawn before the sides, so that being tied does not lower its chance.
    dealt = {_draw([*chances], chances, random): 0} if chances else {}
    for offset in random.permutation(len(usable)).tolist():
        places = [(offset + i * len(usable) // held) % len(usable) for i in range(held)]
        holders = {usable[place]: learner for place in places}
        rest = [side for side in range(sides) if side not in holders]
        if all(any(map(first.can_take, rest)) for first in dealt):
            break
    for side in random.permutation(rest).tolist():
        able = [opponent for opponent in dealt if opponent.can_take(side)]
        if not able or (len(dealt) < distinct and all(dealt[opponent] for opponent in able)):
            if fresh := [p for p in chances if p.can_take(side) and p not in dealt]:
                able = [_draw(fresh, chances, random)]
            elif not able and not learner.can_take(side):
                spare = reserves()
                able = [_draw([p for p in spare if p.can_take(side)], spare, random)]
        holders[side] = min(able, key=lambda other: dealt.get(other, 0), default=learner)
        if able:
            dealt[holders[side]] = dealt.get(holders[side], 0) + 1

    return _rotated(learner, holders)


def _rotated(learner: PlayerRef, holders: Mapping[int, PlayerRef]) -> Matchup:
    """A matchup of the lineup `holders`, and of each rotation of it that the tied sides allow."""
    sides = len(holders)
    rotations = (
        tuple(holders[(side + turn) % sides] for side in range(sides))
        for turn in range(min(sides, _MAX_ROTATIONS))
    )
    legal = [
        seating
        for seating in dict.fromkeys(rotations)
        if all(player.can_take(side) for side, player in enumerate(seating))
    ]
    matchup = _matchup([learner], legal)
    assert matchup is not None  # The first rotation is legal.
    return matchup


def _draw(players: list[PlayerRef], chances: Chances, random: np.random.Generator) -> PlayerRef:
    weights = np.array([chances[player] for player in players])
    shares = weights / weights.sum() if weights.any() else None
    return players[random.choice(len(players), p=shares)]


def _matchup(first: Sequence[PlayerRef], seatings: list[tuple[PlayerRef, ...]]) -> Matchup | None:
    if not seatings:
        return None
    lineups = tuple(tuple(player.name for player in seating) for seating in seatings)
    return Matchup(tuple(dict.fromkeys([*first, *seatings[0]])), lineups)
