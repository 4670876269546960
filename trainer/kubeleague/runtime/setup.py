"""What every part of a running league is told."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any, Self

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription, matching
from kubeleague.games.drawing import draw_params
from kubeleague.games.interface import Game
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust, blaming
from kubeleague.league.plan import LeaguePlan
from kubeleague.league.rules import Rules
from kubeleague.league.state import LeagueState
from kubeleague.policies.blueprint import Blueprint
from kubeleague.policies.scripted import Scripts
from kubeleague.spec.base import Data
from kubeleague.spec.code import Code
from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.ppo import PpoSpec

_SAMPLES_PER_ACTOR = 8192
# Fewer ticks in a batch would cut the advantage traces, and a memory's runs, too short.
_LEAST_TICKS_PER_BATCH = 16
_LEAST_RUNS_PER_BATCH = 4


def batch_size(ppo: PpoSpec, actors: int) -> int:
    return ppo.batch_size or _SAMPLES_PER_ACTOR * actors


class Setup(Data):
    league: str
    spec: LeagueSpec
    code: Code
    game: GameDescription
    tied_sides: dict[str, tuple[int, ...]]

    slots: int
    """How many matches an actor plays at once."""

    @classmethod
    def of(cls, league: str, spec: LeagueSpec, code: Code) -> Self:
        """Build the game once, and refuse what the manifest asks of it but it cannot do.

        Call it inside the code's `workspace`.
        """
        trust = Trust(spec.code_references)
        with closing(build_game(spec.game, 1, trust)) as game:
            description = GameDescription.of(game, spec.game)
            setup = cls(
                league=league,
                spec=spec,
                code=code,
                game=description,
                tied_sides=_tied_sides(spec, description),
                slots=slots_for(spec, game),
            )
            begin_a_match(game, spec)
            scripts = Scripts(game, description, trust, np.random.default_rng(0))
            for script, params, seats, path in setup._scripts():
                scripts.check(script, params, seats, path)
        for player in spec.learning_players:
            setup.blueprint(player.name)
            setup._check_has_opponents(player.name)
        if spec.stop.win_rate is not None and not description.has_winner:
            raise InputError(f"spec.stop.winRate: nobody wins {spec.game.name}; use meanReturn")
        setup._check_evaluation()
        return setup

    @property
    def trust(self) -> Trust:
        return Trust(self.spec.code_references)

    @property
    def rules(self) -> Rules:
        return Rules(self.game.sides, self.game.has_winner, self.tied_sides)

    def blueprint(self, player: str) -> Blueprint:
        spec, sides = self.spec.player(player), self.tied_sides.get(player)
        return Blueprint.of(spec, self.game, sides, self.spec.game.mask_key, self._path(player))

    def plan(self, state: LeagueState) -> LeaguePlan:
        return LeaguePlan(self.spec, state, self.rules, ticket_size=max(1, self.slots // 2))

    def _path(self, player: str) -> str:
        return f"spec.players[{self.spec.players.index(self.spec.player(player))}]"

    def _scripts(self) -> Iterator[tuple[str, dict[str, Any], list[int], str]]:
        """Each use of a script: its name, params and seats, and the field that names it."""
        for index, entry in enumerate(self.spec.game.scripted_seats):
            seats = self.game.scripted_seats(index)
            yield entry.scripted, entry.params, seats, f"spec.game.scriptedSeats[{index}].scripted"
        for player in self.spec.players:
            if player.scripted:
                seats = self.game.seats_of(self.tied_sides.get(player.name))
                yield player.scripted, player.params, seats, f"{self._path(player.name)}.scripted"
        for index, name in enumerate(self.spec.evaluation.opponents or []):
            if all(player.name != name for player in self.spec.players):
                yield name, {}, self.game.seats_of(None), f"spec.evaluation.opponents[{index}]"

    def _check_has_opponents(self, learner: str) -> None:
        if not self.game.seats_of(self.tied_sides.get(learner)):
            raise InputError(f"{self._path(learner)}.sides: all their seats are scripted")
        company = [learner, *(player.name for player in self.spec.players if not player.learns)]
        for side, name in enumerate(self.game.sides):
            if not any(side in self.tied_sides.get(player, [side]) for player in company):
                raise InputError(
                    f"{self._path(learner)}.sides: {learner} cannot take the side {name!r}, and "
                    "neither can any scripted player; it needs one to start against"
                )

    def _check_evaluation(self) -> None:
        """Two players that are both tied to the same single side never meet."""

        def can_meet(learner: str, opponent: str) -> bool:
            every = range(len(self.game.sides))
            sides = (self.tied_sides.get(name, every) for name in (learner, opponent))
            return len(set().union(*sides)) > 1

        spec, learners = self.spec, [player.name for player in self.spec.learning_players]
        for index, name in enumerate(spec.evaluation.opponents or []):
            if not any(can_meet(learner, name) for learner in learners):
                problem = f"{name} has no side from which to meet a learning player"
                raise InputError(f"spec.evaluation.opponents[{index}]: {problem}")
        opponents = spec.evaluation.opponents or [spec.anchor.name]
        if spec.stop.win_rate is not None and not any(can_meet(learners[0], o) for o in opponents):
            raise InputError(f"spec.stop.winRate: no evaluation opponent can meet {learners[0]}")


def begin_a_match(game: Game, spec: LeagueSpec) -> None:
    """In slot 0."""
    first = np.zeros(1, np.int64)
    with blaming("spec.game"):
        game.reset(first, first, [draw_params(spec.game.drawn_params, seed=0)])


def slots_for(spec: LeagueSpec, game: Game) -> int:
    samples_per_tick = []
    for player in spec.learning_players:
        models = [player.model, *(network.model for network in player.networks if network.model)]
        ticks = _LEAST_TICKS_PER_BATCH
        if any(model.memory for model in models):
            ticks = max(ticks, _LEAST_RUNS_PER_BATCH * player.ppo.sequence_length)
        samples_per_tick.append(batch_size(player.ppo, 1) // ticks)
    fitting = min(samples_per_tick) // (1 if game.turn_based else len(game.seats))
    return spec.actors.matches or max(1, min(game.most_slots, fitting))


def _tied_sides(spec: LeagueSpec, game: GameDescription) -> dict[str, tuple[int, ...]]:
    sides = {
        player.name: tuple(matching(game.sides, player.sides, f"spec.players[{index}].sides"))
        for index, player in enumerate(spec.players)
        if player.sides
    }
    return {player: own for player, own in sides.items() if len(own) < len(game.sides)}
