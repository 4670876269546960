"""The league as one learning player sees it: whom it can meet, and how it fares against them."""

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
        if self._stops_at_a_pool_size:  # It would take for ever to get there.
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
        """Whom self-play sets it against: itself or, if it is tied, the other sides' learners."""
        foreign = [side for side in range(len(self.rules.sides)) if not self.ref.can_take(side)]
        if not foreign:
            return [self.ref]
        able = [other for other in self.others if any(map(other.can_take, foreign))]
        return [other for other in able if other in self.live("main")] or able

    def live(self, role: Role) -> list[PlayerRef]:
        """Itself too, if it has the role and can meet itself."""
        players = (p for p in self._learners if p.role == role)
        return self.meetable(self.state.learning[player.name].ref for player in players)

    def learns_from_any_match(self, name: str) -> bool:
        learners = (player for player in self._learners if player.name == name)
        return any(not player.algorithm_settings.traits.schedules_matches for player in learners)

    def pool(self) -> list[PlayerRef]:
        return self.meetable(player.ref for player in self.state.pool)

    def snapshots_of(self, players: Sequence[PlayerRef]) -> list[PlayerRef]:
        """Those in the pool, the oldest first."""
        names = {player.name for player in players}
        return [snapshot.ref for snapshot in self.state.pool if snapshot.origin in names]

    def meetable(self, players: Iterable[PlayerRef]) -> list[PlayerRef]:
        return list(filter(self.ref.can_meet, players)) if len(self.rules.sides) > 1 else []

    def knows(self, opponent: PlayerRef) -> bool:
        """Whether they have met often enough for the snapshot gate."""
        least = 1 if self.gate.win_rate is None else self.spec.snapshot.min_matches
        return self.state.payoffs.matches(self.name, opponent.name) >= least

    def win_rate(self, opponent: PlayerRef) -> float:
        """Even until it knows the opponent. After a few lucky wins PFSP would not draw that one
        again, and the gate would wait for it for ever."""
        payoffs = self.state.payoffs
        return payoffs.win_rate(self.name, opponent.name) if self.knows(opponent) else 0.5

    def pfsp(self, candidates: Sequence[PlayerRef], weighting: Weighting | None = None) -> Chances:
        by_role: Weighting = "capped" if self.spec.role == "leagueExploiter" else "squared"
        weighting = weighting or self.spec.opponents.weighting or by_role
        return {other: pfsp_weight(weighting, self.win_rate(other)) for other in candidates}
