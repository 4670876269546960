"""What happened between two records, undecayed."""

from pydantic import Field

from kubeleague.league.results import Tally
from kubeleague.spec.base import Data
from kubeleague.spec.progress import Evaluation
from kubeleague.spec.summary import ByPurpose


class Succession(Data):
    """A member of a population has gone on from another."""

    steps: int
    """The league's."""

    player: str
    parent: str
    settings: dict[str, float]


class Happenings(Data):
    tallies: list[Tally] = Field(default_factory=list)
    summaries: ByPurpose = Field(default_factory=dict)
    evaluations: list[Evaluation] = Field(default_factory=list)
    successions: list[Succession] = Field(default_factory=list)
