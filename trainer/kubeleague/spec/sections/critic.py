"""The `critic` section of a player."""

from typing import Literal, Self

from pydantic import Field, model_validator

from kubeleague.spec.base import FieldError, Section
from kubeleague.spec.sections.model import ModelSpec

CriticInput = Literal["own", "all", "state"]

NO_MEMORY = "a critic has no memory; let it see more with `input`"


class CriticSpec(Section):
    """Gives PPO's value a body of its own, which may see more than the policy does. Only training
    uses it."""

    input: CriticInput = "own"
    """What the critic sees: the seat's `own` observation, the observations of `all` seats, or the
    game's `state` together with the seat's own observation."""

    model: ModelSpec | None = Field(
        None,
        description="The critic's body. Default: with `input: own`, the player's. Otherwise a "
        "built-in body with the player's `hidden`.",
    )

    @model_validator(mode="after")
    def _has_no_memory(self) -> Self:
        if self.model and self.model.memory:
            raise FieldError("model", "memory", problem=NO_MEMORY)
        return self
