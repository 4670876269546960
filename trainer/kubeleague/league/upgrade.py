"""Fits the ratings of a league whose store holds only OpenSkill's estimates and the payoffs."""

from kubeleague.league.bradley_terry import PairCounts, worth_of_a_pair
from kubeleague.league.rating_matches import PLAYERS_IN_A_MATCH
from kubeleague.league.ratings import win_chance
from kubeleague.league.rules import Rules
from kubeleague.league.state import LeagueState, game_version
from kubeleague.spec.game import GameSpec


def upgrade_ratings(state: LeagueState, game: GameSpec, rules: Rules) -> None:
    """It uses the record alone: the history is more exact, but can take minutes to read."""
    state.rated_under = game_version(game)
    if not rules.has_winner:
        return
    frozen, worth = state.frozen, worth_of_a_pair(min(len(rules.sides), PLAYERS_IN_A_MATCH))
    met = set()
    for first, row in state.payoffs.pairs.items():
        for second, (_, _, matches) in row.items():
            if first in frozen and second in frozen:
                score = state.payoffs.win_rate(first, second)
                _add_from_both_sides(state.counts, first, second, score, matches, worth)
                met |= {first, second}
    # The payoffs drop a retired player. It keeps its distance from the nearest player that is left.
    known = [frozen[name] for name in frozen if name in met] or [frozen[state.anchor]]
    for player in frozen.values():
        if player.matches and player.name not in met and player is not known[0]:
            nearest = min(known, key=lambda other: abs(other.skill.mu - player.skill.mu))
            score = win_chance(player.skill, nearest.skill)
            _add_from_both_sides(state.counts, player.name, nearest.name, score, player.matches, 1)
    state.refit(len(rules.sides))


def _add_from_both_sides(
    counts: PairCounts, player: str, opponent: str, score: float, matches: int, worth: float
) -> None:
    """The payoffs do not say who had which side, but rating matches rotate the sides evenly."""
    for first, second, own, count in (
        (player, opponent, score, matches - matches // 2),
        (opponent, player, 1 - score, matches // 2),
    ):
        if count:
            counts.add_pair(first, second, own * count, count, worth * count)
