"""The Sweep resource."""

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
    """A field of the template that varies, or several that vary together."""

    path: ShortText | None = None
    """From the League's `spec` on, as in `players.main.ppo.learningRate`."""

    paths: list[ShortText] | None = Field(None, min_length=2, max_length=16)
    """In place of `path`. Each of `values` is then a list, with an item for each."""

    values: list[AnyValue] | None = Field(None, min_length=1, max_length=MAX_TRIALS)
    """What it may be."""

    uniform: RangeSpec | None = Field(None, description="With `samples`: any number in a range.")
    log_uniform: RangeSpec | None = Field(None, description="Likewise, evenly in its logarithm.")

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
    """What makes a trial the best."""

    metric: str | None = Field(
        None, pattern=r"^(winRate|meanReturn|steps|statistic:.+)$", max_length=253
    )
    """`winRate`, `meanReturn` or `statistic:NAME` of its first learning player's last evaluation,
    or its `steps`. Default: `winRate`, or `meanReturn` where nobody wins."""

    goal: Literal["maximize", "minimize"] = "maximize"
    """Which way is better."""


class SweepSpec(Section):
    """Which Leagues to run."""

    template: FreeForm
    """A League's `spec`, which needs a `stop`."""

    parameters: list[ParameterSpec] = Field(default_factory=list, max_length=32)
    """Without `samples`, every combination of their values is a setting."""

    samples: int | None = Field(None, ge=1, le=MAX_TRIALS)
    """How many settings to draw at random, in place of the grid."""

    seed: int = Field(0, ge=0, le=LARGEST_INTEGER)
    """Seeds those draws."""

    repeats: int = Field(1, ge=1, le=MAX_TRIALS)
    """Trials for each setting. Their seeds count up from the template's."""

    parallelism: int | None = Field(None, ge=1, le=MAX_TRIALS)
    """The most trials at once. Default: 2 on a cluster, and locally one for each core."""

    objective: ObjectiveSpec = Field(default_factory=ObjectiveSpec)

    tournament: FreeForm | None = None
    """A Tournament's `spec`, which may be `{}`. At the end it ranks each trial's first learning
    player, beside any `entrants` of its own."""

    ttl_seconds_after_finished: TimeToLive | None = None
    """When to delete this resource and its Leagues after it has ended. Default: never."""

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
    # A League's name has room for 40, and a trial's adds nine.
    name: str = Field(pattern=r"^[a-z]([-a-z0-9]*[a-z0-9])?$", max_length=31)
    """Lowercase letters, digits and `-`, starting with a letter."""


class Sweep(Section):
    """Leagues that differ in some fields, and a table of how each did."""

    api_version: Literal["kubeleague.dev/v1alpha1"]
    kind: Literal["Sweep"]
    metadata: SweepMetadata
    spec: SweepSpec
