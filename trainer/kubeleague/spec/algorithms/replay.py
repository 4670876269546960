"""The settings that `dqn` and `sac` share."""

from typing import Any

from pydantic import Field

from kubeleague.spec.algorithms.base import AlgorithmSettings
from kubeleague.spec.base import Share

_TUNABLE = ("learningRate", "discount", "replayRatio", "targetRate", "epsilon")


class ReplaySettings(AlgorithmSettings):
    """The base of the sections whose algorithms learn action values from replayed transitions."""

    learning_rate: float = Field(1e-3, gt=0)
    """Adam's step size."""

    discount: Share = 0.99
    """The discount factor between one decision of a seat and its next."""

    minibatch_size: int = Field(128, ge=1, le=2**20)
    """The samples in one gradient step."""

    replay_ratio: float = Field(32, gt=0, le=100_000)
    """How often a sample is trained on, on average. With the defaults, there is one gradient step
    for every four samples."""

    buffer_size: int | None = Field(None, ge=16, le=2**32)
    """The most samples in the replay buffer of each network. Default: 1,000,000, or as many as fit
    in 1 GiB."""

    warm_up_samples: int = Field(1000, ge=1, le=2**32)
    """The samples that are collected before the first gradient step."""

    target_rate: float = Field(0.01, gt=0, le=1)
    """How far the target network moves toward the trained one with each gradient step."""

    def tunable(self) -> dict[str, Any]:
        settings = self.model_dump(exclude_none=True)
        return {name: value for name, value in settings.items() if name in _TUNABLE}
