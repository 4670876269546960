"""The matchmaking of AlphaStar's main players and main exploiters (Vinyals et al., 2019).

League exploiters use the plain `Pfsp` strategy.
"""

import numpy as np

from kubeleague.league.matchmaking.lineups import Chances
from kubeleague.league.matchmaking.strategies import SELF_PLAY, Pfsp, Strategy, evenly
from kubeleague.league.tickets import PlayerRef

_TOO_STRONG_FOR_MAIN, _TOO_STRONG_FOR_EXPLOITER = 0.3, 0.1


class _AgainstMainPlayers(Strategy):
    """The base of the strategies that play against the current weights of a main player."""

    _default_too_strong: float

    @property
    def _too_strong(self) -> float:
        given = self._spec.too_strong
        return self._default_too_strong if given is None else given

    def _a_main_player(self, random: np.random.Generator) -> PlayerRef:
        mains = self._view.live("main") or [self._view.ref]
        return mains[random.integers(len(mains))]

    def _within_reach(self, main: PlayerRef) -> Chances:
        """The live player or, while that is too strong to learn from, its snapshots."""
        view = self._view
        if main == view.ref:
            return SELF_PLAY
        snapshots = view.snapshots_of([main])
        # While the live player is avoided, only its newest snapshot can show the learner's
        # progress.
        newest = [main, *filter(view.knows, snapshots[-1:])]
        if snapshots and max(map(view.win_rate, newest)) <= self._too_strong:
            return view.pfsp(snapshots, "variance")
        return evenly([main])


class Main(_AgainstMainPlayers, Pfsp):
    """The strategy of a main player: PFSP over the pool, self-play, and checks for weaknesses. A
    check plays snapshots of main exploiters, or old snapshots that have become hard again."""

    _default_too_strong = _TOO_STRONG_FOR_MAIN

    def draw(self, random: np.random.Generator) -> Chances:
        live_share, toss = self._view.spec.self_play_share, random.random()
        if toss >= live_share + self._spec.checks:
            return self.chances()
        main = self._a_main_player(random)
        if toss >= live_share and (weakness := self._weakness(main)):
            return weakness
        return self._within_reach(main)

    def _weakness(self, main: PlayerRef) -> Chances | None:
        view = self._view
        exploits = view.snapshots_of(view.live("mainExploiter"))
        if any(view.win_rate(exploit) < self._too_strong for exploit in exploits):
            return view.pfsp(exploits, "squared")
        past = view.meetable(view.snapshots_of([main]))
        # Win rates normally fall toward the newest snapshot. Forgetting is a dip before that fall.
        while len(past) > 1 and view.win_rate(past[-1]) <= view.win_rate(past[-2]):
            past.pop()
        if any(view.win_rate(snapshot) < self._spec.forgotten for snapshot in past[:-1]):
            return view.pfsp(past, "squared")
        return None


class MainExploiter(_AgainstMainPlayers):
    """The strategy of a main exploiter, which trains against the live main players."""

    _default_too_strong = _TOO_STRONG_FOR_EXPLOITER

    def draw(self, random: np.random.Generator) -> Chances:
        if random.random() < self._view.spec.self_play_share:
            return SELF_PLAY
        return self._within_reach(self._a_main_player(random))

    def chances(self) -> Chances:
        return evenly(self._view.live("main"))
