"""What a coordinator tells of its progress: to the terminal, the operator and Prometheus."""

from typing import Annotated, Any, Literal

from pydantic import Field

from kubeleague.spec.base import Data
from kubeleague.spec.wire.summary import ByPurpose

PlayerKind = Literal["learning", "snapshot", "scripted", "imported", "remote"]
Stage = Literal["training", "playing", "reloading", "finishing", "finished", "halting", "halted"]
Activity = Literal["game", "inference", "scoring", "learning", "transfer", "waiting"]


def _as_plain_list(schema: dict[str, Any]) -> None:
    """A CRD knows no tuples."""
    schema["anyOf"][0] = {"type": "array", "items": {"type": "number"}}


Interval = Annotated[tuple[float, float] | None, Field(json_schema_extra=_as_plain_list)]


class Standing(Data):
    """One line of the leaderboard."""

    name: str
    """The player."""

    kind: PlayerKind
    """A learning player shows the figures of its newest snapshot."""

    sides: list[str] | None = None
    """The sides that it is tied to. Its figures compare only with those of their other players."""

    retired: bool = False
    """Whether it has left the pool."""

    rating: float | None = None
    """The anchor reads 1500, and 400 points are odds of ten to one. Absent until it has played."""

    interval: Interval = None
    """The 95% interval of the rating or, where nobody wins, of the mean return."""

    mu: float | None = None
    """OpenSkill's estimate of skill."""

    sigma: float | None = None
    """OpenSkill's doubt about `mu`."""

    matches: int = 0
    """The matches behind these figures."""

    mean_return: float | None = None
    """In a game that nobody wins: the mean return, on the same seeds for every player."""


class Ranked(Standing):
    """One line of a tournament's results."""

    nash: float | None = None
    """Its share of the equilibrium mixture, in a game of two sides with a winner."""

    statistics: dict[str, float] = Field(default_factory=dict)
    voided: int = 0


class OpponentResult(Data):
    """How one evaluation went against one opponent."""

    opponent: str
    """The opponent."""

    wins: int
    """Matches won."""

    draws: int
    """Matches drawn."""

    timeouts: int = 0
    """Matches that were undecided when time ran out. They score like draws."""

    losses: int
    """Matches lost."""

    score: float
    """Wins and half the draws, from 0 to 1."""

    mean_return: float
    """The player's mean return."""

    distinct_matches: int | None = None
    """The matches that did not just repeat an earlier one."""

    varied_opening_moves: int = 0
    """The random moves that began each match, because the two players only repeated themselves."""


class Evaluation(Data):
    """One evaluation of a learning player."""

    player: str
    """The learning player."""

    steps: int
    """Its own steps when it was frozen for these matches."""

    matches: int
    """Matches played, against all opponents."""

    win_rate: float | None = None
    """The lowest score against any opponent. Absent in a game that nobody wins."""

    mean_return: float
    """The mean return over all matches."""

    opponents: list[OpponentResult] = Field(default_factory=list)
    """The results by opponent."""

    statistics: dict[str, float] = Field(default_factory=dict)
    """The player's mean of each of the game's statistics."""


class LearnerProgress(Data):
    player: str
    updates: int
    samples: int
    dropped_samples: int
    process: str = ""
    """The learner that trains it, which may have other players too."""

    seconds: dict[Activity, float] = Field(default_factory=dict)
    """Of that process."""

    metrics: dict[str, float] = Field(alias="figures")
    """Means over the last update, by name. The alias is the key in a store's history."""


class Notice(Data):
    """Something that is amiss, although the run goes on. Its words stay the same while it lasts."""

    player: str
    cause: str
    message: str


class Refusal(Data):
    """The last settings that a coordinator would not take up."""

    settings: str
    message: str


class Progress(Data):
    """Its size is bounded however large the pool grows."""

    kind: Literal["League", "Tournament"] = "League"
    league: str
    stage: Stage
    """`playing` is a Tournament's. `reloading` saves before an edit, and `halting` before a
    shutdown. `finishing` plays the last evaluation, ratings and the playoff."""

    settings: str = ""
    """On a cluster: the digest of the settings that it runs."""

    refusal: Refusal | None = None
    learner_pods: int = 1
    lost_pods: list[str] = Field(default_factory=list)
    """Those of this epoch that Ray has given up on. It remembers a thousand."""

    warnings: list[Notice] = Field(default_factory=list)

    stop_reason: str | None = None
    """The field of `stop` that was met, such as `steps`."""

    steps: int
    matches: int
    seconds: float
    steps_per_second: float
    seconds_left: float | None = None
    pool_size: int
    leaderboard: list[Standing]
    best: str | None = None
    evaluations: list[Evaluation] = Field(default_factory=list)
    """The last one of each learning player that has had one, in the manifest's order."""

    snapshot_ages: dict[str, int] = Field(default_factory=dict)
    """Each learning player's own steps since its newest snapshot."""

    win_rates: dict[str, dict[str, float]] = Field(default_factory=dict)
    """From training matches, by learning player and then by opponent on the leaderboard."""

    totals: ByPurpose = Field(default_factory=dict)
    recent: ByPurpose = Field(default_factory=dict)
    """Of the players that the manifest lists: in all, and since the last record but one or in
    the last evaluation."""

    learners: list[LearnerProgress] = Field(default_factory=list)
    algorithms: dict[str, str] = Field(default_factory=dict)
    """The manifest's section for each learning player's algorithm."""

    actor_steps: dict[str, int]
    """The training steps of each live actor."""

    actor_seconds: dict[Activity, float] = Field(default_factory=dict)
    """Of all actors together."""

    saved_at: float
    """The Unix time of the newest record."""

    store_id: str = ""
    """It tells this store from another at the same address."""

    resumed_from_steps: int | None = None
    """The steps that the store held when this coordinator took it. Absent if it made the store."""

    store_bytes: int | None = None
    """In a pod whose store is on a volume: how much of that it takes."""

    store_warning: str | None = None
    """Says that the store's disk is getting full."""

    @property
    def updates(self) -> int:
        """What shows that a fault is over. Steps would not do: they also rise between the crashes
        of a learner that never learns. So would the updates of the other learners."""
        if self.kind == "Tournament":
            return self.matches
        reported = {learner.player: learner.updates for learner in self.learners}
        return min((dict.fromkeys(self.snapshot_ages, 0) | reported).values(), default=0)
