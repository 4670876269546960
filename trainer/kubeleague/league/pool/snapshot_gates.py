"""The snapshot gate: the steps or win rates at which a learning player gets a snapshot."""

import math

from kubeleague.league.matchmaking.matchmaker import Matchmaker
from kubeleague.league.matchmaking.opponent_view import OpponentView

# Past the first number of steps, the default gate's periods grow by their own length for each
# stretch. The pool then grows by only 60 to 115 snapshots each time the steps grow tenfold.
_STEPS_AT_FULL_RATE, _STEPS_PER_STRETCH = 50_000_000, 12_500_000


def snapshot_is_due(matchmaker: Matchmaker) -> bool:
    view = matchmaker.view
    learner, gate = view.learner, view.gate
    if learner.steps >= _deadline(view):
        return True
    if gate.win_rate is None or learner.steps < _earliest(view):
        return False
    # Without this, a player that has beaten a fixed target would take a snapshot at every update.
    if learner.matches_since_snapshot < view.spec.snapshot.min_matches:
        return False
    targets = [target for target in matchmaker.strategy.targets() if target != view.ref]
    if not targets:  # A first snapshot may give it somebody to beat.
        return not learner.snapshots
    return all(view.knows(t) and view.win_rate(t) > gate.win_rate for t in targets)


def steps_to_gate(view: OpponentView) -> float:
    """The player's steps until its gate may open, or must. Infinite once both points are past."""
    marks = _earliest(view), _deadline(view)
    steps = view.learner.steps
    return min((mark - steps for mark in marks if mark > steps), default=math.inf)


def _last_snapshot_steps(view: OpponentView) -> int:
    newest = view.state.newest_snapshot(view.name)
    return newest.steps if newest else 0


def _stretch(view: OpponentView) -> float:
    excess = _last_snapshot_steps(view) - _STEPS_AT_FULL_RATE
    return 1 + max(0, excess) / _STEPS_PER_STRETCH if view.gate.slows_with_age else 1


def _earliest(view: OpponentView) -> float:
    return _last_snapshot_steps(view) + view.gate.min_steps * _stretch(view)


def _deadline(view: OpponentView) -> float:
    last, period = _last_snapshot_steps(view), view.gate.every_steps
    if period is None:
        return math.inf
    if (stretch := _stretch(view)) > 1:
        return last + period * stretch
    # Snapshots by steps alone fall on multiples, so that their lateness does not add up.
    return period + (last - last % period if view.gate.win_rate is None else last)
