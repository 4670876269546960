"""The `cmaes` section of a player."""

from typing import ClassVar, Literal

from pydantic import Field

from kubeleague.spec.algorithms.base import AlgorithmSettings, Traits

_TRAITS = Traits(
    uses_gpu=False,
    # A candidate would learn nothing from beating itself.
    can_play_itself=False,
    supports_memory=False,
    supports_population=False,
    supports_shards=False,
    schedules_matches=True,
    advice={
        "divergence": "lower cmaes.sigma",
        "slowLearner": "use a smaller model, or a diagonal cmaes.covariance",
    },
    metrics={
        "cmaes_score_mean": "The mean score of CMA-ES's last generation.",
        "cmaes_score_best": "The best score of CMA-ES's last generation.",
        "cmaes_sigma": "The mean standard deviation of CMA-ES's weights.",
    },
    charts={
        "cmaes_score_mean": "Candidates' mean score",
        "cmaes_score_best": "Best candidate's score",
        "cmaes_sigma": "Spread of the candidates' weights",
    },
)


class CmaesSpec(AlgorithmSettings):
    """Trains the player with the evolution strategy CMA-ES instead of PPO. It needs no gradient, so
    sparse rewards do not harm it, but it suits only small networks."""

    section: ClassVar[str] = "cmaes"
    traits: ClassVar[Traits] = _TRAITS

    sigma: float | None = Field(None, gt=0)
    """The initial standard deviation of every weight. Default: 1, or 0.02 from trained weights."""

    population_size: int = Field(64, ge=4, le=100_000)
    """The number of candidates (sets of weights) in one generation."""

    matches: int = Field(1, ge=1, le=10_000)
    """The matches that each candidate plays, rounded up so that it plays each side equally often. A
    candidate's score is its mean return."""

    covariance: Literal["full", "diagonal"] | None = None
    """The covariance matrix's form. Default: `full` for up to 1,000 weights, else `diagonal`."""
