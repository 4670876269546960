"""Sets a learning player's training matches up, by its strategy or else by its role."""

import numpy as np

from kubeleague.league.matchmaking import strategies
from kubeleague.league.matchmaking.lineups import Chances, Table, deal_for_training
from kubeleague.league.matchmaking.opponent_view import Outlook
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
    def __init__(self, outlook: Outlook) -> None:
        self.outlook, self._spec = outlook, outlook.spec.opponents
        by_role = outlook.spec.role if outlook.rules.has_winner else "self"
        self.strategy = _STRATEGIES[self._spec.strategy or by_role](outlook)

    def table(self, random: np.random.Generator) -> Table:
        outlook, sides = self.outlook, len(self.outlook.rules.sides)
        chances = self.strategy.draw(random)
        if outlook.spec.cmaes and outlook.rules.has_winner and outlook.own in outlook.kin:
            chances = self._without_itself(chances)
        if chances == strategies.SELF_PLAY:
            held, chances = sides, evenly([kin for kin in outlook.kin if kin != outlook.own])
        else:
            share = self._spec.share or (
                1 / (1 + len(chances)) if self._is_live else _SHARE_OF_SIDES
            )
            held = max(1, min(int(share * sides + 1e-9), sides - 1))
        distinct = self._spec.distinct or (sides if self._is_live else 1)
        return deal_for_training(
            outlook.own,
            held,
            distinct,
            sides,
            chances,
            lambda: outlook.pfsp(outlook.pool()),
            random,
        )

    def trainees(self, table: Table) -> tuple[str, ...]:
        if not self._is_live or self.outlook.spec.cmaes:
            return (self.outlook.name,)
        return tuple(
            p.name for p in table.contenders if p.is_live and self.outlook.uses_ppo(p.name)
        )

    def _without_itself(self, chances: Chances) -> Chances:
        """A candidate would learn nothing from beating itself, so its newest snapshot stands in."""
        outlook = self.outlook
        others = {player: chance for player, chance in chances.items() if player != outlook.own}
        newest = outlook.snapshots_of([outlook.own])[-1:]
        return others or evenly(newest) or outlook.pfsp(outlook.pool())

    @property
    def _is_live(self) -> bool:
        return self._spec.strategy == "live"
