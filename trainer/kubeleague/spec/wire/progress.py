"""The progress that a coordinator reports to the terminal, the operator and Prometheus."""

from typing import Annotated, Any, Literal

from pydantic import Field

from kubeleague.spec.base import Data
from kubeleague.spec.wire.summary import ByPurpose

PlayerKind = Literal["learning", "snapshot", "scripted", "imported", "remote"]
Stage = Literal["training", "playing", "reloading", "finishing", "finished", "halting", "halted"]
Activity = Literal[
    "game", "inference", "scoring", "learning", "transfer", "synchronizing", "waiting"
]

CLONED = "imitation"
"""The stop reason of a league whose learning players only clone, and have all finished."""


def _as_plain_list(schema: dict[str, Any]) -> None:
    """Describes a pair as a list, because a CRD's schema has no tuples."""
    schema["anyOf"][0] = {"type": "array", "items": {"type": "number"}}


Interval = Annotated[tuple[float, float] | None, Field(json_schema_extra=_as_plain_list)]


class Standing(Data):
    """One player's row in the leaderboard."""

    name: str
    """The player's name."""

    kind: PlayerKind
    """The kind of player. A learning player's row shows the results of its newest snapshot."""

    sides: list[str] | None = None
    """The sides that the player is tied to. Its results compare only within those sides."""

    retired: bool = False
    """Whether the player has been retired from the pool."""

    rating: float | None = None
    """The player's rating, once it has played. The anchor has 1500; 400 points are 10:1 odds."""

    interval: Interval = None
    """The 95% interval of the rating or, in a game without a winner, of the mean return."""

    mu: float | None = None
    """OpenSkill's estimate of the player's skill."""

    sigma: float | None = None
    """OpenSkill's uncertainty about `mu`."""

    matches: int = 0
    """The number of matches that these results are based on."""

    mean_return: float | None = None
    """In a game without a winner: the mean return, on the same seeds for every player."""

    simulations: int = 0
    """The simulations for each move, if the player searches."""


class Ranked(Standing):
    """One player's row in a tournament's results."""

    nash: float | None = None
    """The player's share of the equilibrium mixture, in a two-sided game with a winner."""

    statistics: dict[str, float] = Field(default_factory=dict)
    voided: int = 0


class OpponentResult(Data):
    """The results of one evaluation against one opponent."""

    opponent: str
    """The opponent's name."""

    wins: int
    """Matches won."""

    draws: int
    """Matches drawn."""

    timeouts: int = 0
    """Matches that were undecided when time ran out. They score like draws."""

    losses: int
    """Matches lost."""

    score: float
    """Wins plus half the draws, as a share of the matches."""

    mean_return: float
    """The player's mean return."""

    distinct_matches: int | None = None
    """The number of matches that were not exact repeats of an earlier one."""

    varied_opening_moves: int = 0
    """The random moves that began each match, added because the players kept repeating a match."""


class Evaluation(Data):
    """The results of one evaluation of a learning player."""

    player: str
    """The learning player's name."""

    steps: int
    """The player's own steps when its weights were frozen for these matches."""

    matches: int
    """Matches played, against all opponents."""

    win_rate: float | None = None
    """The lowest score against any opponent. Absent in a game without a winner."""

    mean_return: float
    """The mean return over all matches."""

    opponents: list[OpponentResult] = Field(default_factory=list)
    """The results by opponent."""

    statistics: dict[str, float] = Field(default_factory=dict)
    """The player's mean of each of the game's statistics."""


class TaskProgress(Data):
    """A player's recent training results in one stage or task."""

    name: str
    """The name of the stage or task."""

    share: float
    """The probability that the player's next match is played in it."""

    matches: int
    """The matches that the player has finished in it."""

    mean_return: float | None = None
    """The player's recent mean return."""

    win_rate: float | None = None
    """The player's recent score against other players."""


class CurriculumProgress(Data):
    """One learning player's place in the curriculum."""

    player: str
    """The player's name."""

    stage: str | None = None
    """The stage that the player is in. Absent in a curriculum of tasks."""

    results: list[TaskProgress]
    """The results in the 20 stages or tasks with the largest shares."""


class LearnerProgress(Data):
    """The training counters and latest metrics of one learning player."""

    player: str
    updates: int
    samples: int
    dropped_samples: int
    process: str = ""
    """The learner process that trains the player. It may train other players too."""

    seconds: dict[Activity, float] = Field(default_factory=dict)
    """The time that the process has spent on each activity."""

    metrics: dict[str, float] = Field(alias="figures")
    """Means over the last update, by name. A store's history saves them as `figures`."""


class LearnerProcess(Data):
    """A learner pod, or a learner process of a local run."""

    name: str
    """The pod's name."""

    players: list[str]
    """The players that it trains."""

    shard: int
    """Its number among the shards that train those players, from 0."""

    device: str
    """The device that it trains on, such as `cpu` or `cuda:0 (NVIDIA H100)`."""

    ready: bool = False
    """Whether it has the players' state, and takes samples from actors."""

    mismatches: int = 0
    """The updates after which its weights differed from another shard's, if only by rounding."""


class ShardProgress(LearnerProcess):
    """A learner process's report on itself."""

    seconds: dict[Activity, float] = Field(default_factory=dict)


class Notice(Data):
    """A warning about a problem that does not stop the run. Its text is constant while it lasts."""

    player: str
    cause: str
    message: str


class Refusal(Data):
    """The digest of the last edited settings that a coordinator refused, and the reason."""

    settings: str
    message: str


class Progress(Data):
    """A coordinator's report on its run. Its size is bounded, however large the pool grows."""

    kind: Literal["League", "Tournament"] = "League"
    league: str
    stage: Stage
    """Only a Tournament has `playing`. `reloading` saves before an edit, and `halting` before a
    shutdown. `finishing` plays the last evaluation, the rating matches and the playoff."""

    settings: str = ""
    """On a cluster: the digest of the settings that the coordinator runs."""

    refusal: Refusal | None = None
    learner_pods: int = 1
    lost_pods: list[str] = Field(default_factory=list)
    """The pods of this epoch that Ray considers dead. Ray remembers up to a thousand."""

    warnings: list[Notice] = Field(default_factory=list)

    stop_reason: str | None = None
    """The field of `stop` that was met, such as `steps`, or `CLONED`."""

    steps: int
    matches: int
    seconds: float
    steps_per_second: float
    seconds_left: float | None = None
    pool_size: int
    leaderboard: list[Standing]
    best: str | None = None
    evaluations: list[Evaluation] = Field(default_factory=list)
    """The last evaluation of each learning player that has had one, in the manifest's order."""

    curriculum: list[CurriculumProgress] = Field(default_factory=list)

    cloning: list[str] = Field(default_factory=list)
    """The players that are making their clone, or waiting for one."""

    clones: dict[str, float | None] = Field(default_factory=dict)
    """The players that have a clone, each with its accuracy on held-out matches, if known."""

    snapshot_ages: dict[str, int] = Field(default_factory=dict)
    """Each learning player's own steps since its newest snapshot."""

    win_rates: dict[str, dict[str, float]] = Field(default_factory=dict)
    """The win rates in training, by learning player and then by opponent on the leaderboard."""

    totals: ByPurpose = Field(default_factory=dict)
    recent: ByPurpose = Field(default_factory=dict)
    """Match summaries of the manifest's players. `totals` covers the whole run. `recent` covers
    training since the second newest record, and the last evaluation."""

    learners: list[LearnerProgress] = Field(default_factory=list)
    shards: list[ShardProgress] = Field(default_factory=list)
    algorithms: dict[str, str] = Field(default_factory=dict)
    """The key of each learning player's algorithm section, such as `ppo`."""

    actor_steps: dict[str, int]
    """The training steps of each live actor."""

    actor_seconds: dict[Activity, float] = Field(default_factory=dict)
    """The time spent on each activity, summed over all actors."""

    saved_at: float
    """The Unix time of the newest record."""

    store_id: str = ""
    """The store's id, which tells it from another store at the same address."""

    resumed_from_steps: int | None = None
    """The steps in the store when this coordinator opened it. Absent if it created the store."""

    store_bytes: int | None = None
    """The store's size, in a pod whose store is on a volume."""

    store_warning: str | None = None
    """A warning that the store's disk is nearly full."""

    @property
    def updates(self) -> int:
        """The fewest updates of any learning player. A rise shows that a fault is over. Steps and
        other players' updates do not, since they also rise while one learner keeps crashing."""
        if self.kind == "Tournament":
            return self.matches
        reported = {learner.player: learner.updates for learner in self.learners}
        idle = [name for name in self.clones if self.algorithms.get(name) == CLONED]
        training = (name for name in {*self.snapshot_ages, *reported} if name not in idle)
        return min((reported.get(name, 0) for name in training), default=0)
