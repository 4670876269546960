"""The `ppo` section of a player."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, model_validator

from kubeleague.spec.base import Count, FieldError, Section, Share


class ScheduleSpec(Section):
    """Moves a setting from its own value to another, where it then stays."""

    to: float = Field(ge=0)
    """The last value."""

    steps: Count
    """The player's own steps until then, counted anew after a reset. `stop` has no say in it."""

    shape: Literal["linear", "geometric"] = "linear"
    """By equal amounts, or by equal factors."""

    def value(self, start: float, steps: int) -> float:
        done = min(1.0, steps / self.steps)
        if self.shape == "geometric":
            return float(start * (self.to / start) ** done)
        return (1 - done) * start + done * self.to

    @model_validator(mode="after")
    def _can_get_there(self) -> Self:
        if self.shape == "geometric" and not self.to:
            raise FieldError("to", problem="a geometric schedule never reaches 0")
        return self


class MagnetSpec(Section):
    """A KL term toward a slowly moving copy of the policy. Where information is hidden, it keeps
    self-play from circling the equilibrium."""

    weight: float = Field(0.3, gt=0)
    """The weight of the KL divergence."""

    rate: Share = 0.01
    """How far the copy's weights move toward the policy's in each update. At 0 it stays put."""


class PpoSpec(Section):
    """Proximal policy optimisation. A sample is one decision of this player."""

    learning_rate: float = Field(2e-3, gt=0)
    """Adam's step size."""

    learning_rate_schedule: ScheduleSpec | None = None

    epochs: int | None = Field(None, ge=1, le=100)
    """Passes over each batch. Default: 4 at first, and fewer as the player's samples add up."""

    batch_size: int | None = Field(None, ge=16, le=2**24)
    """Samples in one update. Default: about ten times the square root of the player's samples so
    far, from 512 to 262,144."""

    minibatch_size: int | None = Field(None, ge=1, le=2**24)
    """The most samples in one gradient step. Default: an eighth of the batch, from 128 to 4,096."""

    discount: Share = 0.99
    """The discount from one of a seat's decisions to its next."""

    gae_lambda: Share = 0.8
    """The decay of the advantage trace."""

    clip: float = Field(0.2, gt=0)
    """How far the probability ratio may leave 1 before its gradient is cut."""

    entropy: float = Field(0.1, ge=0)
    """The weight of the entropy bonus. With too little, self-play learns only a few lines."""

    entropy_schedule: ScheduleSpec | None = None
    magnet: MagnetSpec | None = None

    value_weight: float = Field(0.5, ge=0)
    """The weight of the value loss."""

    max_grad_norm: float = Field(1.0, gt=0)
    """Gradients are scaled down to this norm."""

    max_lag: int = Field(8, ge=0, le=10_000)
    """Samples played more than this many updates ago are dropped."""

    sequence_length: int = Field(16, ge=1, le=1024)
    """For a model with memory: the most decisions that a gradient flows back through."""

    precision: Literal["float32", "bfloat16"] = "float32"
    """The learner's arithmetic in the network's body. Weights and losses are always float32."""

    def tuned(self, settings: Mapping[str, float]) -> Self:
        return self.model_validate(self.model_dump() | dict(settings))

    def learning_rate_at(self, steps: int) -> float:
        schedule = self.learning_rate_schedule
        return schedule.value(self.learning_rate, steps) if schedule else self.learning_rate

    def entropy_at(self, steps: int) -> float:
        schedule = self.entropy_schedule
        return schedule.value(self.entropy, steps) if schedule else self.entropy

    @model_validator(mode="after")
    def _can_follow_its_schedules(self) -> Self:
        schedule = self.entropy_schedule
        if schedule and schedule.shape == "geometric" and not self.entropy:
            raise FieldError("entropy", problem="a geometric schedule cannot start at 0")
        return self
