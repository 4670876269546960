"""The `sac` section of a player."""

from typing import ClassVar

from pydantic import Field

from kubeleague.spec.algorithms.base import Traits
from kubeleague.spec.algorithms.replay import ReplaySettings

_TRAITS = Traits(
    supports_memory=False,
    advice={
        "divergence": "look for an observation that is not finite, or lower sac.learningRate",
        "slowLearner": "give it a GPU, lower sac.replayRatio or use a smaller model",
    },
    metrics={"temperature": "The learnt weight of the entropy bonus, in units of reward."},
    charts={"mean_q": "Mean Q-value", "temperature": "Temperature"},
)


class SacSpec(ReplaySettings):
    """Trains the player with soft actor-critic, for continuous actions with bounds. It needs fewer
    steps of the game than PPO, and more computation for each. Outside training, it adds no noise
    to its actions."""

    section: ClassVar[str] = "sac"
    traits: ClassVar[Traits] = _TRAITS

    minibatch_size: int = Field(256, ge=1, le=2**20)
    """The samples in one gradient step."""

    replay_ratio: float = Field(128, gt=0, le=100_000)
    """How often a sample is trained on, on average. With the defaults, there is one gradient step
    for every two samples."""

    target_entropy: float = Field(-1, lt=0.69)
    """The entropy that the temperature steers the policy toward, in nats for each element of the
    action, when its bounds are scaled to -1 and 1."""
