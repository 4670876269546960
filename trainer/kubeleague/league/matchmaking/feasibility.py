"""Refuses a manifest whose players, strategies or conditions make no sense for its game."""

from collections.abc import Iterator

from kubeleague.errors import InputError
from kubeleague.league.matchmaking.lineups import open_sides
from kubeleague.league.rules import GameRules
from kubeleague.league.tickets import PlayerRef
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.players import PlayerSpec

_NEED_TWO_SIDES = ("nash", "ladder")
_NEED_A_WINNER = ("quality", *_NEED_TWO_SIDES)

Problems = Iterator[tuple[str, str]]


def check_feasible(spec: LeagueSpec, rules: GameRules) -> None:
    for path, problem in _FeasibilityCheck(spec, rules).problems():
        raise InputError(f"spec.{path}: {problem}")


class _FeasibilityCheck:
    """Lists a manifest's settings that cannot work in its game, each with its field's path."""

    def __init__(self, spec: LeagueSpec, rules: GameRules) -> None:
        self._spec, self._rules = spec, rules
        self._frozen = [player.name for player in spec.players if not player.learns]
        self._learners = [player.name for player in spec.learning_players]

    def problems(self) -> Problems:
        for index, player in enumerate(self._spec.players):
            if player.learns:
                for field, problem in (*self._of_winning(player), *self._of_sides(player)):
                    yield f"players[{index}].{field}", problem
        yield from self._of_evaluation()
        yield from self._of_stages()

    def _of_stages(self) -> Problems:
        stages = (self._spec.curriculum and self._spec.curriculum.stages) or []
        alone = [p.name for p in self._spec.learning_players if p.opponents.strategy == "self"]
        for index, until in enumerate(stage.until for stage in stages):
            path = f"curriculum.stages[{index}].until"
            if until and (until.win_rate or until.rating is not None):
                if not self._rules.has_winner:
                    yield path, f"nobody wins {self._spec.game.name}; use meanReturn or steps"
                if until.win_rate and alone:
                    yield path, f"{alone[0]} plays only itself, so it has no winRate; use rating"

    def _of_winning(self, player: PlayerSpec) -> Problems:
        if not self._rules.has_winner:
            problem = f"this goes by win rates, but nobody wins {self._spec.game.name}"
            if player.role != "main":
                yield "role", problem
            if player.opponents.strategy in _NEED_A_WINNER:
                yield "opponents.strategy", problem
            if player.snapshot.win_rate is not None:
                yield "snapshot.winRate", problem

    def _of_sides(self, player: PlayerSpec) -> Problems:
        name, opponents, sides = player.name, player.opponents, self._rules.sides
        for side in open_sides(list(map(self._ref, [name, *self._frozen])), len(sides)):
            problem = f"cannot take the side {sides[side]!r}, and neither can any frozen player"
            yield "sides", f"{name} {problem}; it needs one to start against"
        if opponents.strategy in _NEED_TWO_SIDES and len(sides) > 2:
            yield "opponents.strategy", f"{opponents.strategy} needs two sides, not {len(sides)}"
        rivals = [other for other in self._learners if self._can_meet(name, other)]
        if opponents.strategy == "ladder" and not rivals:
            problem = f"{name} cannot meet its own snapshots, and no other player learns"
            yield "opponents.strategy", f"{problem}; use `fixed`"
        if opponents.strategy == "live":
            tied = [other for other in self._frozen if other in self._rules.tied_sides]
            if not any(self._can_meet(name, o) for o in (*self._learners, *tied) if o != name):
                yield "opponents.strategy", "live needs another learning player that it can meet"
        if player.role == "mainExploiter" and opponents.strategy is None:
            mains = [other.name for other in self._spec.learning_players if other.role == "main"]
            if not any(self._can_meet(name, main) for main in mains):
                yield "sides", f"{name} has no side from which to meet a main player"
        named = {
            "fixed": [entry.name for entry in opponents.fixed or []],
            "ladder.rungs": opponents.ladder.rungs if opponents.ladder else [],
        }
        for field, others in named.items():
            for place, other in enumerate(others):
                if not self._can_meet(name, other.partition("@")[0]):
                    problem = f"{other} has no side from which to meet {name}"
                    yield f"opponents.{field}[{place}]", problem

    def _of_evaluation(self) -> Problems:
        spec, first = self._spec, self._learners[0]
        for index, name in enumerate(spec.evaluation.opponents or []):
            if not any(self._can_meet(learner, name) for learner in self._learners):
                problem = f"{name} has no side from which to meet a learning player"
                yield f"evaluation.opponents[{index}]", problem
        if spec.stop.win_rate is not None:
            if not self._rules.has_winner:
                yield "stop.winRate", f"nobody wins {spec.game.name}; use meanReturn"
            opponents = spec.evaluation.opponents or [spec.anchor.name]
            if not any(self._can_meet(first, opponent) for opponent in opponents):
                yield "stop.winRate", f"no evaluation opponent can meet {first}"

    def _can_meet(self, player: str, other: str) -> bool:
        return len(self._rules.sides) > 1 and self._ref(player).can_meet(self._ref(other))

    def _ref(self, name: str) -> PlayerRef:
        return PlayerRef(name, sides=self._rules.tied_sides.get(name))
