"""The league's history: the events between two saves, and how an old league merges them."""

from pydantic import Field

from kubeleague.league.results import Tally, merge
from kubeleague.spec.base import Data
from kubeleague.spec.wire.progress import Evaluation
from kubeleague.spec.wire.summary import ByPurpose, add_to

# After the league's first hour, each history file covers a hundredth of the league's age.
_SECONDS_IN_FULL, _SHARE_OF_THE_AGE = 3600, 0.01
# Evaluations that are not yet in a history file are written with every save, so limit them.
_MAX_EVALUATIONS = 1000


class WeightCopy(Data):
    """An event of population-based training: a member has copied the weights of another."""

    steps: int
    """The league's steps at the time of the copy."""

    player: str
    parent: str
    settings: dict[str, float]


class HistoryEvents(Data):
    """What happened in a league in some period, such as between two saves, without any decay."""

    tallies: list[Tally] = Field(default_factory=list)
    summaries: ByPurpose = Field(default_factory=dict)
    evaluations: list[Evaluation] = Field(default_factory=list)
    successions: list[WeightCopy] = Field(default_factory=list)


def merged(earlier: HistoryEvents | None, later: HistoryEvents, seconds: float) -> HistoryEvents:
    """Joins two periods of a league that is `seconds` old. An old league leaves out the rating
    matches and the snapshots' summaries, since the ratings and the tallies already cover them."""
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
        or len(unfiled.evaluations) >= _MAX_EVALUATIONS
    )
