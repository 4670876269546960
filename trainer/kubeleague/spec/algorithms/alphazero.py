"""The `alphazero` section of a player."""

from typing import Any, ClassVar, Literal

from pydantic import Field

from kubeleague.spec.algorithms.base import AlgorithmSettings, Traits
from kubeleague.spec.base import Share
from kubeleague.spec.sections.scripts import MAX_SIMULATIONS

_TUNABLE = ("learningRate", "valueWeight", "valueLambda", "replayRatio")
_TRAITS = Traits(
    supports_memory=False,
    # Against another player, a match costs as much search and gives half as many samples.
    self_play_share=0.85,
    advice={
        "divergence": "look for an observation that is not finite, or lower alphazero.learningRate",
        "collapsedEntropy": "raise alphazero.randomMoves",
        "slowLearner": "give it a GPU, lower alphazero.replayRatio or use a smaller model",
    },
)


class AlphaZeroSpec(AlgorithmSettings):
    """Trains the player with Gumbel AlphaZero: it plays by tree search, and its network learns the
    policies and values that the search finds. The game must be turn-based, and hide nothing."""

    section: ClassVar[str] = "alphazero"
    traits: ClassVar[Traits] = _TRAITS

    simulations: int = Field(16, ge=2, le=MAX_SIMULATIONS)
    """The simulations for each move, in training and wherever the player has a game to search."""

    learning_rate: float = Field(2e-3, gt=0)
    """Adam's first step size. It falls as the player's samples grow. A layer with more than 320
    inputs for each unit gets a proportionally smaller one."""

    minibatch_size: int = Field(256, ge=1, le=2**20)
    """The samples in one gradient step."""

    buffer_size: int = Field(500_000, ge=16, le=2**30)
    """The most samples in the replay buffer, which also holds at most 1 GiB. Training draws from
    the newest third of all samples so far, as far as they fit."""

    replay_ratio: float = Field(4, gt=0, le=1000)
    """How often a sample is trained on, on average."""

    value_weight: float = Field(1, ge=0)
    """The weight of the value loss."""

    value_lambda: Share = 0.8
    """The lambda of the value's target: 0 gives the search's value, and 1 the match's return."""

    random_moves: int = Field(8, ge=0, le=10_000)
    """A match of self-play starts with up to this many random moves, so that training sees many
    openings. A game without winners has none."""

    precision: Literal["auto", "float32"] = "auto"
    """The precision of the network in training, as in `ppo`."""

    @property
    def simulations_at_play(self) -> int:
        return self.simulations

    def tunable(self) -> dict[str, Any]:
        return {name: value for name, value in self.model_dump().items() if name in _TUNABLE}
