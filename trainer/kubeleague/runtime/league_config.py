"""What every part of a running league is told."""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial

import numpy as np
from pydantic import Field

from kubeleague.algorithms.ppo.batch_schedule import BatchSchedule
from kubeleague.algorithms.ppo.defaults import with_ppo_defaults
from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import Game
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust, as_input_error
from kubeleague.league.matchmaking.feasibility import check_feasible
from kubeleague.league.plan import LeaguePlan
from kubeleague.league.rules import GameRules
from kubeleague.league.state import LeagueState
from kubeleague.networks.architecture import Architecture
from kubeleague.probe.random_play import RandomPlay
from kubeleague.probe.reward_offsets import RewardOffsets, find_reward_offsets
from kubeleague.probe.seats import kinds_hiding_seat
from kubeleague.runtime.actor_config import ActorConfig, ScriptUse, check_scripts
from kubeleague.runtime.sides import choose_sides, manifest_allows, tied_sides
from kubeleague.runtime.stalls import StallWatch
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.wire.code import Code

# An actor's arrays have room for this many decisions in a step, unless a batch size asks for more.
_DECISIONS_PER_STEP = 1024


class LeagueConfig(ActorConfig):
    league: str
    spec: LeagueSpec
    tied_sides: dict[str, tuple[int, ...]]

    batch_schedules: dict[str, BatchSchedule]
    """By PPO player."""

    kinds_hiding_seat: list[int]
    """The kinds of seat whose observations do not tell the seat."""

    reward_offsets: RewardOffsets | None
    """What is taken off the rewards that PPO learns from."""

    reading: str | None
    """Says whether the seats were taken for rivals or for a team, where that was open."""

    if_cooperative: "LeagueConfig | None" = None
    """The setup to change to if training shows that the sides cooperate."""

    game_warnings: list[str] = Field(default_factory=list)
    """What was doubtful in the game's first matches."""

    @classmethod
    def of(
        cls,
        league: str,
        spec: LeagueSpec,
        code: Code,
        trust: Trust | None = None,
        stored: GameSpec | None = None,
    ) -> "LeagueConfig":
        """Build the game once, settle the defaults that depend on it, and refuse what it cannot do.

        Call it inside the code's `workspace`. By default, all code that the spec names is trusted.
        `stored` is the game of a league that resumes.
        """
        trust = trust or Trust(spec.code_references)
        watch, game_warnings = StallWatch(spec.game.name, spec.actors.stall_seconds), list[str]()
        with watch, closing(build_game(spec.game, 1, trust, warn=game_warnings.append)) as game:
            play = RandomPlay(game, spec.game, on_step=watch.restart)
            reading = choose_sides(spec.game, game, play, stored, partial(manifest_allows, spec))

            def under(game_spec: GameSpec) -> LeagueConfig:
                description = GameDescription.of(game, game_spec)
                # It plays at least one match, which the defaults need.
                reward_offsets = find_reward_offsets(play, description, game_spec)
                own = spec.model_copy(update={"game": game_spec})
                own = with_ppo_defaults(own, game, description.has_winner)
                return cls(
                    league=league,
                    spec=own.without_pod_templates(),
                    seed=own.seed,
                    game_spec=game_spec,
                    code=code,
                    trust=trust,
                    game=description,
                    tied_sides=tied_sides(own, description),
                    batch_schedules=_batch_schedules(own, game),
                    kinds_hiding_seat=kinds_hiding_seat(play, description, game_spec),
                    reward_offsets=reward_offsets,
                    reading=reading.explanation,
                    slots=slots_for(own, game),
                    stall_seconds=watch.seconds,
                )

            config = under(reading.game)
            if reading.if_cooperative:
                config.if_cooperative = under(reading.if_cooperative)
                config.random_return = reading.random_return
            _try_evaluations_params(game, config.spec)
            check_scripts(game, config.game_spec, trust, config._scripts())
        config.game_warnings = game_warnings
        for player in spec.players:
            if not player.scripted:
                if not config.game.seats_of(config.tied_sides.get(player.name)):
                    raise InputError(
                        f"{config.path(player.name)}.sides: all their seats are scripted"
                    )
                config.architecture(player.name)
        check_feasible(config.spec, config.rules)
        return config

    @property
    def rules(self) -> GameRules:
        return GameRules(
            self.game.sides, self.game.has_winner, self.tied_sides, self.game.is_discrete
        )

    def architecture(self, player: str) -> Architecture:
        spec, sides = self.spec.player(player), self.tied_sides.get(player)
        return Architecture.of(
            spec,
            self.game,
            sides,
            self.spec.game.mask_key,
            self.path(player),
            self.kinds_hiding_seat,
        )

    def training_matches(self, samples: Mapping[str, int]) -> int | None:
        """How many all actors together play at once, given each player's samples so far.

        Without a PPO player there is no limit.
        """
        schedules = self.batch_schedules.items()
        total = sum(schedule.matches(samples.get(player, 0)) for player, schedule in schedules)
        return max(total, self.spec.actors.matches or 0) if schedules else None

    def check_genome(self, player: str) -> None:
        """Before its networks are built. It imports torch, if the player evolves."""
        if cmaes := self.spec.player(player).cmaes:
            from kubeleague.algorithms.cmaes.genome import count_genes
            from kubeleague.algorithms.cmaes.strategy import check_genome

            check_genome(
                count_genes(self.architecture(player), self.trust), cmaes, self.path(player)
            )

    def plan(self, state: LeagueState) -> LeaguePlan:
        return LeaguePlan(self.spec, state, self.rules, ticket_size=max(1, self.slots // 2))

    def path(self, player: str) -> str:
        return f"spec.players[{self.spec.players.index(self.spec.player(player))}]"

    def _scripts(self) -> Iterator[ScriptUse]:
        for player in self.spec.players:
            if player.scripted:
                seats = self.game.seats_of(self.tied_sides.get(player.name))
                path = f"{self.path(player.name)}.scripted"
                yield ScriptUse(player.scripted, player.params, seats, path)
        for index, name in enumerate(self.spec.evaluation.opponents or []):
            if all(player.name != name for player in self.spec.players):
                path = f"spec.evaluation.opponents[{index}]"
                yield ScriptUse(name, {}, self.game.seats_of(None), path)


def _try_evaluations_params(game: Game, spec: LeagueSpec) -> None:
    if spec.evaluation.params:
        first = np.zeros(1, np.int64)
        try:
            with as_input_error("spec.game.params"):
                game.reset(
                    first,
                    first,
                    [{**draw_params(spec.game.drawn_params, 0), **spec.evaluation.params}],
                )
        except InputError as error:
            message = re.sub(
                r"^spec\.game\.(params|drawnParams)", "spec.evaluation.params", str(error)
            )
            raise InputError(message) from None


def slots_for(spec: LeagueSpec, game: Game) -> int:
    """The most matches that one actor plays at once."""
    fitting = [
        schedule.matches(0)
        if schedule.ppo.batch_size
        else max(1, _DECISIONS_PER_STEP // schedule.decisions_per_step)
        for schedule in _batch_schedules(spec, game).values()
    ]
    return spec.actors.matches or min([game.most_slots, *fitting])


def _batch_schedules(spec: LeagueSpec, game: Game) -> dict[str, BatchSchedule]:
    players = (player for player in spec.learning_players if not player.cmaes)
    return {player.name: BatchSchedule.of(player, game) for player in players}
