"""The `ppo` section of a player."""

import math
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from kubeleague.spec.algorithms.base import AlgorithmSettings, Problem, Traits
from kubeleague.spec.base import FieldError, Section, Share
from kubeleague.spec.sections.schedule import ScheduleSpec

LEARNING_RATE, GAE_LAMBDA = 5e-4, 0.95
TUNABLE = (
    *("learningRate", "entropy", "clip", "valueWeight"),
    *("maxGradNorm", "discount", "gaeLambda"),
)
_DEFAULT_ENTROPY = 0.1
# Training runs a little past the end of a schedule that is meant to end with it.
_OVERRUN = 1.05
_TRAITS = Traits(
    supports_critic=True,
    advice={
        "divergence": "look for an observation that is not finite, or lower ppo.learningRate",
        "slowLearner": "give it a GPU, lower ppo.epochs, raise ppo.minibatchSize or use a "
        "smaller model",
        "slowTransfer": "raise ppo.batchSize, or make the observations smaller",
    },
    metrics={
        "approx_kl": "The KL divergence from the policy that played to the one that learnt.",
        "clip_share": "The share of samples whose probability ratio was clipped.",
        "clone_kl": "The KL divergence from the policy to its clone, while that has a weight.",
        "entropy_weight": "The weight of the entropy bonus, as scheduled or adapted.",
        "magnet_kl": "The KL divergence from the policy to its slowly moving copy, if it has one.",
    },
    charts={
        "approx_kl": "KL divergence of an update",
        "clip_share": "Share of clipped samples",
        "entropy_weight": "Weight of the entropy bonus",
        "clone_kl": "KL divergence from the clone",
        "magnet_kl": "KL divergence from the magnet",
    },
)
_ADVICE_FOR_A_FIXED_ENTROPY: dict[Problem, str] = {
    "uniformPolicy": "lower ppo.entropy",
    "collapsedEntropy": "raise ppo.entropy, or leave it out",
}


class MagnetSpec(Section):
    """A KL penalty toward a slowly moving copy of the policy, the magnet. In games with hidden
    information, it keeps self-play from cycling around the equilibrium."""

    weight: float = Field(0.3, gt=0)
    """The weight of the KL divergence in the loss."""

    rate: Share = 0.01
    """How far the copy's weights move toward the policy's in each update. At 0 it is fixed."""


class PpoSpec(AlgorithmSettings):
    """Trains the player with proximal policy optimisation. A sample is one of its decisions."""

    section: ClassVar[str] = "ppo"
    traits: ClassVar[Traits] = _TRAITS

    learning_rate: float | None = Field(None, gt=0)
    """Adam's step size. Default: 0.002 where several seats take turns. Otherwise 0.0005, or up to
    0.002 for hidden layers narrower than 256."""

    learning_rate_schedule: ScheduleSpec | None = Field(
        None,
        description="A schedule for the learning rate. Default: none if `learningRate` is given. "
        "Otherwise, in a game with a winner, the rate falls to 15% by `stop.steps`.",
    )

    epochs: int | None = Field(None, ge=1, le=100)
    """The passes over each batch. Default: 4 at first, and fewer as the player's samples grow."""

    batch_size: int | None = Field(None, ge=16, le=2**24)
    """Samples in one update. Default: about ten times the square root of the player's samples so
    far, from 512 to 262,144."""

    minibatch_size: int | None = Field(None, ge=1, le=2**24)
    """The most samples in one gradient step. Default: a share of the batch, from 128 to 4,096."""

    discount: Share = 0.99
    """The discount factor between one decision of a seat and its next."""

    gae_lambda: Share | None = None
    """The lambda of generalised advantage estimation (GAE). Default: 0.8 where several seats take
    turns, and otherwise 0.95."""

    clip: float = Field(0.2, gt=0)
    """How far the probability ratio may move from 1 before it is clipped."""

    entropy: float | None = Field(None, ge=0)
    """The weight of the entropy bonus. Default: it adapts, to keep the policy from becoming
    deterministic too soon, but it is 0.1 with `entropySchedule` or if a population tunes it."""

    entropy_schedule: ScheduleSpec | None = None

    magnet: MagnetSpec | None = Field(
        None,
        description="A KL penalty toward a slowly moving copy of the policy, which keeps self-play "
        "from cycling. Default: none, but `{weight: 0.3, rate: 0.02}` in a competitive game that "
        "declares hidden information, unless `entropy` or its schedule is given.",
    )

    value_weight: float = Field(0.5, ge=0)
    """The weight of the value loss."""

    max_grad_norm: float = Field(1.0, gt=0)
    """A gradient with a larger norm is scaled down to this norm."""

    max_lag: int = Field(8, ge=0, le=10_000)
    """A sample is dropped if the weights that played it are more than this many updates old."""

    sequence_length: int = Field(16, ge=1, le=1024)
    """For a model with memory: the most decisions that a gradient is propagated back through."""

    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """The precision of the network in training. `auto` uses bfloat16 for large batches of a
    built-in model with discrete actions, on hardware that has instructions for it. `bfloat16`
    forces it on the learner. Weights, losses and frozen players always use float32."""

    def tunable(self) -> dict[str, Any]:
        return {name: value for name, value in self.model_dump().items() if name in TUNABLE}

    def advise(self, problem: Problem) -> str:
        specific = {} if self.entropy is None else _ADVICE_FOR_A_FIXED_ENTROPY
        return specific.get(problem) or super().advise(problem)

    def warnings(self, steps: int, stop_steps: int | None) -> Iterator[tuple[str, str]]:
        schedule = self.learning_rate_schedule
        if schedule is None or schedule.to or (stop_steps or math.inf) <= schedule.steps:
            return
        if steps > _OVERRUN * schedule.steps:
            cause = f"its learning rate reached 0 at {schedule.steps:,} steps"
            advice = "raise ppo.learningRateSchedule.steps"
            yield "spentSchedule", f"learns nothing, since {cause}; {advice}"

    def for_best_response(self, steps: int) -> Self:
        """Settings that end greedy, since a best response gains nothing from being random."""
        falling = ScheduleSpec(to=0, steps=steps)
        changes = {"magnet": None, "learning_rate_schedule": falling, "entropy_schedule": falling}
        return self.model_copy(update=changes)

    def learning_rate_at(self, steps: int) -> float:
        schedule, first = self.learning_rate_schedule, self.learning_rate or LEARNING_RATE
        return schedule.value(first, steps) if schedule else first

    @property
    def trace_decay(self) -> float:
        return GAE_LAMBDA if self.gae_lambda is None else self.gae_lambda

    @property
    def adapts_entropy(self) -> bool:
        return self.entropy is None and self.entropy_schedule is None

    @property
    def first_entropy(self) -> float:
        """The entropy weight that a schedule or a population starts from."""
        return _DEFAULT_ENTROPY if self.entropy is None else self.entropy

    def entropy_at(self, steps: int) -> float | None:
        """The entropy weight after `steps`, or None if the weight is adaptive."""
        schedule = self.entropy_schedule
        return schedule.value(self.first_entropy, steps) if schedule else self.entropy

    @model_validator(mode="after")
    def _can_follow_its_schedules(self) -> Self:
        schedule = self.entropy_schedule
        if schedule and schedule.shape == "geometric" and self.entropy == 0:
            raise FieldError("entropy", problem="a geometric schedule cannot start at 0")
        return self
