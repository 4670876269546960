from typing import Literal, Self

from pydantic import Field, model_validator

from kubeleague.spec.base import Count, FieldError, Section


class ScheduleSpec(Section):
    """A schedule that moves a setting from its initial value to a final one, where it stays."""

    to: float = Field(ge=0)
    """The final value."""

    steps: Count
    """The player's own steps until the final value, whatever `stop` says. A reset restarts them."""

    shape: Literal["linear", "geometric"] = "linear"
    """`linear` changes the value by equal amounts, and `geometric` by equal factors."""

    def value(self, start: float, steps: int) -> float:
        done = min(1.0, steps / self.steps)
        if self.shape == "geometric":
            return float(start * (self.to / start) ** done)
        return (1 - done) * start + done * self.to

    @model_validator(mode="after")
    def _has_a_reachable_target(self) -> Self:
        if self.shape == "geometric" and not self.to:
            raise FieldError("to", problem="a geometric schedule never reaches 0")
        return self
