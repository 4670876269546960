"""The leaderboard."""

import heapq
from collections.abc import Sequence

from kubeleague.league.ratings.bradley_terry import ANCHOR_RATING
from kubeleague.league.rules import GameRules
from kubeleague.league.state import FrozenPlayer, LeagueState
from kubeleague.spec.wire.progress import Standing

_SNAPSHOTS_SHOWN = 5


def standings(state: LeagueState, rules: GameRules) -> list[Standing]:
    """Every player, the strongest first."""
    return _standings([*state.frozen.values()], state, rules)


def leaderboard(state: LeagueState, rules: GameRules) -> list[Standing]:
    """The standings with only the best and the newest snapshots, so that their size is bounded."""
    snapshots = [player for player in reversed(state.frozen.values()) if player.origin]
    best = heapq.nlargest(_SNAPSHOTS_SHOWN, snapshots, key=lambda p: p.strength(rules.has_winner))
    if (chosen := state.best(rules.has_winner)) and chosen.origin and chosen not in best:
        best[-1] = chosen
    shown = {player.name for player in (*best, *snapshots[:_SNAPSHOTS_SHOWN])}
    frozen = [p for p in state.frozen.values() if p.name in shown or not p.origin]
    return _standings(frozen, state, rules)


def _standings(frozen: list[FrozenPlayer], state: LeagueState, rules: GameRules) -> list[Standing]:
    rows = []
    for name, player in state.learning.items():
        newest = state.newest_snapshot(name)
        rating = _standing(newest, state, rules).model_dump(exclude={"retired"}) if newest else {}
        identity = {"name": name, "kind": "learning", "sides": side_names(player.sides, rules)}
        rows.append(Standing.model_validate(rating | identity))
    rows += [_standing(player, state, rules) for player in reversed(frozen)]
    return sorted(rows, key=strength, reverse=True)


def _standing(player: FrozenPlayer, state: LeagueState, rules: GameRules) -> Standing:
    row = Standing(
        name=player.name,
        kind=player.kind,
        retired=player.retired,
        matches=player.matches,
        sides=side_names(player.sides, rules),
        simulations=player.simulations,
    )
    if not rules.has_winner:
        row.mean_return = player.total_return / player.matches if player.matches else None
        row.interval = player.return_interval
    elif player.interval or player.name == state.anchor:
        row.rating = ANCHOR_RATING if player.name == state.anchor else player.rating
        row.interval = player.interval
        row.mu, row.sigma = player.skill.mu, player.skill.sigma
    return row


def side_names(sides: Sequence[int] | None, rules: GameRules) -> list[str] | None:
    return None if sides is None else [rules.sides[side] for side in sides]


def strength(row: Standing) -> float:
    value = row.mean_return if row.rating is None else row.rating
    return float("-inf") if value is None else value
