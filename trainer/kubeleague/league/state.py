"""The league's saved state, from which a restarted coordinator resumes."""

import json
import math
import operator
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from kubeleague.league.cooperation import CooperationEvidence
from kubeleague.league.curriculum.results import CurriculumState
from kubeleague.league.matchmaking.payoffs import Payoffs
from kubeleague.league.ratings.bradley_terry import Fit, PairCounts, fit
from kubeleague.league.ratings.intervals import mean_interval
from kubeleague.league.ratings.skill import Skill, inherited_skill
from kubeleague.league.summaries import SummaryTotals
from kubeleague.league.tickets import PlayerRef
from kubeleague.spec.base import Data
from kubeleague.spec.resources.league import EvaluationSpec, LeagueSpec, StopSpec
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.scripts import REMOTE
from kubeleague.spec.wire.progress import CLONED, Evaluation, PlayerKind


class FrozenPlayer(Data):
    """A player that does not learn, with its rating: a script, imported weights or a snapshot.

    A snapshot is a copy of a learning player's weights, and has a name such as `main@3`.
    """

    name: str
    script: str | None = None
    params: dict[str, Any] = Field(default_factory=dict)
    weights: str | None = None
    sides: tuple[int, ...] | None = None

    simulations: int = 0
    """The simulations of search for each move, as the player's weights file gives them."""

    steps: int = 0
    """For a snapshot, the learning player's steps when it was taken."""

    retired: bool = False
    """A retired player is no longer drawn as an opponent, but keeps its rating."""

    pinned: bool = False
    added: bool = False
    """Whether `kubeleague pool` added the player, which then stays without a manifest entry."""

    skill: Skill = Field(default_factory=Skill)
    matches: int = 0
    """The number of matches behind the player's rating or mean return."""

    evaluation_matches: int = 0
    """How many of `matches` were played in an evaluation."""

    total_return: float = 0
    total_squared_return: float = 0

    rating: float | None = None
    interval: tuple[float, float] | None = None
    """The rating and its 95% interval are saved, so that a reader of the store need not fit."""

    @property
    def rating_matches(self) -> int:
        return self.matches - self.evaluation_matches

    @property
    def ref(self) -> PlayerRef:
        # Skips `dumps` where it can, since each draw of an opponent builds the whole pool's refs.
        params = json.dumps(self.params) if self.params else "{}"
        return PlayerRef(self.name, self.script, self.weights, params, self.sides)

    @property
    def origin(self) -> str | None:
        """For a snapshot, the name of the learning player that it was taken from."""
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
        if not self.matches or (has_winner and self.rating is None):
            return -math.inf
        return self.total_return / self.matches if self.rating is None else self.rating

    def bounds(self, has_winner: bool) -> tuple[float, float]:
        """The 95% interval of its strength. Both ends are the strength itself if it has none."""
        interval = self.interval if has_winner else self.return_interval
        return interval or (self.strength(has_winner),) * 2

    def forget_results(self) -> None:
        self.skill, self.rating, self.interval = Skill(), None, None
        self.matches = self.evaluation_matches = 0
        self.total_return = self.total_squared_return = 0


class Import(Data):
    """Weights that were imported from outside the league: their source and the store's copy."""

    source: str
    weights: str
    simulations: int = 0


class Checkpoint(Data):
    """The files from which a learner resumes."""

    weights: str
    training: str | None = None
    """The trainer's state, such as its optimiser. None starts a new trainer from the weights."""

    best: str | None = None
    """The weights that PLAYER@best stands for, if the algorithm keeps any."""


class Clone(Data):
    """The result of a player's imitation."""

    weights: str
    accuracy: float | None = None
    """On held-out matches. None if there were none, or if the actions are continuous."""


class LearningPlayer(Data):
    """The saved state of a player that trains: its progress, checkpoint and last evaluation."""

    name: str
    sides: tuple[int, ...] | None = None
    steps: int = 0
    incarnation: int = 0
    """Counts the player's resets and copies, so that messages from before one can be refused."""

    checkpoint: Checkpoint | None = None
    start: str | None = None
    """The file of the player's first weights, or of its clone."""

    is_cloning: bool = Field(False, exclude_if=operator.not_)
    """Whether the player is making its clone, or is an exploiter that waits for one."""

    clone: Clone | None = Field(None, exclude_if=operator.not_)

    curriculum: CurriculumState | None = Field(None, exclude_if=operator.not_)

    steps_at_reset: int = 0
    snapshots: int = 0
    matches_since_snapshot: int = 0

    recent_results: dict[str, float] = Field(default_factory=dict)
    """The player's wins, draws and so on in training, as decayed counts."""

    entropy: float | None = None
    normalized_entropy: float | None = None
    """Both are from the last update: in nats, and as a share of the uniform policy's entropy."""

    tuned: dict[str, float] = Field(default_factory=dict)
    """The algorithm's settings that population-based training has overridden."""

    judged_at: int = 0
    """The player's steps when its population was last ranked, or at the copy that followed."""

    is_to_copy: str | None = None
    """The member of the population whose weights this player will copy next."""

    qualities: dict[str, float] = Field(default_factory=dict)
    """For the `quality` strategy, by snapshot."""

    beaten: list[str] = Field(default_factory=list)
    """For the `ladder` strategy: the listed rungs that it has passed."""

    evaluation: Evaluation | None = None

    evaluated_weights: str | None = None
    """The name of the file that `evaluation` measured. The file itself may be gone."""

    @property
    def ref(self) -> PlayerRef:
        return PlayerRef(self.name, sides=self.sides)

    @property
    def schedule_steps(self) -> int:
        return self.steps - self.steps_at_reset


class Stopped(Data):
    """Why training ended, and the stop conditions that held at that time."""

    reason: str
    under: StopSpec


class PlayoffState(Data):
    """The progress of the playoff, which picks the best player after training has ended."""

    finalists: list[str] = Field(default_factory=list)
    matches: int = 0
    is_over: bool = False
    winner: str | None = None
    """None in a game without a winner, where the finalists' mean returns decide."""


class LeagueState(Data):
    """Everything that is saved about a league: its counters, players, win rates and ratings."""

    steps: int = 0
    matches: int = 0
    seconds: float = 0
    rating_matches: int = 0
    varied_matches: int = 0
    """The rated matches that got random openings, because their players repeated one match."""

    tickets: int = 0
    """The number of tickets so far. It gives the next ticket its id, and seeds its draws."""

    stopped: Stopped | None = None
    playoff: PlayoffState | None = None
    """Set when training ends, and cleared if training resumes."""

    evaluated_under: EvaluationSpec | None = None
    """The settings that the players' last evaluations refer to."""

    rated_under: dict[str, Any] | None = None
    """The `game_version` that all ratings refer to."""

    anchor: str = ""
    learning: dict[str, LearningPlayer] = Field(default_factory=dict)
    frozen: dict[str, FrozenPlayer] = Field(default_factory=dict)
    imports: dict[str, Import] = Field(default_factory=dict)
    payoffs: Payoffs = Field(default_factory=Payoffs)
    counts: PairCounts = Field(default_factory=PairCounts)
    """The results between frozen players, to which the ratings are fitted."""

    tickets_since_fit: int = 0
    """The number of tickets whose results have come in since the ratings were last fitted."""

    ledger: SummaryTotals = Field(default_factory=SummaryTotals)
    cooperation: CooperationEvidence = Field(default_factory=CooperationEvidence)

    @property
    def pool(self) -> list[FrozenPlayer]:
        """The frozen players that are not retired, from which opponents are drawn."""
        return [player for player in self.frozen.values() if not player.retired]

    @property
    def listed(self) -> list[PlayerRef]:
        """The pool without its snapshots, the anchor first. These players fill the sides that
        nobody else in a match can take."""
        listed = (player.ref for player in self.pool if not player.origin)
        return sorted(listed, key=lambda player: player.name != self.anchor)

    @property
    def files(self) -> set[str]:
        files = {player.weights for player in self.frozen.values()}
        for player in self.learning.values():
            if player.checkpoint:
                files |= {player.start, *player.checkpoint.model_dump().values()}
        return {file for file in files if file}

    def candidates(self, has_winner: bool) -> list[FrozenPlayer]:
        """The players that `best` may stand for, the newest first."""
        trained = (player for player in reversed(self.frozen.values()) if player.weights)
        return [player for player in trained if player.strength(has_winner) > -math.inf]

    def best(self, has_winner: bool) -> FrozenPlayer | None:
        """The playoff's winner or, without one, the candidate with the highest lower bound."""
        candidates = self.candidates(has_winner)
        winner = self.playoff.winner if self.playoff else None
        return max(
            candidates, key=lambda p: (p.name == winner, p.bounds(has_winner)[0]), default=None
        )

    def refit(self, sides: int, start: Fit | None = None) -> Fit:
        """Sets the rating and interval of every player that has played."""
        fitted = fit(self.counts, [*self.frozen], by_side=sides == 2, start=start)
        self.tickets_since_fit = 0
        for player in self.frozen.values():
            if player.matches:
                player.rating, player.interval = fitted.rating(player.name, self.anchor)
        return fitted

    def add_frozen(self, player: FrozenPlayer) -> None:
        """Adds a player. If training has ended and it could be the best, the playoff restarts."""
        self.frozen[player.name] = player
        if self.stopped and player.weights:
            self.playoff = PlayoffState()

    def stop(self, reason: str, under: StopSpec) -> None:
        self.stopped, self.playoff = Stopped(reason=reason, under=under), PlayoffState()

    def newest_snapshot(self, player: str) -> FrozenPlayer | None:
        return self.frozen.get(f"{player}@{self.learning[player].snapshots}")

    def snapshot_age(self, player: str) -> int:
        newest = self.newest_snapshot(player)
        return self.learning[player].steps - (newest.steps if newest else 0)

    def take_snapshot(self, name: str, weights: str, steps: int, simulations: int = 0) -> None:
        player, previous = self.learning[name], self.newest_snapshot(name)
        player.snapshots += 1
        player.matches_since_snapshot = 0
        anchor = self.frozen[self.anchor]
        skill = inherited_skill(previous.skill) if previous else Skill(mu=anchor.skill.mu)
        name, sides = f"{name}@{player.snapshots}", player.sides
        snapshot = FrozenPlayer(
            name=name,
            weights=weights,
            sides=sides,
            steps=steps,
            skill=skill,
            simulations=simulations,
        )
        self.add_frozen(snapshot)

    def reset(self, name: str, weights: str) -> None:
        self.restart_from(name, Checkpoint(weights=weights))
        player = self.learning[name]
        player.steps_at_reset, player.curriculum = player.steps, None

    def end_cloning(self, name: str, clone: Clone | None) -> None:
        """Lets the player's algorithm begin. Without a clone, it keeps the present weights."""
        player = self.learning[name]
        player.is_cloning, player.clone = False, clone
        if source := clone or player.checkpoint:
            player.start = source.weights
            self.reset(name, source.weights)

    def has_nothing_to_learn(self, spec: LeagueSpec) -> bool:
        """Whether all learning players only clone, and have finished."""
        players = spec.learning_players
        return all(p.only_clones and not self.learning[p.name].is_cloning for p in players)

    def restart_from(self, name: str, checkpoint: Checkpoint) -> None:
        player = self.learning[name]
        player.checkpoint = checkpoint
        player.incarnation += 1
        player.qualities, player.recent_results = {}, {}
        self.payoffs.forget([name])

    def is_rated_in_another_game(self, game: GameSpec) -> bool:
        return self.rated_under not in (None, game_version(game))

    def apply_spec(self, spec: LeagueSpec, tied_sides: Mapping[str, tuple[int, ...]]) -> None:
        """Updates the players to match a manifest. Players that it no longer lists are kept."""
        for player in spec.players:
            name, sides = player.name, tied_sides.get(player.name)
            weights = self.imports[name].weights if player.checkpoint else None
            if player.learns:
                checkpoint = Checkpoint(weights=weights) if weights else None
                new = LearningPlayer(name=name, sides=sides, checkpoint=checkpoint, start=weights)
                new.is_cloning = spec.cloner_for(player) is not None
                learner = self.learning.setdefault(name, new)
                if learner.is_cloning and not new.is_cloning:
                    self.end_cloning(name, None)
            else:
                if name not in self.frozen:
                    script, params = player.scripted, player.params
                    added = FrozenPlayer(name=name, script=script, params=params, weights=weights)
                    added.simulations = self.imports[name].simulations if weights else 0
                    self.add_frozen(added)
                self.frozen[name].sides = sides
        listed = {player.name for player in spec.players}
        for frozen in self.frozen.values():
            frozen.added &= frozen.name not in listed
            if not frozen.origin and not frozen.added:
                frozen.retired = frozen.name not in listed
        self.anchor = spec.anchor.name
        is_other_game = self.is_rated_in_another_game(spec.game)
        if is_other_game:
            self._forget_results()
        self.rated_under = game_version(spec.game)
        measure = spec.evaluation.model_copy(update={"every_steps": 1})
        last_measure = self.evaluated_under or measure
        if is_other_game or last_measure.model_dump() != measure.model_dump():
            # A score in another game, or against other opponents, must not meet a stop condition.
            for learner in self.learning.values():
                learner.evaluation = learner.evaluated_weights = None
            if self.stopped and self.stopped.reason in ("winRate", "meanReturn"):
                self.stopped = None
        self.evaluated_under = measure
        if self.stopped and self.stopped.under.model_dump() != spec.stop.model_dump():
            self.stopped = None
        if self.stopped and self.stopped.reason == CLONED and not self.has_nothing_to_learn(spec):
            self.stopped = None
        if not self.stopped:
            self.playoff = None

    def end_contest(self) -> None:
        """Drops all results that assume a winner. Players are then measured again, by return."""
        self._forget_results()
        for learner in self.learning.values():
            learner.evaluation = learner.evaluated_weights = None
            learner.recent_results = {}

    def _forget_results(self) -> None:
        for player in self.frozen.values():
            player.forget_results()
        self.counts, self.payoffs, self.playoff = PairCounts(), Payoffs(), PlayoffState()
        self.rating_matches = self.varied_matches = 0


def game_version(game: GameSpec) -> dict[str, Any]:
    """The fields of the game that an edit may change, and that a match's result depends on."""
    fields = {"max_steps", "opening_moves", "mask_key"}
    drawn = {p.name: p.model_dump(mode="json", exclude_none=True) for p in game.drawn_params}
    return game.model_dump(mode="json", include=fields) | {"drawnParams": drawn}
