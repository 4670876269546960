"""Everything about a league that outlives its coordinator."""

from pydantic import Field

from kubeleague.league.payoffs import Payoffs
from kubeleague.league.ratings import Skill
from kubeleague.league.tickets import Contender
from kubeleague.spec.base import Data
from kubeleague.spec.league import LeagueSpec, StopSpec
from kubeleague.spec.progress import Evaluation


class FrozenPlayer(Data):
    """A scripted player, or a snapshot."""

    name: str
    script: str | None = None
    weights: str | None = None

    steps: int = 0
    """A snapshot's own steps when it was taken."""

    retired: bool = False
    """It is no longer drawn, but keeps its rating."""

    skill: Skill = Field(default_factory=Skill)
    matches: int = 0
    """Its rating matches."""

    total_return: float = 0
    """Over those matches."""

    @property
    def contender(self) -> Contender:
        return Contender(self.name, self.script, self.weights)


class Checkpoint(Data):
    """The files from which a learner resumes."""

    weights: str
    training: str


class LearningPlayer(Data):
    name: str
    steps: int = 0
    incarnation: int = 0
    checkpoint: Checkpoint | None = None
    snapshots: int = 0
    evaluation: Evaluation | None = None

    evaluated_weights: str | None = None
    """The name of the file that `evaluation` measured. The file itself may be gone."""


class Stopped(Data):
    reason: str
    under: StopSpec


class LeagueState(Data):
    steps: int = 0
    matches: int = 0
    seconds: float = 0
    rating_matches: int = 0
    tickets: int = 0
    """How many have been written. It numbers the next one, and seeds its draws."""

    stopped: Stopped | None = None
    anchor: str = ""
    learning: dict[str, LearningPlayer] = Field(default_factory=dict)
    frozen: dict[str, FrozenPlayer] = Field(default_factory=dict)
    payoffs: Payoffs = Field(default_factory=Payoffs)

    @property
    def pool(self) -> list[FrozenPlayer]:
        return [player for player in self.frozen.values() if not player.retired]

    @property
    def files(self) -> set[str]:
        files = {player.weights for player in self.frozen.values() if player.weights}
        for player in self.learning.values():
            if player.checkpoint:
                files |= {player.checkpoint.weights, player.checkpoint.training}
        return files

    def newest_snapshot(self, player: str) -> FrozenPlayer | None:
        return self.frozen.get(f"{player}@{self.learning[player].snapshots}")

    def take_snapshot(self, name: str, weights: str) -> None:
        player, previous = self.learning[name], self.newest_snapshot(name)
        player.snapshots += 1
        snapshot = FrozenPlayer(
            name=f"{name}@{player.snapshots}",
            weights=weights,
            steps=player.steps,
            # Its forerunner is the best guess of its skill, though with all the doubt of a novice.
            skill=Skill(mu=(previous or self.frozen[self.anchor]).skill.mu),
        )
        self.frozen[snapshot.name] = snapshot

    def adopt(self, spec: LeagueSpec) -> None:
        """Bring the players in line with a manifest. Those that it no longer lists are kept."""
        for player in spec.players:
            if player.learns:
                self.learning.setdefault(player.name, LearningPlayer(name=player.name))
            elif player.name not in self.frozen:
                self.frozen[player.name] = FrozenPlayer(name=player.name, script=player.scripted)
        listed = {player.name for player in spec.players}
        for frozen in self.frozen.values():
            if frozen.script:
                frozen.retired = frozen.name not in listed
        self.anchor = spec.anchor.name
        if self.stopped and self.stopped.under.model_dump() != spec.stop.model_dump():
            self.stopped = None
