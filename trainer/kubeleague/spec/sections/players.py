import operator
from typing import Any, Literal, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from kubeleague.spec.algorithms.alphazero import AlphaZeroSpec
from kubeleague.spec.algorithms.base import AlgorithmSettings
from kubeleague.spec.algorithms.cmaes import CmaesSpec
from kubeleague.spec.algorithms.dqn import DqnSpec
from kubeleague.spec.algorithms.imitation import ImitationSpec
from kubeleague.spec.algorithms.plugin import PluginSpec
from kubeleague.spec.algorithms.ppo import PpoSpec
from kubeleague.spec.algorithms.registry import ALGORITHMS, SECTIONS
from kubeleague.spec.algorithms.sac import SacSpec
from kubeleague.spec.base import (
    KEYED_BY_NAME,
    FieldError,
    FreeForm,
    Name,
    Section,
    ShortText,
    refuse_duplicates,
)
from kubeleague.spec.sections.checkpoint import CheckpointSpec
from kubeleague.spec.sections.critic import CriticSpec
from kubeleague.spec.sections.model import ModelSpec, NetworkSpec
from kubeleague.spec.sections.opponents import OpponentsSpec, StrategyName
from kubeleague.spec.sections.scripts import Script
from kubeleague.spec.sections.snapshots import ResetSpec, SnapshotSpec

BEST = "best"
NO_MEMORY_MODEL = "it cannot train a model with memory; remove model.memory, or use ppo"

Role = Literal["main", "mainExploiter", "leagueExploiter"]

MODEL_FIELDS = ("model", "networks")
TRAINING_FIELDS = ("role", "critic", *SECTIONS, "opponents", "snapshot", "reset")
_RESET_CHANCES: dict[Role, float] = {"main": 0, "mainExploiter": 1, "leagueExploiter": 0.25}
_SELF_PLAY_SHARES: dict[StrategyName | None, float] = {"window": 0.5, "quality": 0.8}


class PlayerSpec(Section):
    """One player of a league. It learns, unless `scripted` or `checkpoint` makes it frozen."""

    name: Name
    """The player's name: a letter, then letters, digits, `-` and `_`. Its snapshots are named
    NAME@1, NAME@2 and so on."""

    sides: list[ShortText] | None = Field(None, min_length=1, max_length=1024)
    """The sides that the player and its snapshots may play, with wildcards. Default: all sides."""

    scripted: Script | None = None
    """Makes this a scripted player, which joins the pool: `random`, `constant:ACTION`, `mcts:N`,
    `python:MODULE:CLASS`, or a script that the game provides."""

    params: FreeForm = Field(default_factory=dict)
    """Parameters for the script."""

    checkpoint: CheckpointSpec | None = None

    anchor: bool = False
    """Whether this frozen player's rating is fixed at 1500. With no anchor, `random` is added."""

    role: Role = "main"
    """The player's role, as in AlphaStar, which decides its opponents, snapshots and resets."""

    model: ModelSpec = Field(default_factory=ModelSpec)

    networks: list[NetworkSpec] = Field(
        default_factory=list, max_length=64, json_schema_extra=KEYED_BY_NAME
    )
    """Separate networks for some seats. All other seats with the same spaces share a network."""

    critic: CriticSpec | None = Field(None, exclude_if=operator.not_)
    ppo: PpoSpec = Field(default_factory=PpoSpec)
    cmaes: CmaesSpec | None = None
    alphazero: AlphaZeroSpec | None = Field(None, exclude_if=operator.not_)
    dqn: DqnSpec | None = Field(None, exclude_if=operator.not_)
    sac: SacSpec | None = Field(None, exclude_if=operator.not_)
    algorithm: PluginSpec | None = None
    imitation: ImitationSpec | None = Field(None, exclude_if=operator.not_)
    opponents: OpponentsSpec = Field(default_factory=OpponentsSpec)
    snapshot: SnapshotSpec = Field(default_factory=SnapshotSpec)
    reset: ResetSpec = Field(default_factory=ResetSpec)

    @property
    def learns(self) -> bool:
        if self.checkpoint:
            return not self.model_fields_set.isdisjoint(TRAINING_FIELDS)
        return self.scripted is None

    @property
    def algorithm_settings(self) -> AlgorithmSettings:
        """The settings of the algorithm that trains the player after any cloning."""
        named = self.algorithm or self.alphazero or self.cmaes or self.dqn or self.sac
        return named or (None if "ppo" in self.model_fields_set else self.imitation) or self.ppo

    @property
    def only_clones(self) -> bool:
        return self.algorithm_settings is self.imitation

    @property
    def models(self) -> list[ModelSpec]:
        others = [part.model for part in (*self.networks, self.critic) if part]
        return [self.model, *filter(None, others)]

    @property
    def shape(self) -> dict[str, Any]:
        """The fields that saved weights and training state depend on, as the store keeps them."""
        fields = self.model_dump(mode="json", include={"sides", "networks", "critic"})
        fields["cmaes"] = "CMA-ES" if self.cmaes else "no CMA-ES"
        for section, title in {"alphazero": "AlphaZero", "dqn": "DQN", "sac": "SAC"}.items():
            if getattr(self, section):
                fields[section] = title
        if self.algorithm:
            fields["algorithm.name"] = self.algorithm.name
        model = self.model.model_dump(mode="json")
        return {f"model.{field}": value for field, value in model.items()} | fields

    def with_settings(self, settings: AlgorithmSettings) -> Self:
        return self.model_copy(update={settings.section: settings})

    def best_response_fields(self, steps: int) -> dict[str, Any]:
        """The algorithm's section for a best response that is trained like this player."""
        settings = self.algorithm_settings.for_best_response(steps)
        settings = settings or self.ppo.for_best_response(steps)
        return {settings.section: settings.model_dump(mode="json")}

    @property
    def reset_chance(self) -> float:
        given = self.reset.probability
        return _RESET_CHANCES[self.role] if given is None else given

    @property
    def reset_target(self) -> str:
        return self.reset.to or ("start" if self.checkpoint else "earlier")

    @property
    def self_play_share(self) -> float:
        if self.opponents.self_play is not None:
            return self.opponents.self_play
        if self.opponents.strategy is None and self.role == "main":
            return self.algorithm_settings.traits.self_play_share
        return _SELF_PLAY_SHARES.get(self.opponents.strategy, 0)

    @field_validator("name")
    @classmethod
    def _is_not_reserved(cls, name: str) -> str:
        if name == BEST:
            raise ValueError(f"{BEST!r} stands for the top-rated player; choose another name")
        return name

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.learns and self.anchor:
            raise FieldError("anchor", problem="a learning player moves, so it cannot be an anchor")
        if self.scripted and self.checkpoint:
            raise FieldError("checkpoint", problem="a scripted player has no weights")
        if self.params and not self.scripted:
            raise FieldError("params", problem="these are for a script; a module's go in its model")
        refuse_duplicates(self.networks, "network", "networks")
        for field in (*MODEL_FIELDS, *TRAINING_FIELDS):
            if self.scripted and field in self.model_fields_set:
                raise FieldError(field, problem="a scripted player does not learn; remove this")
        return self

    @model_validator(mode="after")
    def _has_one_algorithm_that_suits_the_model(self) -> Self:
        given = [name for name in ALGORITHMS if name in self.model_fields_set]
        if len(given := [name for name in given if getattr(self, name)]) > 1:
            raise FieldError(given[1], problem=f"give either {given[0]} or {given[1]}, not both")
        settings = self.algorithm_settings
        for phase in filter(None, [settings, self.imitation]):
            if not phase.traits.supports_memory and any(model.memory for model in self.models):
                raise FieldError(phase.section, problem=NO_MEMORY_MODEL)
        if self.critic and not settings.traits.supports_critic:
            raise FieldError("critic", problem=f"{settings.section} has no use for it; use ppo")
        return self

    @model_validator(mode="after")
    def _has_nothing_that_would_be_ignored(self) -> Self:
        opponents, strategy = self.opponents, self.opponents.strategy
        if strategy is None and self.role != "main":
            unread = "weighting" if self.role == "mainExploiter" else "too_strong"
            problem = f"a {self.role} has no use for it"
            for field in ("checks", "forgotten", unread):
                opponents.refuse_unless_default(field, problem, "opponents")
        elif strategy is None and self.self_play_share + opponents.checks > 1:
            raise FieldError("opponents", problem="selfPlay and checks add up to more than 1")
        if strategy == "self" and self.snapshot.win_rate is not None:
            raise FieldError("snapshot", "winRate", problem="under `self` there is nobody to beat")
        if strategy == "ladder" and self.snapshot.gate != SnapshotSpec().gate:
            raise FieldError("snapshot", problem="a ladder takes its snapshots as it is climbed")
        if strategy == "ladder" and self.reset_chance:
            raise FieldError("reset", "probability", problem="must be 0 for a player on a ladder")
        if self.reset.to and not self.reset_chance:
            raise FieldError("reset", "to", problem="it never resets; give reset.probability too")
        return self

    @model_serializer(mode="wrap")
    def _leave_out_what_does_not_apply(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]  # an annotation would replace the schema
        fields: dict[str, Any] = dump(self)
        unused = (
            *(() if self.learns else TRAINING_FIELDS),
            *(MODEL_FIELDS if self.scripted else ()),
            *(["ppo"] if self.algorithm_settings is not self.ppo else []),
            *(() if self.algorithm else ["algorithm"]),
        )
        return {key: value for key, value in fields.items() if key not in unused}
