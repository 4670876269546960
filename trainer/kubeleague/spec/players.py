"""The `players` section of a manifest."""

from typing import Any, Literal, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from kubeleague.spec.base import (
    KEYED_BY_NAME,
    Count,
    FieldError,
    FreeForm,
    Name,
    Section,
    ShortText,
    refuse_duplicates,
)
from kubeleague.spec.model import ModelSpec, NetworkSpec
from kubeleague.spec.ppo import PpoSpec
from kubeleague.spec.scripts import Script

BEST = "best"

Weighting = Literal["squared", "variance", "capped", "linear"]

_LEARNING_FIELDS = ("role", "model", "networks", "ppo", "opponents", "snapshot")


class OpponentsSpec(Section):
    """Whom the player trains against."""

    strategy: Literal["pfsp", "uniform", "self"] | None = None
    """`pfsp` draws from the pool by win rate, `uniform` draws evenly from it, and `self` plays
    the newest weights on every side. Default: half `pfsp` and half `self`."""

    weighting: Weighting = "squared"
    """How `pfsp` weighs an opponent against whom the win rate is x: `squared` (1-x)^2,
    `variance` x(1-x), `capped` min(0.5, 1-x) or `linear` 1-x."""

    share: float = Field(0.5, gt=0, le=1)
    """The share of a match's sides that the player holds: rounded down, at least one, and at
    least one fewer than all."""

    distinct: int = Field(1, ge=1, le=64)
    """How many different opponents share the other sides."""


class SnapshotSpec(Section):
    """When a frozen copy of the player joins the pool. One is also taken when training ends."""

    every_steps: Count = 500_000
    """The player's own steps between snapshots."""


class PlayerSpec(Section):
    """A learning player or, with `scripted`, one that follows fixed rules."""

    name: Name
    """Letters, digits, `-` and `_`, starting with a letter. Snapshots are named NAME@1 and on."""

    sides: list[ShortText] | None = Field(None, min_length=1, max_length=1024)
    """The sides that it and its snapshots may take, with wildcards. Default: any."""

    scripted: Script | None = None
    """`random`, `constant:ACTION`, `mcts:N`, `python:MODULE:CLASS`, or a name that the game
    brings. It joins the pool."""

    params: FreeForm = Field(default_factory=dict)
    """Passed to the script."""

    anchor: bool = False
    """Whether this scripted player's rating reads 1500. With no anchor, `random` is added."""

    role: Literal["main"] = "main"
    """The player's part in the league."""

    model: ModelSpec = Field(default_factory=ModelSpec)

    networks: list[NetworkSpec] = Field(
        default_factory=list, max_length=64, json_schema_extra=KEYED_BY_NAME
    )
    """Seats that are not named here share one network for each pair of spaces."""

    ppo: PpoSpec = Field(default_factory=PpoSpec)
    opponents: OpponentsSpec = Field(default_factory=OpponentsSpec)
    snapshot: SnapshotSpec = Field(default_factory=SnapshotSpec)

    @property
    def learns(self) -> bool:
        return self.scripted is None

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
        if self.learns and self.params:
            raise FieldError("params", problem="these are for a script; a module's go in its model")
        refuse_duplicates(self.networks, "network", "networks")
        for field in _LEARNING_FIELDS:
            if not self.learns and field in self.model_fields_set:
                raise FieldError(field, problem="a scripted player does not learn; remove this")
        return self

    @model_serializer(mode="wrap")
    def _leave_out_what_does_not_apply(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]  # an annotation would replace the schema
        fields: dict[str, Any] = dump(self)
        return {key: fields[key] for key in fields if self.learns or key not in _LEARNING_FIELDS}
