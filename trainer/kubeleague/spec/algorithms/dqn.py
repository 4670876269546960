"""The `dqn` section of a player."""

from typing import ClassVar

from pydantic import Field

from kubeleague.spec.algorithms.base import Traits
from kubeleague.spec.algorithms.replay import ReplaySettings
from kubeleague.spec.base import Share

_TRAITS = Traits(
    supports_memory=False,
    advice={
        "divergence": "look for an observation that is not finite, or lower dqn.learningRate",
        "slowLearner": "give it a GPU, lower dqn.replayRatio or use a smaller model",
    },
    charts={"mean_q": "Mean Q-value"},
)


class DqnSpec(ReplaySettings):
    """Trains the player with deep Q-learning, for discrete actions. It needs fewer steps of the
    game than PPO, and more computation for each. Outside training, it takes its best action."""

    section: ClassVar[str] = "dqn"
    traits: ClassVar[Traits] = _TRAITS

    return_steps: int = Field(3, ge=1, le=100)
    """The n of n-step returns: the most decisions whose rewards a target sums. A return ends early
    at a random action."""

    epsilon: Share | None = None
    """The chance of a random action in training. Default: each seat draws its own for each match,
    between 0.01 and 0.5."""

    priority_exponent: Share = 0.5
    """A sample is replayed in proportion to its last error to this power. 0 replays uniformly."""
