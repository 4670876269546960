"""Everything about a league that outlives its coordinator."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from kubeleague.league.payoffs import Payoffs
from kubeleague.league.ratings import Skill, successor_of
from kubeleague.league.summaries import Ledger
from kubeleague.league.tickets import Contender
from kubeleague.spec.base import Data
from kubeleague.spec.league import EvaluationSpec, LeagueSpec, StopSpec
from kubeleague.spec.progress import Evaluation


class FrozenPlayer(Data):
    """A scripted player, or a snapshot."""

    name: str
    script: str | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    weights: str | None = None
    sides: tuple[int, ...] | None = None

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
        return Contender(self.name, self.script, self.weights, json.dumps(self.params), self.sides)


class Checkpoint(Data):
    """The files from which a learner resumes."""

    weights: str
    training: str


class LearningPlayer(Data):
    name: str
    sides: tuple[int, ...] | None = None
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
    evaluated_under: EvaluationSpec | None = None
    anchor: str = ""
    learning: dict[str, LearningPlayer] = Field(default_factory=dict)
    frozen: dict[str, FrozenPlayer] = Field(default_factory=dict)
    payoffs: Payoffs = Field(default_factory=Payoffs)
    ledger: Ledger = Field(default_factory=Ledger)

    @property
    def pool(self) -> list[FrozenPlayer]:
        return [player for player in self.frozen.values() if not player.retired]

    @property
    def scripted(self) -> list[Contender]:
        """The anchor first. They fill the sides that nobody else in a match can take."""
        scripted = (player.contender for player in self.pool if player.script)
        return sorted(scripted, key=lambda player: player.name != self.anchor)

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
            sides=player.sides,
            steps=player.steps,
            skill=successor_of(previous.skill)
            if previous
            else Skill(mu=self.frozen[self.anchor].skill.mu),
        )
        self.frozen[snapshot.name] = snapshot

    def adopt(self, spec: LeagueSpec, tied_sides: Mapping[str, tuple[int, ...]]) -> None:
        """Bring the players in line with a manifest. Those that it no longer lists are kept."""
        for player in spec.players:
            name, sides = player.name, tied_sides.get(player.name)
            if player.learns:
                self.learning.setdefault(name, LearningPlayer(name=name, sides=sides))
            else:
                new = FrozenPlayer(name=name, script=player.scripted, params=player.params)
                self.frozen.setdefault(name, new).sides = sides
        listed = {player.name for player in spec.players}
        for frozen in self.frozen.values():
            if frozen.script:
                frozen.retired = frozen.name not in listed
        self.anchor = spec.anchor.name
        measure = spec.evaluation.model_copy(update={"every_steps": 1})
        if self.evaluated_under and self.evaluated_under.model_dump() != measure.model_dump():
            # A score against other opponents must not meet a stop condition.
            for learner in self.learning.values():
                learner.evaluation = learner.evaluated_weights = None
            if self.stopped and self.stopped.reason in ("winRate", "meanReturn"):
                self.stopped = None
        self.evaluated_under = measure
        if self.stopped and self.stopped.under.model_dump() != spec.stop.model_dump():
            self.stopped = None
