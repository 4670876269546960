"""The `game` section of a manifest."""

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
from kubeleague.spec.sections.scripts import Script

INFO = "info:"

AnyValue = Annotated[Any, WithJsonSchema({"x-kubernetes-preserve-unknown-fields": True})]


class SideSpec(Section):
    """Seats that one player controls together. The side's return is their mean."""

    name: Name
    """What `players[].sides` and the results call it."""

    seats: SeatPatterns
    """Seat names, in which `*`, `?` and `[...]` are wildcards."""

    share_rewards: bool = False
    """Whether each seat learns from the side's mean reward, even after it has left the match."""


class ScriptedSeatsSpec(Section):
    """Seats that a script plays in every match, whoever holds their side. They need be on none."""

    seats: SeatPatterns
    """Seat names, with wildcards."""

    scripted: Script
    """As for a player."""

    params: FreeForm = Field(default_factory=dict)
    """Passed to the script."""


class RangeSpec(Section):
    """Real numbers between two bounds."""

    low: float
    """The least."""

    high: float
    """The greatest."""

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if self.high <= self.low:
            raise FieldError("high", problem=f"must be above low, which is {self.low:g}")
        return self


class NormalSpec(Section):
    """A normal distribution."""

    mean: float
    """Its centre."""

    std: float = Field(gt=0)
    """Its standard deviation."""


class DrawnParamSpec(Section):
    """A parameter that is drawn from each match's seed, in one of three ways."""

    name: ShortText
    """The parameter."""

    uniform: RangeSpec | None = None
    normal: NormalSpec | None = None

    values: list[AnyValue] | None = Field(None, min_length=1, max_length=1024)
    """Values that are equally likely."""

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if [self.uniform, self.normal, self.values].count(None) != 2:
            raise ValueError("give one of uniform, normal and values")
        return self


class HistogramSpec(RangeSpec):
    """Bins of equal width. A value outside them counts in the nearest."""

    bins: int = Field(10, ge=2, le=100)
    """How many."""


class StatisticSpec(Section):
    """A number that the game reports in its infos."""

    name: ShortText
    """The info key. Dots reach into nested dicts."""

    reduce: Literal["sum", "mean", "last", "min", "max"] = "sum"
    """How a seat's values over one match become one. A side has the mean of its seats'."""

    histogram: HistogramSpec | None = None


class GameSpec(Section):
    """The game that the league plays."""

    name: ShortText
    """`connect-four`, `duel`, `partner-choice`, `openspiel:NAME`, `pettingzoo:ID_OR_MODULE`,
    `gymnasium:ID` or `python:MODULE:FACTORY`."""

    params: FreeForm = Field(default_factory=dict)
    """Passed to the game."""

    drawn_params: list[DrawnParamSpec] = Field(
        default_factory=list, max_length=64, json_schema_extra=KEYED_BY_NAME
    )
    """Parameters that change from match to match. They may not change the seats or spaces."""

    sides: list[SideSpec] = Field(
        default_factory=list, max_length=1024, json_schema_extra=KEYED_BY_NAME
    )
    """Default: the game's own. Otherwise each seat that is not scripted is a side, unless the
    seats' returns rise and fall together: then they are one side, `team`."""

    scripted_seats: list[ScriptedSeatsSpec] = Field(default_factory=list, max_length=64)
    """Seats that are part of the scenery."""

    outcome: str | None = Field(None, pattern=r"^(return|none|info:.+)$", max_length=253)
    """What ranks the sides, the highest first: their `return`, or the last value of `info:KEY`.
    With `none` nobody wins, and players are compared by return. Default: `return`, but `none` for
    one side or a cooperative game."""

    max_steps: Count | None = None
    """A match that reaches this many steps is cut short, and counts as timed out."""

    opening_moves: int = Field(0, ge=0, le=10_000)
    """The first steps of every match are played at random, and nobody learns from them. It varies
    the matches of a game without chance."""

    mask_key: ShortText = "action_mask"
    """The key, method or attribute that holds the legal actions. By default, the names that other
    libraries use are obeyed too."""

    statistics: list[StatisticSpec] = Field(
        default_factory=list, max_length=32, json_schema_extra=KEYED_BY_NAME
    )
    """The game's own figures, kept by player in the metrics and the store."""

    @property
    def outcome_key(self) -> str | None:
        outcome = self.outcome or ""
        return outcome.removeprefix(INFO) if outcome.startswith(INFO) else None

    @property
    def info_keys(self) -> list[str]:
        keys = [*(statistic.name for statistic in self.statistics), self.outcome_key]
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
