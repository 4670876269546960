import math
import operator
from typing import Annotated, Any, Literal, Self

from pydantic import Field, WithJsonSchema, model_validator

from kubeleague.spec.base import (
    KEYED_BY_NAME,
    Count,
    FieldError,
    FreeForm,
    Name,
    SeatPatterns,
    Section,
    ShortText,
    refuse_duplicates,
)
from kubeleague.spec.sections.schedule import ScheduleSpec
from kubeleague.spec.sections.scripts import Script

MAX_ENTITIES = 64
INFO = "info:"

AnyValue = Annotated[Any, WithJsonSchema({"x-kubernetes-preserve-unknown-fields": True})]


class SideSpec(Section):
    """A side: seats (agents) that one player controls together. Its return is their mean return."""

    name: Name
    """The side's name, as used in `players[].sides` and in results."""

    seats: SeatPatterns
    """The names of the side's seats, in which `*`, `?` and `[...]` are wildcards."""

    share_rewards: bool = False
    """Whether each seat learns from the side's mean reward, even after it has left the match."""


class ScriptedSeatsSpec(Section):
    """Seats that a script plays in every match, whoever holds their side. They need no side."""

    seats: SeatPatterns
    """The names of the seats, with wildcards."""

    scripted: Script
    """The script that plays the seats, in the same forms as `players[].scripted`."""

    params: FreeForm = Field(default_factory=dict)
    """Parameters for the script."""


class RangeSpec(Section):
    """A range of real numbers."""

    low: float
    """The lower bound."""

    high: float
    """The upper bound."""

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.high <= self.low:
            raise FieldError("high", problem=f"must be above low, which is {self.low:g}")
        return self


class NormalSpec(Section):
    """A normal distribution."""

    mean: float
    """The distribution's mean."""

    std: float = Field(gt=0)
    """The distribution's standard deviation."""


class DrawnParamSpec(Section):
    """A game parameter drawn from each match's seed, by `uniform`, `normal` or `values`."""

    name: ShortText
    """The name of the game's parameter."""

    uniform: RangeSpec | None = None
    normal: NormalSpec | None = None

    values: list[AnyValue] | None = Field(None, min_length=1, max_length=1024)
    """The values to draw from, all equally likely."""

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if [self.uniform, self.normal, self.values].count(None) != 2:
            raise ValueError("give one of uniform, normal and values")
        return self


class HistogramSpec(RangeSpec):
    """A histogram with bins of equal width. A value outside its range counts in the nearest bin."""

    bins: int = Field(10, ge=2, le=100)
    """The number of bins."""


class StatisticSpec(Section):
    """A number to track, which the game reports in its info dicts."""

    name: ShortText
    """The number's key in the info dict. Dots reach into nested dicts."""

    reduce: Literal["sum", "mean", "last", "min", "max"] = "sum"
    """How a seat's values over one match are combined. A side gets the mean of its seats."""

    histogram: HistogramSpec | None = None


class RewardTermSpec(Section):
    """A number from the game's info dicts that is added to a seat's reward in training."""

    info: ShortText
    """The number's key in the info dict. Dots reach into nested dicts. It is added at every step
    that reports it."""

    weight: float
    """The number is multiplied by this. A negative weight makes it a penalty."""

    schedule: ScheduleSpec | None = None
    """Moves the size of the weight. Its sign stays."""

    def weight_at(self, steps: int) -> float:
        if self.schedule is None:
            return self.weight
        return math.copysign(self.schedule.value(abs(self.weight), steps), self.weight)

    @model_validator(mode="after")
    def _has_a_usable_schedule(self) -> Self:
        if self.schedule and self.schedule.shape == "geometric" and not self.weight:
            raise FieldError("weight", problem="a geometric schedule cannot start at 0")
        return self


class GameSpec(Section):
    """The game that the league plays."""

    name: ShortText
    """The game: `connect-four`, `duel`, `partner-choice`, `openspiel:NAME`, `pgx:NAME`,
    `pettingzoo:ID_OR_MODULE`, `gymnasium:ID`, `envpool:ID` or `python:MODULE:FACTORY`."""

    params: FreeForm = Field(default_factory=dict)
    """Parameters for the game."""

    drawn_params: list[DrawnParamSpec] = Field(
        default_factory=list, max_length=64, json_schema_extra=KEYED_BY_NAME
    )
    """Parameters drawn at random for each match. They may not change the seats or spaces."""

    sides: list[SideSpec] = Field(
        default_factory=list, max_length=1024, json_schema_extra=KEYED_BY_NAME
    )
    """The groups of seats (agents) that one player controls. Default: the game's own sides. If it
    has none, each unscripted seat is a side, unless the seats' returns rise and fall together: then
    they form one side, `team`."""

    scripted_seats: list[ScriptedSeatsSpec] = Field(default_factory=list, max_length=64)
    """Seats that a script plays in every match, as part of the environment."""

    outcome: str | None = Field(None, pattern=r"^(return|none|info:.+)$", max_length=253)
    """What ranks the sides in a match, highest first: their `return`, or the last value of
    `info:KEY`. With `none` nobody wins, and players are compared by return. Default: `return`, but
    `none` for a game with one side or a cooperative game."""

    max_steps: Count | None = None
    """A match that reaches this many steps is cut short, and counts as timed out."""

    opening_moves: int = Field(0, ge=0, le=10_000)
    """The number of steps at the start of every match that are played at random. Nobody learns from
    them. They add variety to a deterministic game."""

    mask_key: ShortText = "action_mask"
    """The key, method or attribute that holds the mask of legal actions. With the default, the
    names that other libraries use are recognised too."""

    max_entities: int = Field(MAX_ENTITIES, ge=1, le=4096, exclude_if=MAX_ENTITIES.__eq__)
    """The most items in a `Sequence` of the observation. Shorter ones are padded to this length."""

    perfect_information: bool = Field(False, exclude_if=operator.not_)
    """Declares that a turn-based PettingZoo or Gymnasium game hides nothing from the seat that
    moves. Search may then play ahead in deep copies of it."""

    statistics: list[StatisticSpec] = Field(
        default_factory=list, max_length=32, json_schema_extra=KEYED_BY_NAME
    )
    """Numbers from the game's info dicts, tracked for each player in the metrics and the store."""

    rewards: list[RewardTermSpec] = Field(
        default_factory=list, max_length=32, exclude_if=operator.not_
    )
    """Terms that are added to the reward that players learn from (reward shaping). They never
    change who wins, or a reported return."""

    @property
    def outcome_key(self) -> str | None:
        outcome = self.outcome or ""
        return outcome.removeprefix(INFO) if outcome.startswith(INFO) else None

    @property
    def info_keys(self) -> list[str]:
        keys = [*(statistic.name for statistic in self.statistics), self.outcome_key]
        keys += [term.info for term in self.rewards]
        return list(dict.fromkeys(key for key in keys if key))

    @model_validator(mode="after")
    def _names_each_thing_once(self) -> Self:
        refuse_duplicates(self.sides, "side", "sides")
        refuse_duplicates(self.statistics, "statistic", "statistics")
        refuse_duplicates(self.drawn_params, "parameter", "drawnParams")
        for index, drawn in enumerate(self.drawn_params):
            if drawn.name in self.params:
                problem = f"{drawn.name!r} is in params too; fix it or draw it"
                raise FieldError("drawnParams", index, "name", problem=problem)
        return self
