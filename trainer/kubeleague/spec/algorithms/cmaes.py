"""The `cmaes` section of a player."""

from typing import Literal

from pydantic import Field

from kubeleague.spec.base import Section


class CmaesSpec(Section):
    """The evolution strategy CMA-ES, in place of PPO. It needs no gradient, so rare rewards do not
    harm it, but it suits only small networks."""

    sigma: float | None = Field(None, gt=0)
    """The first standard deviation of every weight. Default: 1, or 0.02 around weights that have
    been trained."""

    population_size: int = Field(64, ge=4, le=100_000)
    """Candidates in one generation."""

    matches: int = Field(1, ge=1, le=10_000)
    """Matches for each candidate, rounded up so that it has each side equally often. Its score is
    its mean return."""

    covariance: Literal["full", "diagonal"] | None = None
    """Default: `full` for up to 1,000 weights."""
