"""OpenSkill's running estimates of skill, which guide the choice of matches."""

import math
from collections.abc import Sequence

from openskill.models import PlackettLuce

from kubeleague.spec.base import Data

# Frozen players do not drift. With the default tau, sigma would stop shrinking.
_MODEL = PlackettLuce(tau=0)

_SUCCESSOR_SIGMA = 2.5
# Between two well-known players the model's log-odds are their difference in mu over this unit.
_MU_PER_LOG_ODDS = math.sqrt(2) * _MODEL.beta


class Skill(Data):
    """An OpenSkill rating: the mean and standard deviation of the belief in a player's skill."""

    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma


def inherited_skill(skill: Skill) -> Skill:
    """The skill of the next snapshot. A new player's wide sigma would inflate the whole pool."""
    return Skill(mu=skill.mu, sigma=_SUCCESSOR_SIGMA)


def rate(skills: Sequence[Skill], results: Sequence[float]) -> None:
    """Updates the skills by one match, in which the higher result has the better rank."""
    ranks = [float(sum(other > result for other in results)) for result in results]
    teams = [[_MODEL.rating(skill.mu, skill.sigma)] for skill in skills]
    for skill, (rated,) in zip(skills, _MODEL.rate(teams, ranks=ranks), strict=True):
        skill.mu, skill.sigma = rated.mu, rated.sigma


def win_chance(skill: Skill, opponent: Skill) -> float:
    return (1 + math.tanh((skill.mu - opponent.mu) / _MU_PER_LOG_ODDS / 2)) / 2
