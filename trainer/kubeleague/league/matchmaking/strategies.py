"""Whom a learning player trains against, one class for each `opponents.strategy`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from kubeleague.league.matchmaking.lineups import Chances
from kubeleague.league.matchmaking.nash import nash_mixture
from kubeleague.league.matchmaking.opponent_view import OpponentView
from kubeleague.league.results import Tally, record_of
from kubeleague.league.tickets import PlayerRef
from kubeleague.spec.wire.progress import Evaluation

SELF_PLAY: Chances = {}
"""The empty set of opponents, which makes a player meet itself."""

# Wins come in batches, so without a floor a rarely drawn snapshot might never be drawn again.
_LOWEST_QUALITY = -7
_RATING_MATCHES_PER_EQUILIBRIUM = 128


def evenly(players: Sequence[PlayerRef]) -> Chances:
    return dict.fromkeys(players, 1.0)


class Strategy(ABC):
    """A rule for choosing a learning player's opponents. It gives each a chance of being drawn."""

    def __init__(self, view: OpponentView) -> None:
        self._view, self._spec = view, view.spec.opponents

    def draw(self, random: np.random.Generator) -> Chances:
        """Picks `SELF_PLAY` or `chances()` at random, for one ticket (an order for matches)."""
        return SELF_PLAY if random.random() < self._view.spec.self_play_share else self.chances()

    @abstractmethod
    def chances(self) -> Chances:
        """Each opponent's relative chance of being drawn, when the player is not in self-play."""

    def targets(self) -> list[PlayerRef]:
        """The opponents that the player must beat to get a snapshot by win rate."""
        return [*self.chances()]

    def record_results(self, tallies: Sequence[Tally]) -> None:  # noqa: B027
        """Called with the finished training matches in which the player took part."""


class SelfPlay(Strategy):
    """Plays only against the player's own current weights."""

    def chances(self) -> Chances:
        return SELF_PLAY


class Uniform(Strategy):
    """Draws all frozen players in the pool equally often."""

    def chances(self) -> Chances:
        return evenly(self._view.pool())


class Pfsp(Strategy):
    """Prioritised fictitious self-play: draws from the pool by the win rate against each player."""

    def chances(self) -> Chances:
        return self._view.pfsp(self._view.pool())


class Live(Strategy):
    """Draws the other learning players, and the listed frozen players that are tied to sides."""

    def chances(self) -> Chances:
        view = self._view
        tied = view.meetable(player for player in view.state.listed if player.sides)
        return evenly([*view.others, *tied])


class Window(Strategy):
    """Draws equally among the last few snapshots of the player or its self-play partners."""

    def chances(self) -> Chances:
        return evenly(self._view.snapshots_of(self._view.self_play_partners)[-self._spec.window :])


class Quality(Strategy):
    """OpenAI Five's strategy: draws snapshots by a softmax over qualities, which fall when they are
    beaten. The highest quality is kept at 0, which is also that of a new snapshot."""

    def chances(self) -> Chances:
        qualities = self._view.learner.qualities
        snapshots = self._view.snapshots_of(self._view.self_play_partners)
        return {snapshot: math.exp(qualities.get(snapshot.name, 0)) for snapshot in snapshots}

    def record_results(self, tallies: Sequence[Tally]) -> None:
        learner, chances = self._view.learner, self.chances()
        met = {name for part in tallies if learner.name in part.lineup for name in part.lineup}
        total, qualities = sum(chances.values()), {}
        for snapshot, chance in chances.items():
            name = snapshot.name
            wins = record_of(learner.name, name, tallies).wins if name in met else 0
            step = self._spec.quality_step / (len(chances) * chance / total)
            qualities[name] = math.log(chance) - wins * step
        top = max(qualities.values(), default=0)
        learner.qualities = {name: max(q - top, _LOWEST_QUALITY) for name, q in qualities.items()}


class Nash(Strategy):
    """Draws from the Nash equilibrium of the pool's payoff table, as PSRO does."""

    _solved_for: object = None
    _mixture: Chances

    def chances(self) -> Chances:
        ref, state = self._view.ref, self._view.state
        situation = len(state.frozen), state.rating_matches // _RATING_MATCHES_PER_EQUILIBRIUM
        if situation != self._solved_for:
            opponents = [player for player in state.pool if ref.can_meet(player.ref)]
            # These are the frozen players that could take the learner's side.
            stand_ins = [p for p in state.pool if not ref.sides or p.ref.can_take(*ref.sides)]
            mixture = nash_mixture(opponents, stand_ins or opponents, state.payoffs)
            self._mixture = {state.frozen[name].ref: p for name, p in mixture.items()}
            self._solved_for = situation
        return self._mixture


class Fixed(Strategy):
    """Draws the opponents that the manifest lists, with the probabilities that it gives."""

    def chances(self) -> Chances:
        state = self._view.state
        present = {player.name: player.ref for player in state.pool}
        present |= {name: player.ref for name, player in state.learning.items()}
        entries = (entry for entry in self._spec.fixed or [] if entry.name in present)
        chances = {present[entry.name]: entry.probability for entry in entries}
        return {player: chances[player] for player in self._view.meetable(chances)}


class Ladder(Strategy):
    """Plays one opponent (a rung) until an evaluation beats it, and then moves to the next. After
    the listed rungs, each rung is a new snapshot."""

    def chances(self) -> Chances:
        return evenly([self.rung()])

    def rung(self) -> PlayerRef:
        view, rungs = self._view, self._rungs()
        unbeaten = [rung for rung in rungs if rung.name not in view.learner.beaten]
        return (unbeaten or view.snapshots_of(view.self_play_partners)[-1:] or rungs[-1:])[0]

    def climb(self, evaluation: Evaluation) -> bool:
        """Moves up if the evaluation beat the rung. True if the next rung is a new snapshot."""
        ladder, rung, beaten = self._spec.ladder, self.rung().name, self._view.learner.beaten
        assert ladder is not None
        result = next((other for other in evaluation.opponents if other.opponent == rung), None)
        decided = result.wins + result.losses if result else 0
        if not result or decided < ladder.min_matches or result.wins < ladder.win_rate * decided:
            return False
        if rung in ladder.rungs and rung not in beaten:
            beaten.append(rung)
        return set(ladder.rungs) <= set(beaten)

    def _rungs(self) -> list[PlayerRef]:
        assert self._spec.ladder is not None
        return [self._view.state.frozen[name].ref for name in self._spec.ladder.rungs]
