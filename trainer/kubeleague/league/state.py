"""Everything about a league that outlives its coordinator."""

import json
import math
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from kubeleague.league.intervals import mean_interval
from kubeleague.league.payoffs import Payoffs
from kubeleague.league.ratings import Skill, successor_of
from kubeleague.league.summaries import Ledger
from kubeleague.league.tickets import Contender
from kubeleague.spec.base import Data
from kubeleague.spec.league import EvaluationSpec, LeagueSpec, StopSpec
from kubeleague.spec.progress import Evaluation, PlayerKind
from kubeleague.spec.scripts import REMOTE


class FrozenPlayer(Data):
    """A scripted player, an imported one or a snapshot."""

    name: str
    script: str | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    weights: str | None = None
    sides: tuple[int, ...] | None = None

    steps: int = 0
    """A snapshot's own steps when it was taken."""

    retired: bool = False
    """It is no longer drawn, but keeps its rating."""

    pinned: bool = False
    added: bool = False
    """By `kubeleague pool`, so that no manifest need name it."""

    skill: Skill = Field(default_factory=Skill)
    matches: int = 0
    """Its rating matches."""

    total_return: float = 0
    total_squared_return: float = 0
    """Over those matches."""

    @property
    def contender(self) -> Contender:
        params = json.dumps(self.params) if self.params else "{}"  # A draw makes the whole pool's.
        return Contender(self.name, self.script, self.weights, params, self.sides)

    @property
    def origin(self) -> str | None:
        """The learning player of which it is a snapshot."""
        return self.name.rpartition("@")[0] or None

    @property
    def kind(self) -> PlayerKind:
        if self.script:
            return "remote" if self.script.startswith(REMOTE) else "scripted"
        return "snapshot" if self.origin else "imported"

    @property
    def return_interval(self) -> tuple[float, float] | None:
        return mean_interval(self.total_return, self.total_squared_return, self.matches)

    def strength(self, has_winner: bool) -> float:
        if not self.matches:
            return -math.inf
        return self.skill.mu if has_winner else self.total_return / self.matches


class Import(Data):
    """Weights from elsewhere, as copied into this store."""

    source: str
    weights: str


class Checkpoint(Data):
    """The files from which a learner resumes."""

    weights: str
    training: str | None = None
    """Absent where it is to begin anew from these weights."""

    best: str | None = None
    """CMA-ES's best candidate so far."""


class LearningPlayer(Data):
    name: str
    sides: tuple[int, ...] | None = None
    steps: int = 0
    incarnation: int = 0
    checkpoint: Checkpoint | None = None
    start: str | None = None
    """Its first weights."""

    steps_at_reset: int = 0
    snapshots: int = 0
    matches_since_snapshot: int = 0

    recent_results: dict[str, float] = Field(default_factory=dict)
    """Its wins, draws and so on in training, as decayed counts."""

    entropy: float | None = None
    """Of its last update."""

    tuned: dict[str, float] = Field(default_factory=dict)
    """The fields of `ppo` that it has inherited in a population."""

    judged_at: int = 0
    """Its steps at the population's last round, or at the copy that followed."""

    is_to_copy: str | None = None

    qualities: dict[str, float] = Field(default_factory=dict)
    """For the `quality` strategy, by snapshot."""

    beaten: list[str] = Field(default_factory=list)
    """For the `ladder` strategy: the listed rungs that it has passed."""

    evaluation: Evaluation | None = None

    evaluated_weights: str | None = None
    """The name of the file that `evaluation` measured. The file itself may be gone."""

    @property
    def contender(self) -> Contender:
        return Contender(self.name, sides=self.sides)

    @property
    def schedule_steps(self) -> int:
        return self.steps - self.steps_at_reset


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
    imports: dict[str, Import] = Field(default_factory=dict)
    payoffs: Payoffs = Field(default_factory=Payoffs)
    ledger: Ledger = Field(default_factory=Ledger)

    @property
    def pool(self) -> list[FrozenPlayer]:
        return [player for player in self.frozen.values() if not player.retired]

    @property
    def listed(self) -> list[Contender]:
        """The manifest's frozen players, the anchor first. They fill the sides that nobody else in
        a match can take."""
        listed = (player.contender for player in self.pool if not player.origin)
        return sorted(listed, key=lambda player: player.name != self.anchor)

    @property
    def files(self) -> set[str]:
        files = {player.weights for player in self.frozen.values()}
        for player in self.learning.values():
            if player.checkpoint:
                files |= {player.start, *player.checkpoint.model_dump().values()}
        return {file for file in files if file}

    def newest_snapshot(self, player: str) -> FrozenPlayer | None:
        return self.frozen.get(f"{player}@{self.learning[player].snapshots}")

    def snapshot_age(self, player: str) -> int:
        newest = self.newest_snapshot(player)
        return self.learning[player].steps - (newest.steps if newest else 0)

    def take_snapshot(self, name: str, weights: str, steps: int) -> None:
        player, previous = self.learning[name], self.newest_snapshot(name)
        player.snapshots += 1
        player.matches_since_snapshot = 0
        snapshot = FrozenPlayer(
            name=f"{name}@{player.snapshots}",
            weights=weights,
            sides=player.sides,
            steps=steps,
            skill=successor_of(previous.skill)
            if previous
            else Skill(mu=self.frozen[self.anchor].skill.mu),
        )
        self.frozen[snapshot.name] = snapshot

    def reset(self, name: str, weights: str) -> None:
        self.go_on_from(name, Checkpoint(weights=weights))
        self.learning[name].steps_at_reset = self.learning[name].steps

    def go_on_from(self, name: str, checkpoint: Checkpoint) -> None:
        player = self.learning[name]
        player.checkpoint = checkpoint
        player.incarnation += 1
        player.qualities, player.recent_results = {}, {}
        self.payoffs.forget([name])

    def adopt(self, spec: LeagueSpec, tied_sides: Mapping[str, tuple[int, ...]]) -> None:
        """Bring the players in line with a manifest. Those that it no longer lists are kept."""
        for player in spec.players:
            name, sides = player.name, tied_sides.get(player.name)
            weights = self.imports[name].weights if player.checkpoint else None
            if player.learns:
                checkpoint = Checkpoint(weights=weights) if weights else None
                learner = LearningPlayer(
                    name=name, sides=sides, checkpoint=checkpoint, start=weights
                )
                self.learning.setdefault(name, learner)
            else:
                new = FrozenPlayer(
                    name=name, script=player.scripted, params=player.params, weights=weights
                )
                self.frozen.setdefault(name, new).sides = sides
        listed = {player.name for player in spec.players}
        for frozen in self.frozen.values():
            frozen.added &= frozen.name not in listed
            if not frozen.origin and not frozen.added:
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
