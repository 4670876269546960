from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from kubeleague.league.matchmaking.lineups import Chances
from kubeleague.league.rules import GameRules
from kubeleague.league.state import LeagueState
from kubeleague.league.tickets import PlayerRef
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.opponents import Weighting
from kubeleague.spec.sections.players import Role
from kubeleague.spec.sections.snapshots import Gate


def pfsp_weight(weighting: Weighting, x: float) -> float:
    match weighting:
        case "squared":
            return (1 - x) ** 2
        case "variance":
            return x * (1 - x)
        case "capped":
            return min(0.5, 1 - x)
        case "linear":
            return 1 - x


class OpponentView:
    """One learning player's view of the league: the opponents that it can meet, its win rates
    against them, and when it gets a snapshot. Matchmaking strategies choose from this view."""

    def __init__(self, name: str, spec: LeagueSpec, state: LeagueState, rules: GameRules) -> None:
        self.name, self.spec, self.learner = name, spec.player(name), state.learning[name]
        self.ref = self.learner.ref
        self.state, self.rules = state, rules
        self.traits = self.spec.algorithm_settings.traits
        self._learners = spec.learning_players
        self._stops_at_a_pool_size = spec.stop.pool_size is not None

    @cached_property
    def gate(self) -> Gate:
        gate = self.spec.snapshot.gate
        if self._stops_at_a_pool_size:  # A slowing gate would take too long to fill the pool.
            gate = replace(gate, slows_with_age=False)
        if self.spec.opponents.strategy == "ladder":
            return Gate(every_steps=None)
        if self.spec.opponents.strategy == "self" or not self.rules.has_winner:
            return Gate(gate.every_steps, slows_with_age=gate.slows_with_age)
        return gate

    @cached_property
    def others(self) -> list[PlayerRef]:
        """The other learning players that it can meet."""
        others = (self.state.learning[p.name].ref for p in self._learners if p is not self.spec)
        return self.meetable(others)

    @cached_property
    def self_play_partners(self) -> list[PlayerRef]:
        """The player itself or, if it is tied to sides, the learning players of the other sides."""
        foreign = [side for side in range(len(self.rules.sides)) if not self.ref.can_take(side)]
        if not foreign:
            return [self.ref]
        able = [other for other in self.others if any(map(other.can_take, foreign))]
        return [other for other in able if other in self.live("main")] or able

    def live(self, role: Role) -> list[PlayerRef]:
        """The learning players of this role that the player can meet, which may include itself."""
        players = (p for p in self._learners if p.role == role)
        return self.meetable(self.state.learning[player.name].ref for player in players)

    def learns_from_any_match(self, name: str) -> bool:
        player = next((player for player in self._learners if player.name == name), None)
        if player and self.state.learning[name].is_cloning:
            return bool(player.imitation and player.imitation.teacher)
        return player is not None and not player.algorithm_settings.traits.schedules_matches

    def pool(self) -> list[PlayerRef]:
        return self.meetable(player.ref for player in self.state.pool)

    def snapshots_of(self, players: Sequence[PlayerRef]) -> list[PlayerRef]:
        """The snapshots of these players that are in the pool, the oldest first."""
        names = {player.name for player in players}
        return [snapshot.ref for snapshot in self.state.pool if snapshot.origin in names]

    def meetable(self, players: Iterable[PlayerRef]) -> list[PlayerRef]:
        return list(filter(self.ref.can_meet, players)) if len(self.rules.sides) > 1 else []

    def knows(self, opponent: PlayerRef) -> bool:
        """Whether the player has met this opponent often enough to trust its win rate."""
        least = 1 if self.gate.win_rate is None else self.spec.snapshot.min_matches
        return self.state.payoffs.matches(self.name, opponent.name) >= least

    def win_rate(self, opponent: PlayerRef) -> float:
        """The win rate, or 0.5 until the player `knows` the opponent. Otherwise PFSP would stop
        drawing an opponent after a few lucky wins, and the snapshot gate would wait for ever."""
        payoffs = self.state.payoffs
        return payoffs.win_rate(self.name, opponent.name) if self.knows(opponent) else 0.5

    def pfsp(self, candidates: Sequence[PlayerRef], weighting: Weighting | None = None) -> Chances:
        """Prioritised fictitious self-play: weights each candidate by the win rate against it."""
        by_role: Weighting = "capped" if self.spec.role == "leagueExploiter" else "squared"
        weighting = weighting or self.spec.opponents.weighting or by_role
        return {other: pfsp_weight(weighting, self.win_rate(other)) for other in candidates}
