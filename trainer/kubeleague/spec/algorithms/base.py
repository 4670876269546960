"""What the league and the operator know about an algorithm without importing it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, Self

from kubeleague.spec.base import Section

Problem = Literal["divergence", "uniformPolicy", "collapsedEntropy", "slowLearner", "slowTransfer"]

COMMON_METRICS = {
    "policy_loss": "The policy's loss.",
    "value_loss": "The squared error of the value, in variances of the return.",
    "entropy": "The policy's entropy, in nats.",
    "normalized_entropy": "That entropy over the uniform policy's on the legal actions, 0 to 1.",
    "action_std": "The standard deviation of continuous actions, as a share of half their range.",
    "batch_size": "The samples in the last update.",
    "explained_variance": "The share of the returns' variance that the value explains.",
    "policy_lag": "Updates between playing a sample and learning from it.",
    "learning_rate": "The optimiser's step size, as its schedule has it.",
    "replay_size": "The samples in the replay buffer that training draws from.",
    "mean_q": "The mean Q-value of the replayed decisions: their predicted discounted return.",
}

_GENERAL_ADVICE: dict[Problem, str] = {
    "divergence": "look for an observation that is not finite, or lower the learning rate",
    "uniformPolicy": "train for longer",
    "collapsedEntropy": "try game.openingMoves",
    "slowLearner": "give it a GPU, or use a smaller model",
    "slowTransfer": "use larger batches, or make the observations smaller",
}


@dataclass(frozen=True)
class Traits:
    """The facts about an algorithm that decide how the league and the cluster treat its player."""

    uses_gpu: bool = True
    can_play_itself: bool = True
    supports_memory: bool = True
    supports_population: bool = True
    supports_shards: bool = True
    supports_critic: bool = False

    self_play_share: float = 0.35
    """The default share of self-play for the role `main`. The default is AlphaStar's."""

    schedules_matches: bool = False
    """Whether the trainer, not the coordinator, assigns training matches to the actors. The actors
    and the learner then take turns, and the player learns from no other matches."""

    advice: Mapping[Problem, str] = field(default_factory=dict)
    """What a user can do about each problem, where that differs from the general advice."""

    metrics: Mapping[str, str] = field(default_factory=dict)
    """The description of each metric that only this algorithm reports."""

    charts: Mapping[str, str] = field(default_factory=dict)
    """The chart title of each of those metrics that a report plots."""

    def advise(self, problem: Problem) -> str:
        return self.advice.get(problem, _GENERAL_ADVICE[problem])


class AlgorithmSettings(Section):
    """The base of the sections that choose and configure a player's algorithm, such as `ppo`."""

    section: ClassVar[str]
    """The section's key in a player."""

    traits: ClassVar[Traits]

    @property
    def simulations_at_play(self) -> int:
        """The simulations of search for each move of the player and its snapshots."""
        return 0

    def tunable(self) -> dict[str, Any]:
        """The settings that population-based training may tune, with their current values."""
        return {}

    def tuned(self, values: Mapping[str, float]) -> Self:
        """A copy of these settings with the values that a population's member has inherited."""
        return self.model_validate(self.model_dump() | dict(values))

    def advise(self, problem: Problem) -> str:
        return self.traits.advise(problem)

    def warnings(self, steps: int, stop_steps: int | None) -> Iterator[tuple[str, str]]:
        """The cause and the message of each setting that keeps the player from learning now."""
        return iter(())

    def for_best_response(self, steps: int) -> Self | None:
        """Settings that train a best response in `steps`, or None to use the default algorithm."""
        return None
