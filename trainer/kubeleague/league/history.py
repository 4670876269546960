"""What happened between two records, undecayed, and how an old league keeps that small."""

from pydantic import Field

from kubeleague.league.results import Tally, merge
from kubeleague.spec.base import Data
from kubeleague.spec.wire.progress import Evaluation
from kubeleague.spec.wire.summary import ByPurpose, add_to

# After its first hour, a league sums up each hundredth of its age in one file.
_SECONDS_IN_FULL, _SHARE_OF_THE_AGE = 3600, 0.01
# Until then they are a part of every record.
_MOST_EVALUATIONS = 1000


class WeightCopy(Data):
    """A member of a population has gone on from another."""

    steps: int
    """The league's."""

    player: str
    parent: str
    settings: dict[str, float]


class HistoryEvents(Data):
    tallies: list[Tally] = Field(default_factory=list)
    summaries: ByPurpose = Field(default_factory=dict)
    evaluations: list[Evaluation] = Field(default_factory=list)
    successions: list[WeightCopy] = Field(default_factory=list)


def merged(earlier: HistoryEvents | None, later: HistoryEvents, seconds: float) -> HistoryEvents:
    """For a league of that age. An old one leaves out what the ratings and the tallies already
    hold: the rating matches, and the snapshots' own summaries."""
    if earlier is None and seconds <= _SECONDS_IN_FULL:
        return later
    earlier = earlier or HistoryEvents()
    summaries = {purpose: dict(sums) for purpose, sums in earlier.summaries.items()}
    for purpose, sums in later.summaries.items():
        listed = {player: summary for player, summary in sums.items() if "@" not in player}
        add_to(summaries.setdefault(purpose, {}), listed)
    return HistoryEvents(
        tallies=merge([*earlier.tallies, *(t for t in later.tallies if t.purpose != "rating")]),
        summaries=summaries,
        evaluations=earlier.evaluations + later.evaluations,
        successions=earlier.successions + later.successions,
    )


def is_file_due(unfiled: HistoryEvents, last_file_seconds: float, seconds: float) -> bool:
    return (
        seconds <= _SECONDS_IN_FULL
        or seconds - last_file_seconds >= _SHARE_OF_THE_AGE * seconds
        or len(unfiled.evaluations) >= _MOST_EVALUATIONS
    )
