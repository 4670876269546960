"""Warns of problems that keep a running league from learning."""

import statistics
from collections.abc import Iterator
from itertools import pairwise

from kubeleague.league.matchmaking.opponent_view import OpponentView
from kubeleague.league.rules import GameRules
from kubeleague.league.state import LeagueState, LearningPlayer
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.wire.progress import Notice
from kubeleague.spec.wire.summary import Summary

# Ratings are flat if the last few snapshots have gained no more than a new rating's noise.
_FLAT_SNAPSHOTS, _FLAT_POINTS = 3, 75
_CLOSED_AFTER_USUAL_GAPS = 5
_COLLAPSED_ENTROPY = 0.05
# Every policy starts uniform, so warn of that only after some steps, or once training has ended.
_UNIFORM_ENTROPY, _STEPS_TO_LEAVE_UNIFORM = 0.98, 200_000
_NEARLY_ALL = 0.9
_RECENT_MATCHES, _MIN_MATCHES = 1000, 100

Causes = Iterator[tuple[str, str]]


def add_recent_results(player: LearningPlayer, summary: Summary) -> None:
    kept = (1 - 1 / _RECENT_MATCHES) ** summary.matches
    player.recent_results = {
        result: kept * player.recent_results.get(result, 0) + summary.results.get(result, 0)
        for result in sorted({*player.recent_results, *summary.results})
    }


def warnings(spec: LeagueSpec, state: LeagueState, rules: GameRules) -> Iterator[Notice]:
    for player in spec.learning_players:
        view = OpponentView(player.name, spec, state, rules)
        settings, steps = player.algorithm_settings, view.learner.schedule_steps
        of_settings = settings.warnings(steps, spec.stop.steps)
        for cause, problem in (*of_settings, *_closed_gate(view, spec), *_uniform(view)):
            yield Notice(player=player.name, cause=cause, message=f"{player.name} {problem}")
        for cause, problem in _flat_causes(view) if _is_flat(view) else ():
            message = f"{player.name}'s rating is flat, probably because {problem}"
            yield Notice(player=player.name, cause=cause, message=message)


def _uniform(view: OpponentView) -> Causes:
    learner = view.learner
    is_due = view.state.stopped or learner.schedule_steps >= _STEPS_TO_LEAVE_UNIFORM
    if is_due and (learner.normalized_entropy or 0) > _UNIFORM_ENTROPY:
        hint = view.spec.algorithm_settings.advise("uniformPolicy")
        problem = "still chooses among its actions almost uniformly"
        advice = f"check that the rewards depend on its actions, and {hint}"
        yield "uniformPolicy", f"{problem}; unless that is right for this game, {advice}"


def _closed_gate(view: OpponentView, spec: LeagueSpec) -> Causes:
    if view.gate.every_steps:
        return
    steps = [0, *(p.steps for p in view.state.frozen.values() if p.origin == view.name)]
    if view.state.stopped and len(steps) > 1 and steps[-1] == view.learner.steps:
        steps.pop()  # The last snapshot came from the end of training, and not from the gate.
    usual_gap = statistics.median([after - before for before, after in pairwise(steps)] or [0])
    overdue = _CLOSED_AFTER_USUAL_GAPS * max(usual_gap, spec.evaluation.every_steps)
    if view.learner.steps - steps[-1] > overdue:
        on_ladder = view.spec.opponents.ladder
        hint = "opponents.ladder.winRate" if on_ladder else "snapshot.winRate, or give everySteps"
        problem = "has a flat rating, because its snapshot gate stays closed"
        yield "closedGate", f"{problem}; lower {hint}"


def _is_flat(view: OpponentView) -> bool:
    snapshots = (player for player in view.state.frozen.values() if player.origin == view.name)
    ratings = [player.rating for player in snapshots if player.rating is not None]
    if len(ratings) <= _FLAT_SNAPSHOTS:
        return False
    before, *recent = ratings[-_FLAT_SNAPSHOTS - 1 :]
    return statistics.mean(recent) - before < _FLAT_POINTS


def _flat_causes(view: OpponentView) -> Causes:
    entropy, results = view.learner.entropy, view.learner.recent_results
    if view.rules.discrete and entropy is not None and entropy < _COLLAPSED_ENTROPY:
        hint = view.spec.algorithm_settings.advise("collapsedEntropy")
        yield "collapsedEntropy", f"its entropy has collapsed, so it tries nothing new; {hint}"
    if (matches := sum(results.values())) < _MIN_MATCHES:
        return
    if results.get("draw", 0) + results.get("timeout", 0) > _NEARLY_ALL * matches:
        yield "allDraws", "nearly all its matches are drawn; try game.openingMoves or game.outcome"
    if results.get("win", 0) > _NEARLY_ALL * matches:
        yield "weakOpponents", "its opponents are too weak to tell; add stronger ones, or self-play"
