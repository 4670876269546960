import numpy as np

from kubeleague.league.matchmaking import strategies
from kubeleague.league.matchmaking.lineups import Chances, Matchup, deal_for_training
from kubeleague.league.matchmaking.opponent_view import OpponentView
from kubeleague.league.matchmaking.roles import Main, MainExploiter
from kubeleague.league.matchmaking.strategies import Strategy, evenly

_SHARE_OF_SIDES = 0.5

_STRATEGIES: dict[str, type[Strategy]] = {
    "pfsp": strategies.Pfsp,
    "uniform": strategies.Uniform,
    "self": strategies.SelfPlay,
    "live": strategies.Live,
    "window": strategies.Window,
    "quality": strategies.Quality,
    "nash": strategies.Nash,
    "fixed": strategies.Fixed,
    "ladder": strategies.Ladder,
    "main": Main,
    "mainExploiter": MainExploiter,
    "leagueExploiter": strategies.Pfsp,
}


class Matchmaker:
    """Draws the opponents and sides for one learning player's training matches. It uses the
    player's `opponents.strategy` or, by default, the strategy of the player's role."""

    def __init__(self, view: OpponentView) -> None:
        self.view, self._spec = view, view.spec.opponents
        by_role = view.spec.role if view.rules.has_winner else "self"
        self.strategy = _STRATEGIES[self._spec.strategy or by_role](view)

    def matchup(self, random: np.random.Generator) -> Matchup:
        view, sides = self.view, len(self.view.rules.sides)
        chances = self.strategy.draw(random)
        may_meet_itself = view.rules.has_winner and view.ref in view.self_play_partners
        if may_meet_itself and not view.traits.can_play_itself:
            chances = self._without_itself(chances)
        if chances == strategies.SELF_PLAY:
            held, chances = sides, evenly([p for p in view.self_play_partners if p != view.ref])
        else:
            default_share = 1 / (1 + len(chances)) if self._is_live else _SHARE_OF_SIDES
            share = self._spec.share or default_share
            held = max(1, min(int(share * sides + 1e-9), sides - 1))
        distinct = self._spec.distinct or (sides if self._is_live else 1)
        return deal_for_training(
            view.ref, held, distinct, sides, chances, lambda: view.pfsp(view.pool()), random
        )

    def trainees(self, matchup: Matchup) -> tuple[str, ...]:
        """The players that train on the matches of this matchup."""
        if not (self._is_live and self.view.learns_from_any_match(self.view.name)):
            return (self.view.name,)
        live = (player.name for player in matchup.player_refs if player.is_live)
        return tuple(filter(self.view.learns_from_any_match, live))

    def _without_itself(self, chances: Chances) -> Chances:
        """Removes the player from its own opponents. If none is left, its newest snapshot plays."""
        view = self.view
        others = {player: chance for player, chance in chances.items() if player != view.ref}
        newest = view.snapshots_of([view.ref])[-1:]
        return others or evenly(newest) or view.pfsp(view.pool())

    @property
    def _is_live(self) -> bool:
        return self._spec.strategy == "live"
