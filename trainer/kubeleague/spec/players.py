"""The `players` section of a manifest."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from kubeleague.errors import suggest
from kubeleague.spec.base import Count, FieldError, Section, Share, ShortText

BEST = "best"
RANDOM = "random"

Weighting = Literal["squared", "variance", "capped", "linear"]

_SCRIPTED = re.compile(r"random|mcts:[1-9][0-9]{0,6}")
_SCRIPTED_FORMS = (RANDOM, "mcts:N")
_LEARNING_FIELDS = ("role", "model", "ppo", "opponents", "snapshot")


def is_scripted(name: str) -> bool:
    return _SCRIPTED.fullmatch(name) is not None


def suggest_player(name: str, players: list[str]) -> str:
    """Like `suggest`, where a scripted player would do as well as one of `players`."""
    return suggest(name, [*players, *_SCRIPTED_FORMS])


class ModelSpec(Section):
    """The network: one body, with a head for the policy and one for the value."""

    type: Literal["mlp"] = "mlp"
    """The kind of body."""

    hidden: list[Annotated[int, Field(ge=1, le=16384)]] = Field([256, 256], max_length=16)
    """The widths of the hidden layers."""

    normalize: bool = True
    """Whether each input is scaled by its running mean and deviation."""


class PpoSpec(Section):
    """Proximal policy optimisation. A sample is one decision of this player."""

    learning_rate: float = Field(2e-3, gt=0)
    """Adam's step size."""

    epochs: int = Field(1, ge=1, le=100)
    """Passes over each batch."""

    batch_size: int | None = Field(None, ge=16, le=2**24)
    """Samples in one update. Default: 8192 for each actor, so that policy lag stays level."""

    minibatch_size: int = Field(1024, ge=1, le=2**24)
    """The most samples in one gradient step."""

    discount: Share = 0.99
    """The discount from one of a seat's decisions to its next."""

    gae_lambda: Share = 0.8
    """The decay of the advantage trace."""

    clip: float = Field(0.2, gt=0)
    """How far the probability ratio may leave 1 before its gradient is cut."""

    entropy: float = Field(0.1, ge=0)
    """The weight of the entropy bonus. With too little, self-play learns only a few lines."""

    value_weight: float = Field(0.5, ge=0)
    """The weight of the value loss."""

    max_grad_norm: float = Field(1.0, gt=0)
    """Gradients are scaled down to this norm."""

    max_lag: int = Field(8, ge=0, le=10_000)
    """Samples played more than this many updates ago are dropped."""

    precision: Literal["float32", "bfloat16"] = "float32"
    """The learner's arithmetic in the network's body. Weights and losses are always float32."""


class OpponentsSpec(Section):
    """Whom the player trains against."""

    strategy: Literal["pfsp", "uniform", "self"] | None = None
    """`pfsp` draws from the pool by win rate, `uniform` draws evenly from it, and `self` plays
    the newest weights on every side. Default: half `pfsp` and half `self`."""

    weighting: Weighting = "squared"
    """How `pfsp` weighs an opponent against whom the win rate is x: `squared` (1-x)^2,
    `variance` x(1-x), `capped` min(0.5, 1-x) or `linear` 1-x."""


class SnapshotSpec(Section):
    """When a frozen copy of the player joins the pool. One is also taken when training ends."""

    every_steps: Count = 500_000
    """The player's own steps between snapshots."""


class PlayerSpec(Section):
    """A learning player or, with `scripted`, one that follows fixed rules."""

    name: str = Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=40)
    """Letters, digits, `-` and `_`, starting with a letter. Snapshots are named NAME@1 and on."""

    scripted: ShortText | None = None
    """`random`, or `mcts:N` for tree search with N simulations. It joins the pool."""

    anchor: bool = False
    """Whether this scripted player's rating reads 1500. With no anchor, `random` is added."""

    role: Literal["main"] = "main"
    """The player's part in the league."""

    model: ModelSpec = Field(default_factory=ModelSpec)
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

    @field_validator("scripted")
    @classmethod
    def _is_known(cls, scripted: str | None) -> str | None:
        if scripted is not None and not is_scripted(scripted):
            hint = suggest_player(scripted, [])
            raise ValueError(f"unknown scripted player {scripted!r}; {hint}")
        return scripted

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if self.learns and self.anchor:
            raise FieldError("anchor", problem="a learning player moves, so it cannot be an anchor")
        for field in _LEARNING_FIELDS:
            if not self.learns and field in self.model_fields_set:
                raise FieldError(field, problem="a scripted player does not learn; remove this")
        return self

    @model_serializer(mode="wrap")
    def _leave_out_what_does_not_apply(self, dump: SerializerFunctionWrapHandler):  # type: ignore[no-untyped-def]  # an annotation would replace the schema
        fields: dict[str, Any] = dump(self)
        return {key: fields[key] for key in fields if self.learns or key not in _LEARNING_FIELDS}
