"""Keeps the pool within `pool.maxSize`."""

from kubeleague.league.state import FrozenPlayer, LeagueState
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.relations import named_snapshots

_SHARE_KEPT_FOR_STRENGTH = 0.25
# Even a snapshot that is always beaten keeps the learner from forgetting that part of its past.
_MIN_THREAT = 0.25


def trim_pool(spec: LeagueSpec, state: LeagueState, has_winner: bool) -> None:
    named = {name for name, _ in named_snapshots(spec.players, spec.pool)}
    named |= {player.name for player in state.frozen.values() if player.pinned and player.origin}
    for name in named & state.frozen.keys():
        state.frozen[name].retired = not state.frozen[name].weights
    for name in state.frozen.keys() & spec.pool.retired:
        state.frozen[name].retired = True
    learners = [player.name for player in spec.learning_players]
    kept = named | {newest.name for name in learners if (newest := state.newest_snapshot(name))}

    size = spec.pool.max_size
    while size and len(state.pool) > size:
        snapshots = [player for player in state.pool if player.origin]
        rated = sorted((p for p in snapshots if p.matches), key=lambda p: -p.strength(has_winner))
        best = {player.name for player in rated[: max(1, int(_SHARE_KEPT_FOR_STRENGTH * size))]}
        gaps = _gaps(snapshots)
        worth = {
            player.name: (player.name in best, gaps[player.name] * _threat(player, learners, state))
            for player in snapshots
            if player.name not in kept
        }
        if not worth:  # `kubeleague pool` has pinned or added more than fit.
            break
        state.frozen[min(worth, key=worth.__getitem__)].retired = True

    if not spec.pool.retain_weights:
        for player in state.frozen.values():
            if player.retired and player.origin:
                player.weights = None


def _gaps(snapshots: list[FrozenPlayer]) -> dict[str, float]:
    """For each snapshot, the gap that retiring it would leave, as a share of its player's steps."""
    gaps = {}
    for origin in {snapshot.origin for snapshot in snapshots}:
        series = [snapshot for snapshot in snapshots if snapshot.origin == origin]
        ages = [0, *(snapshot.steps for snapshot in series), 2 * series[-1].steps]
        for snapshot, before, after in zip(series, ages, ages[2:], strict=False):
            gaps[snapshot.name] = (after - before) / max(1, series[-1].steps)
    return gaps


def _threat(snapshot: FrozenPlayer, learners: list[str], state: LeagueState) -> float:
    met = (name for name in learners if state.payoffs.matches(snapshot.name, name))
    rates = (state.payoffs.win_rate(snapshot.name, name) for name in met)
    return _MIN_THREAT + max(rates, default=0.5)
