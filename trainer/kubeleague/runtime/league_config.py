"""A league's settings, completed from its game."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import Self

from pydantic import Field

from kubeleague.algorithms.interface import PlayerContext, RegisteredAlgorithm
from kubeleague.algorithms.registry import algorithm_for
from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import Game
from kubeleague.games.registry import build_game
from kubeleague.games.searchability import cannot_search, why_not_searchable
from kubeleague.games.spaces import Space
from kubeleague.games.symmetries import checked_symmetries
from kubeleague.games.user_code import Trust, as_input_error
from kubeleague.league.matchmaking.feasibility import check_feasible
from kubeleague.league.plan import LeaguePlan
from kubeleague.league.rules import GameRules
from kubeleague.league.state import LeagueState
from kubeleague.networks.architecture import Architecture
from kubeleague.networks.critic_architecture import with_critics
from kubeleague.probe.random_play import RandomPlay
from kubeleague.probe.reward_offsets import RewardOffsets, find_reward_offsets
from kubeleague.probe.seats import kinds_hiding_seat
from kubeleague.runtime.actor_config import ActorConfig, ScriptUse, check_scripts
from kubeleague.runtime.fork_source import open_fork_source
from kubeleague.runtime.match_params import check_match_params, read_tasks_file
from kubeleague.runtime.sides import choose_sides, manifest_allows, tied_sides
from kubeleague.runtime.stalls import StallWatch
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.curriculum import TaskSpec
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.players import PlayerSpec
from kubeleague.spec.sections.scripts import split_search
from kubeleague.spec.wire.code import Code


class LeagueConfig(ActorConfig):
    """A League's checked manifest, with the facts and defaults that come from probing its game."""

    league: str
    spec: LeagueSpec
    tied_sides: dict[str, tuple[int, ...]]

    tasks_from_file: list[TaskSpec] = Field(default_factory=list)

    turn_based: bool
    hides_information: bool
    symmetries: list[tuple[list[int], list[int]]]

    kinds_hiding_seat: list[int]
    """The kinds of seat whose observations do not show which seat is observing."""

    state_space: Space | None = None
    """The space of the game's state, if it has one and a critic asks for it."""

    reward_offsets: RewardOffsets | None
    """The amounts that are subtracted from the rewards that players learn from."""

    reading: str | None
    """Tells the user whether the seats are rivals or a team, if the manifest does not say."""

    if_cooperative: "LeagueConfig | None" = None
    """The config to switch to if training shows that the sides cooperate."""

    game_warnings: list[str] = Field(default_factory=list)

    @classmethod
    def of(
        cls,
        league: str,
        spec: LeagueSpec,
        code: Code,
        trust: Trust | None = None,
        stored: GameSpec | None = None,
    ) -> "LeagueConfig":
        """Builds the game once, fills in the defaults that depend on it, and checks the manifest.

        Call this inside the code's `workspace`. By default, all code that the spec names is
        trusted. `stored` is the game in the store, if the league resumes.
        """
        trust = trust or Trust(spec.code_references)
        if spec.fork and stored is None:
            stored = open_fork_source(spec.fork, code)[1].spec.game
        watch, game_warnings = StallWatch(spec.game.name, spec.actors.stall_seconds), list[str]()
        with watch, closing(build_game(spec.game, 1, trust, warn=game_warnings.append)) as game:
            play = RandomPlay(game, spec.game, on_step=watch.restart)
            sides = choose_sides(spec.game, game, play, stored, partial(manifest_allows, spec))
            build = partial(cls._build, league, spec, code, trust, game, play, sides.explanation)
            config = build(sides.game)
            if sides.if_cooperative:
                config.if_cooperative = build(sides.if_cooperative)
                config.random_return = sides.random_return
            check_match_params(game, config.spec, config.tasks_from_file, watch.restart)
            check_scripts(game, config.game_spec, trust, config._scripts())
        config.game_warnings = game_warnings
        config._check_networks()
        check_feasible(config.spec, config.rules)
        return config

    @classmethod
    def _build(
        cls,
        league: str,
        spec: LeagueSpec,
        code: Code,
        trust: Trust,
        game: Game,
        play: RandomPlay,
        reading: str | None,
        game_spec: GameSpec,
    ) -> Self:
        """The config for one choice of sides, which is written into `game_spec`."""
        spec = spec.model_copy(update={"game": game_spec})
        description = GameDescription.of(game, game_spec)
        # The offsets of one version of the game could change what is best in another.
        offsets = None if spec.curriculum else find_reward_offsets(play, description, game_spec)
        return cls(
            league=league,
            spec=spec.without_pod_templates(),
            seed=spec.seed,
            game_spec=game_spec,
            code=code,
            trust=trust,
            game=description,
            tied_sides=tied_sides(spec, description),
            tasks_from_file=read_tasks_file(spec, code.folders),
            turn_based=game.turn_based,
            hides_information=game.hides_information,
            why_not_searchable=why_not_searchable(game),
            symmetries=checked_symmetries(game),
            kinds_hiding_seat=kinds_hiding_seat(play, description, game_spec),
            state_space=_state_space(spec, game),
            reward_offsets=offsets,
            reading=reading,
            slots=slots_for(spec, game, trust),
            stall_seconds=spec.actors.stall_seconds,
            device=spec.actors.device,
            trains_by_search=any(p.algorithm_settings.simulations_at_play for p in spec.players),
        )._with_algorithms_defaults()

    @property
    def rules(self) -> GameRules:
        game = self.game
        return GameRules(game.sides, game.has_winner, self.tied_sides, game.is_discrete)

    def architecture(self, player: str) -> Architecture:
        spec, sides = self.spec.player(player), self.tied_sides.get(player)
        mask_key, path = self.spec.game.mask_key, self.path(player)
        planned = Architecture.of(spec, self.game, sides, mask_key, path, self.kinds_hiding_seat)
        planned = with_critics(planned, spec, self.game, self.state_space, path)
        return self.algorithm(player).networks(planned)

    def algorithm(
        self, name: str, tuned: Mapping[str, float] | None = None, *, is_cloning: bool = False
    ) -> RegisteredAlgorithm:
        """`tuned` are the settings that the player has inherited in a population."""
        player = self.spec.player(name)
        if tuned:
            player = player.with_settings(player.algorithm_settings.tuned(tuned))
        context = PlayerContext(
            self.spec,
            player,
            self.path(name),
            self.trust,
            self.game,
            self.turn_based,
            hides_information=self.hides_information,
            why_not_searchable=self.why_not_searchable,
            symmetries=self.symmetries,
            folders=self.code.folders,
            is_cloning=is_cloning,
        )
        return algorithm_for(context)

    def check_recorded_play(self, state: LeagueState) -> None:
        """Reads all `imitation.data` that is still to be cloned. Call this inside the workspace."""
        for name in (player.name for player in self.spec.players if player.imitation):
            if name not in state.learning or state.learning[name].is_cloning:
                self.algorithm(name, is_cloning=True).check(self.architecture(name))

    def plan(self, state: LeagueState) -> LeaguePlan:
        ticket_size = max(1, self.slots // 2)
        return LeaguePlan(self.spec, state, self.rules, ticket_size, self.tasks_from_file)

    def path(self, player: str) -> str:
        return f"spec.players[{self.spec.players.index(self.spec.player(player))}]"

    def _with_algorithms_defaults(self) -> Self:
        players = [
            p.with_settings(self.algorithm(p.name).settings_with_defaults()) if p.learns else p
            for p in self.spec.players
        ]
        return self.model_copy(update={"spec": self.spec.model_copy(update={"players": players})})

    def _check_networks(self) -> None:
        for name in (player.name for player in self.spec.players if not player.scripted):
            if not self.game.seats_of(self.tied_sides.get(name)):
                raise InputError(f"{self.path(name)}.sides: all their seats are scripted")
            self.architecture(name)  # Raises if the model does not fit the game.

    def _scripts(self) -> Iterator[ScriptUse]:
        for player in self.spec.players:
            if player.scripted:
                seats = self.game.seats_of(self.tied_sides.get(player.name))
                path = f"{self.path(player.name)}.scripted"
                yield ScriptUse(player.scripted, player.params, seats, path)
        for index, name in enumerate(self.spec.evaluation.opponents or []):
            (listed, simulations), path = split_search(name), f"spec.evaluation.opponents[{index}]"
            if simulations and self.why_not_searchable:
                raise InputError(f"{path}: {cannot_search(self.why_not_searchable)}")
            if all(player.name != listed for player in self.spec.players):
                yield ScriptUse(name, {}, self.game.seats_of(None), path)
        for player in self.spec.players:
            yield from self._teacher_as_script(player)

    def _teacher_as_script(self, player: PlayerSpec) -> Iterator[ScriptUse]:
        """Yields a teacher that is a script, and checks any other."""
        if not (player.imitation and player.imitation.teacher):
            return
        name, simulations = split_search(player.imitation.teacher)
        path, teacher = f"{self.path(player.name)}.imitation.teacher", name.partition("@")[0]
        if simulations and self.why_not_searchable:
            raise InputError(f"{path}: {cannot_search(self.why_not_searchable)}")
        seats = self.game.seats_of(self.tied_sides.get(player.name))
        if not set(seats) <= set(self.game.seats_of(self.tied_sides.get(teacher))):
            raise InputError(f"{path}: {name} does not play all of {player.name}'s sides")
        is_listed = any(other.name == name for other in self.spec.players)
        if not (is_listed or player.imitation.teaching_snapshot):
            yield ScriptUse(name, {}, seats, path)


def _state_space(spec: LeagueSpec, game: Game) -> Space | None:
    if not any(player.critic and player.critic.input == "state" for player in spec.players):
        return None
    with as_input_error("spec.game"):
        return (
            None
            if game.state_space is None
            else describe_space(game.state_space, spec.game.max_entities)
        )


def slots_for(spec: LeagueSpec, game: Game, trust: Trust) -> int:
    """The most matches that one actor plays at once."""
    description = GameDescription.of(game, spec.game)
    limits = (
        algorithm_for(PlayerContext(spec, player, "", trust, description, game.turn_based)).slots()
        for player in spec.learning_players
    )
    return spec.actors.matches or min([game.most_slots, *filter(None, limits)])
