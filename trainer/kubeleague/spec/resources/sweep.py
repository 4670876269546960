from typing import Literal, Self

from pydantic import Field, model_validator

from kubeleague.spec.base import LARGEST_INTEGER, FieldError, FreeForm, Section, ShortText
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.resources.league import Metadata
from kubeleague.spec.sections.game import AnyValue, RangeSpec
from kubeleague.spec.sections.placement import CodeSpec, TimeToLive

MAX_TRIALS = 1000
STATISTIC = "statistic:"
_TTL = "ttlSecondsAfterFinished"


class ParameterSpec(Section):
    """A field of the template that the Sweep varies, or several fields that vary together."""

    path: ShortText | None = None
    """The field's path inside the League's `spec`, such as `players.main.ppo.learningRate`."""

    paths: list[ShortText] | None = Field(None, min_length=2, max_length=16)
    """Several paths, instead of `path`. Each of `values` is then a list with an item per path."""

    values: list[AnyValue] | None = Field(None, min_length=1, max_length=MAX_TRIALS)
    """The values to try."""

    uniform: RangeSpec | None = Field(None, description="With `samples`: a range to draw from.")
    log_uniform: RangeSpec | None = Field(None, description="Like `uniform`, on a log scale.")

    @property
    def fields(self) -> list[str]:
        return self.paths or [self.path or ""]

    @model_validator(mode="after")
    def _has_paths_and_values(self) -> Self:
        if bool(self.path) == bool(self.paths):
            raise ValueError("give either path or paths")
        if [self.values, self.uniform, self.log_uniform].count(None) != 2:
            raise ValueError("give one of values, uniform and logUniform")
        if self.log_uniform and self.log_uniform.low <= 0:
            raise FieldError("logUniform", "low", problem="must be above 0")
        if self.paths and not self.values:
            raise FieldError("paths", problem="fields that vary together need values")
        for index, value in enumerate(self.values or []):
            if self.paths and not (isinstance(value, list) and len(value) == len(self.paths)):
                problem = "should be a list with an item for each path"
                raise FieldError("values", index, problem=problem)
        return self


class ObjectiveSpec(Section):
    """The metric by which the Sweep picks its best trial."""

    metric: str | None = Field(
        None, pattern=r"^(winRate|meanReturn|steps|statistic:.+)$", max_length=253
    )
    """`winRate`, `meanReturn` or `statistic:NAME` from the last evaluation of a trial's first
    learning player, or its `steps`. Default: `winRate`, or `meanReturn` if nobody wins."""

    goal: Literal["maximize", "minimize"] = "maximize"
    """Whether a higher or a lower metric is better."""


class SweepSpec(Section):
    """A Sweep's `spec`: which Leagues to run as its trials, and how to compare them."""

    template: FreeForm
    """The League `spec` that every trial starts from. It must have a `stop` condition."""

    parameters: list[ParameterSpec] = Field(default_factory=list, max_length=32)
    """The fields to vary. Without `samples`, every combination of values (a setting) is tried."""

    samples: int | None = Field(None, ge=1, le=MAX_TRIALS)
    """The number of settings to draw at random, instead of trying every combination."""

    seed: int = Field(0, ge=0, le=LARGEST_INTEGER)
    """The seed for drawing `samples`."""

    repeats: int = Field(1, ge=1, le=MAX_TRIALS)
    """The number of trials for each setting. Their seeds count up from the template's seed."""

    parallelism: int | None = Field(None, ge=1, le=MAX_TRIALS)
    """The most trials that run at once. Default: 2 on a cluster, and locally one for each core."""

    objective: ObjectiveSpec = Field(default_factory=ObjectiveSpec)

    tournament: FreeForm | None = None
    """The `spec` of a Tournament to run at the end, which may be `{}`. It ranks each trial's first
    learning player, along with any `entrants` that it lists."""

    ttl_seconds_after_finished: TimeToLive | None = None
    """The seconds after the Sweep ends until it and its Leagues are deleted. Default: never."""

    @property
    def code(self) -> CodeSpec:
        return validate(CodeSpec, self.template.get("code", {}), ["spec", "template", "code"])

    @model_validator(mode="after")
    def _has_no_ttl_on_children(self) -> Self:
        for part, fields in (("template", self.template), ("tournament", self.tournament or {})):
            if _TTL in fields:
                problem = f"the Sweep reads its children; set spec.{_TTL}"
                raise FieldError(part, _TTL, problem=problem)
        return self

    @model_validator(mode="after")
    def _varies_each_field_once(self) -> Self:
        varied: set[str] = set()
        for index, parameter in enumerate(self.parameters):
            if not (parameter.values or self.samples):
                raise FieldError("parameters", index, problem="a range needs `samples`")
            for field in parameter.fields:
                if field in varied or (field.removeprefix("spec.") == "seed" and self.repeats > 1):
                    raise FieldError("parameters", index, problem=f"{field} varies already")
                varied.add(field)
        return self


class SweepMetadata(Metadata):
    """The `metadata` of a Sweep, whose name must be shorter than a League's."""

    # A League's name has at most 40 characters, and a trial's name adds nine to the Sweep's.
    name: str = Field(pattern=r"^[a-z]([-a-z0-9]*[a-z0-9])?$", max_length=31)
    """The Sweep's name: lowercase letters, digits and `-`, starting with a letter."""


class Sweep(Section):
    """A hyperparameter sweep: Leagues that differ in some fields, and a table of their results."""

    api_version: Literal["kubeleague.dev/v1alpha1"]
    kind: Literal["Sweep"]
    metadata: SweepMetadata
    spec: SweepSpec
