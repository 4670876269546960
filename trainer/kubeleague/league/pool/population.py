"""Population-based training (Jaderberg et al., 2017), with Sample Factory's defaults."""

import math

import numpy as np

from kubeleague.league.history import WeightCopy
from kubeleague.league.state import Checkpoint, LeagueState, LearningPlayer
from kubeleague.spec.resources.league import LeagueSpec


class Population:
    """Ranks a group of learning players. The weakest members then copy the weights of the
    strongest, and get perturbed copies of their settings."""

    def __init__(self, spec: LeagueSpec, state: LeagueState, has_winner: bool) -> None:
        self._league, self._state, self._has_winner = spec, state, has_winner
        listed = spec.population.members(spec.players) if spec.population else []
        self._members = {player.name: state.learning[player.name] for player in listed}
        self._divergences: dict[str, tuple[int, str]] = {}
        """For each member: how often in a row it has diverged, and the weights it last copied."""

        tuned = {setting.name for setting in spec.population.settings} if spec.population else set()
        for player in state.learning.values():
            is_member = player.name in self._members
            kept = tuned if is_member else ()
            player.tuned = {name: value for name, value in player.tuned.items() if name in kept}
            if not (is_member and player.is_to_copy in self._members):
                player.is_to_copy = None

    def rank_members(self, random: np.random.Generator) -> None:
        """Marks the weakest members for a copy, once all have a new score since the last time."""
        spec, members = self._league.population, self._members.values()
        scores = {m.name: score for m in members if (score := self._new_score(m)) is not None}
        if spec is None or self._state.stopped or len(scores) < len(members) or self._is_cloning:
            return
        ranked = sorted(scores, key=scores.__getitem__)
        count = max(1, round(spec.share * len(scores)))
        for weak in ranked[:count]:
            parent = ranked[-1 - random.integers(count)]
            if scores[parent] > scores[weak]:
                self._members[weak].is_to_copy = parent
        for member in members:
            member.judged_at = member.steps

    def copy_into(self, name: str, random: np.random.Generator) -> WeightCopy | None:
        """Makes a marked member copy its parent's last checkpoint, which is at least as new as the
        weights that were ranked. None if the member is not marked."""
        spec, player = self._league.population, self._state.learning[name]
        if spec is None or player.is_to_copy is None:
            return None
        parent = self._members[player.is_to_copy]
        inherited = self._league.player(parent.name).algorithm_settings.tunable() | parent.tuned
        for setting in spec.settings:
            factor = random.uniform(spec.min_factor, spec.max_factor) ** random.choice([-1, 1])
            is_perturbed = random.random() < spec.probability
            value = inherited[setting.name] * (factor if is_perturbed else 1)
            player.tuned[setting.name] = setting.bounded(float(value))
        # The parent's learner may still be starting.
        self._state.restart_from(name, parent.checkpoint or self._checkpoint_of(name))
        player.is_to_copy, player.judged_at = None, player.steps
        return WeightCopy(
            steps=self._state.steps, player=name, parent=parent.name, settings=player.tuned
        )

    def replace_diverged(self, name: str, random: np.random.Generator) -> WeightCopy | None:
        """Makes a diverged member copy the strongest of the members that have diverged least.

        None if it has diverged again after as many copies as there are members, since the cause is
        then nothing that it copies.
        """
        if name not in self._members or self._is_cloning:
            return None
        if (count := self._divergences_in_a_row(name) + 1) > len(self._members):
            return None

        def soundness(other: LearningPlayer) -> tuple[int, float]:
            score = self._score(other, since=-1)
            return -self._divergences_in_a_row(other.name), -math.inf if score is None else score

        others = (member for member in self._members.values() if member.name != name)
        self._members[name].is_to_copy = max(others, key=soundness).name
        weight_copy = self.copy_into(name, random)
        self._divergences[name] = count, self._checkpoint_of(name).weights
        return weight_copy

    @property
    def _is_cloning(self) -> bool:
        """The checkpoint of a member that is cloning would not suit the others' algorithm."""
        return any(member.is_cloning for member in self._members.values())

    def _divergences_in_a_row(self, name: str) -> int:
        """How often the member has diverged since it last saved weights that it had trained."""
        count, weights = self._divergences.get(name, (0, ""))
        return count if count and weights == self._checkpoint_of(name).weights else 0

    def _checkpoint_of(self, name: str) -> Checkpoint:
        checkpoint = self._members[name].checkpoint
        assert checkpoint is not None
        return checkpoint

    def _new_score(self, member: LearningPlayer) -> float | None:
        return None if member.is_to_copy else self._score(member, since=member.judged_at)

    def _score(self, member: LearningPlayer, since: int) -> float | None:
        assert self._league.population is not None
        if self._league.population.by == "rating":
            newest = self._state.newest_snapshot(member.name)
            least = self._league.ratings.min_matches
            if newest and newest.steps > since and newest.rating_matches >= least:
                return newest.strength(self._has_winner)
        elif (last := member.evaluation) and last.steps > since:
            return last.mean_return if last.win_rate is None else last.win_rate
        return None
