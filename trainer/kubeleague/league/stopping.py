"""When training ends."""

import math
from collections.abc import Iterator

from kubeleague.league.state import LeagueState
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.wire.progress import CLONED


def stop_reason(spec: LeagueSpec, state: LeagueState) -> str | None:
    """The field of `stop` that is met, or `CLONED`, or None."""
    evaluation = state.learning[spec.learning_players[0].name].evaluation
    reached = {
        "steps": state.steps,
        "matches": state.matches,
        "seconds": state.seconds,
        "poolSize": len(state.pool),
        "winRate": evaluation.win_rate if evaluation else None,
        "meanReturn": evaluation.mean_return if evaluation else None,
    }
    for field, limit in spec.stop.model_dump(exclude_none=True).items():
        if (value := reached[field]) is not None and value >= limit:
            return field
    return CLONED if state.has_nothing_to_learn(spec) else None


def steps_left(spec: LeagueSpec, state: LeagueState) -> float:
    """Estimates the steps until a stop condition is met. Infinite if none depends on steps."""

    def estimates() -> Iterator[float]:
        if spec.stop.steps:
            yield spec.stop.steps - state.steps
        if spec.stop.matches:
            steps_per_match = max(state.steps, 1) / max(state.matches, 1)
            yield (spec.stop.matches - state.matches) * steps_per_match
        players = spec.learning_players
        # Snapshots can be predicted only if they are taken by steps alone.
        periods = [p.snapshot.gate.every_steps for p in players if p.snapshot.gate.win_rate is None]
        if spec.stop.pool_size and len(periods) == len(players):
            rate = sum(1 / period for period in periods if period) / len(players)
            newest = (state.newest_snapshot(player.name) for player in players)
            since = state.steps - sum(snapshot.steps for snapshot in newest if snapshot)
            yield (spec.stop.pool_size - len(state.pool)) / rate - since

    return max(0, min(estimates(), default=math.inf))
