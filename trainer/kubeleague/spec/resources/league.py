import operator
from typing import Literal, NamedTuple, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from kubeleague.spec.base import (
    KEYED_BY_NAME,
    LARGEST_INTEGER,
    Count,
    FieldError,
    FreeForm,
    Section,
    Share,
    refuse_duplicates,
)
from kubeleague.spec.sections.checkpoint import CheckpointSpec
from kubeleague.spec.sections.curriculum import CurriculumSpec
from kubeleague.spec.sections.fork import ForkSpec
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.placement import LearnersSpec, PodsSpec, RunSpec
from kubeleague.spec.sections.players import PlayerSpec
from kubeleague.spec.sections.population import PopulationSpec
from kubeleague.spec.sections.relations import check_pool, check_relations, check_shards
from kubeleague.spec.sections.scripts import ENVPOOL, RANDOM, PlayerOrScript, split_search
from kubeleague.spec.sections.snapshots import PoolSpec

MAX_PLAYERS = 64


class DataAccess(NamedTuple):
    """The Secrets and claims through which one learner pod reads its players' recorded play."""

    secrets: list[str]
    claims: list[str]


class EvaluationSpec(Section):
    """Matches that measure a frozen copy of each learning player. Nobody trains on them."""

    every_steps: Count = 500_000
    """The player's own steps between evaluations. There is also one when training ends."""

    matches: int = Field(200, ge=0, le=1_000_000)
    """The matches against each opponent, with sides swapped. 0 turns evaluation off."""

    opponents: list[PlayerOrScript] | None = Field(None, min_length=1, max_length=16)
    """The opponents: frozen players from `players`, or scripts such as `mcts:100`, which do not
    join the pool. `NAME+search:N` is a frozen player with search. Default: the anchor."""

    greedy: bool = False
    """Whether the player takes its most likely action instead of sampling one."""

    params: FreeForm = Field(default_factory=dict)
    """Overrides of `game.params` for these matches. They may not change the seats or spaces."""


class RatingsSpec(Section):
    """The matches between frozen players from which their ratings are computed."""

    share: Share = 0.02
    """The number of rating matches per training match. The playoff, which picks the best player at
    the end, plays up to twice as many."""

    min_matches: int = Field(100, ge=1, le=1_000_000)
    """The rating matches that every frozen player must have played before the league ends."""


class StopSpec(Section):
    """When training ends: at the first condition that is met. With none, it runs until stopped."""

    steps: Count | None = None
    """Stop after this many training steps. In a turn-based game, every seat's move is a step."""

    matches: Count | None = None
    """Stop after this many finished training matches."""

    seconds: float | None = Field(None, gt=0)
    """Stop after this much training time, summed over all runs."""

    pool_size: Count | None = None
    """Stop when the pool holds this many frozen players, counting snapshots and listed players."""

    win_rate: Share | None = None
    """Stop when the first learning player scores this against every opponent of one evaluation."""

    mean_return: float | None = None
    """Stop when the first learning player reaches this mean return in one evaluation."""


class LeagueSpec(RunSpec):
    """A League's `spec`: the game, the players, how they train and where they run."""

    seed: int = Field(0, ge=0, le=LARGEST_INTEGER)
    """The seed of the initial weights, the matchmaking and every match."""

    game: GameSpec

    players: list[PlayerSpec] = Field(
        default_factory=lambda: [PlayerSpec(name="main")],
        validate_default=True,
        max_length=MAX_PLAYERS,
        json_schema_extra=KEYED_BY_NAME,
    )
    """The league's players. Default: one learning player, `main`, and `random` as the anchor."""

    curriculum: CurriculumSpec | None = Field(None, exclude_if=operator.not_)
    fork: ForkSpec | None = Field(None, exclude_if=operator.not_)
    pool: PoolSpec = Field(default_factory=PoolSpec)
    population: PopulationSpec | None = None
    evaluation: EvaluationSpec = Field(default_factory=EvaluationSpec)
    ratings: RatingsSpec = Field(default_factory=RatingsSpec)
    stop: StopSpec = Field(default_factory=StopSpec)
    learners: LearnersSpec = Field(default_factory=LearnersSpec)

    @property
    def sections(self) -> dict[str, PodsSpec]:
        return super().sections | {"learner": self.learners}

    @property
    def learning_players(self) -> list[PlayerSpec]:
        return [player for player in self.players if player.learns]

    @property
    def learner_groups(self) -> int:
        """The number of groups of shards. Each group trains some of the learning players."""
        return min(self.learners.replicas or MAX_PLAYERS, len(self.learning_players))

    @property
    def learner_pods(self) -> int:
        return self.learner_groups * self.learners.shards

    def players_of_learner(self, index: int) -> list[PlayerSpec]:
        """Learner pods are dealt to the groups in turn, so more shards only add pods at the end."""
        return self.learning_players[index % self.learner_groups :: self.learner_groups]

    def data_of_learner(self, index: int) -> DataAccess:
        specs = [player.imitation for player in self.players_of_learner(index) if player.imitation]
        secrets = sorted({spec.secret_name for spec in specs if spec.secret_name})
        return DataAccess(secrets, sorted({spec.claim_name for spec in specs if spec.claim_name}))

    def gpus_of_learner(self, index: int) -> int:
        """The GPUs of a learner pod. It gets none if all its players' algorithms run on the CPU."""
        players = self.players_of_learner(index)
        uses_gpu = any(player.algorithm_settings.traits.uses_gpu for player in players)
        return self.learners.gpus if uses_gpu else 0

    @property
    def sources(self) -> list[tuple[str | None, str | None]]:
        sources: list[ForkSpec | CheckpointSpec | None] = [self.fork]
        sources += [player.checkpoint for player in self.players]
        return [(source.store, source.secret_name) for source in sources if source]

    @property
    def anchor(self) -> PlayerSpec:
        return next(player for player in self.players if player.anchor)

    def player(self, name: str) -> PlayerSpec:
        return next(player for player in self.players if player.name == name)

    def cloner_for(self, player: PlayerSpec) -> PlayerSpec | None:
        """The player whose clone `player` starts from. An exploiter shares a main player's clone,
        unless it has a start or a reset target of its own."""
        if player.imitation:
            return player
        if player.role == "main" or player.checkpoint or player.reset.to not in (None, "start"):
            return None
        for main in self.players:
            if main.imitation and main.role == "main":
                # The clone brings its critic along, so the exploiter need not ask for one.
                as_cloned = player.model_copy(update={"critic": player.critic or main.critic})
                if as_cloned.shape == main.shape:
                    return main
        return None

    @property
    def code_references(self) -> frozenset[str]:
        """Every name in the manifest that may import a module."""
        names = [
            self.game.name,
            *(model.type for player in self.players for model in player.models),
            *(player.algorithm.name for player in self.players if player.algorithm),
            *(entry.scripted for entry in self.game.scripted_seats),
            *(player.scripted for player in self.players),
            *(player.imitation.teacher for player in self.players if player.imitation),
            *(self.evaluation.opponents or []),
        ]
        return frozenset(name for name in names if name)

    @field_validator("players")
    @classmethod
    def _has_a_learner_and_an_anchor(cls, players: list[PlayerSpec]) -> list[PlayerSpec]:
        refuse_duplicates(players, "player")
        if not any(player.learns for player in players):
            warm = any(player.checkpoint for player in players)
            hint = "; add `role: main` to learn on from a checkpoint" if warm else ""
            raise ValueError(f"a league needs a learning player, such as {{name: main}}{hint}")
        anchors = [index for index, player in enumerate(players) if player.anchor]
        if len(anchors) > 1:
            raise FieldError(anchors[1], "anchor", problem="only one player can be the anchor")
        return players if anchors else _with_random_anchor(players)

    @model_validator(mode="after")
    def _can_evaluate(self) -> Self:
        learning = [player.name for player in self.learning_players]
        imported = [player.name for player in self.players if player.checkpoint]
        opponents = self.evaluation.opponents or []
        for index, name in enumerate(opponents):
            if name in opponents[:index]:
                problem = f"duplicate opponent {name!r}"
            elif (player := split_search(name)[0]) in learning:
                problem = f"{player!r} learns, but an opponent must be frozen"
            elif player != name and player not in imported:
                problem = f"only a player with a `checkpoint` can search, and {player!r} has none"
            else:
                continue
            raise FieldError("evaluation", "opponents", index, problem=problem)
        needs_evaluation = self.stop.win_rate is not None or self.stop.mean_return is not None
        if needs_evaluation and not self.evaluation.matches:
            problem = "must be above 0, or stop.winRate and stop.meanReturn are never met"
            raise FieldError("evaluation", "matches", problem=problem)
        return self

    @model_validator(mode="after")
    def _can_vary_its_game(self) -> Self:
        if self.curriculum and self.game.name.startswith(ENVPOOL):
            problem = "all of EnvPool's matches share their parameters; use the gymnasium: form"
            raise FieldError("curriculum", problem=problem)
        for player in self.learning_players if self.game.rewards else ():
            if player.algorithm_settings.simulations_at_play:
                problem = f"{player.name} learns by search, which sees only the game's own rewards"
                raise FieldError("game", "rewards", problem=problem)
        return self

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        check_relations(self.players, self.evaluation.matches)
        if self.population:
            self.population.check(self.players, self.evaluation.matches)
        check_shards(self.players, self.learners.shards)
        check_pool(self.players, self.pool, self.stop.pool_size)
        return self


def _with_random_anchor(players: list[PlayerSpec]) -> list[PlayerSpec]:
    for index, player in enumerate(players):
        if player.scripted == RANDOM:
            anchor = player.model_copy(update={"anchor": True})
            return [*players[:index], anchor, *players[index + 1 :]]
    for index, player in enumerate(players):
        if player.name == RANDOM:
            problem = f"{RANDOM!r} is the default anchor's name; add `scripted: {RANDOM}` or rename"
            raise FieldError(index, "name", problem=problem)
    return [*players, PlayerSpec(name=RANDOM, scripted=RANDOM, anchor=True)]


class Metadata(Section):
    """Kubernetes' object metadata, of which only the name matters here."""

    model_config = ConfigDict(extra="ignore")

    # The limit leaves room for a pod's role, epoch, index and attempt. A Service has this name too.
    name: str = Field(pattern=r"^[a-z]([-a-z0-9]*[a-z0-9])?$", max_length=40)
    """The resource's name: lowercase letters, digits and `-`, starting with a letter."""


class League(Section):
    """A self-play league: a game, the players that learn it and the pool of their opponents."""

    api_version: Literal["kubeleague.dev/v1alpha1"]
    kind: Literal["League"]
    metadata: Metadata
    spec: LeagueSpec
