"""Detects seats that cannot be told apart by their observations, and so need a seat input."""

from collections.abc import Sequence

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array, Indices, Tree
from kubeleague.games.spaces import Space
from kubeleague.probe.random_play import MAX_DISTINCT_SEATS, RandomPlay
from kubeleague.spec.sections.game import GameSpec

# Sample sizes. The larger sample is collected only if the smaller one is inconclusive.
_DECISIONS = (400, 1600)
_MAX_FEATURES_TO_FIT = 1024
# A fit to barely more rows than it has independent features proves nothing.
_MAX_RANK_SHARE = 0.75
_EXACT = 1e-4
_NEARLY_ALWAYS = 0.9
# These built-in games show each seat the match from its own side, so one policy suits both.
_SYMMETRIC_GAMES = ("connect-four", "duel")


def kinds_hiding_seat(play: RandomPlay, game: GameDescription, spec: GameSpec) -> list[int]:
    if spec.name in _SYMMETRIC_GAMES:
        return []
    return [kind for kind in range(len(game.kinds)) if _hides_seat(play, game, kind)]


def _hides_seat(play: RandomPlay, game: GameDescription, kind: int) -> bool:
    """True unless the seat is an exact linear function of the observation.

    A flag for the seat and a count of stones are both such functions. It is not enough that seats
    tend to see different things, as on two halves of a pitch: trained seats may see the same.
    """
    seats = [seat for seat in game.seats_of(None) if game.seats[seat].kind == kind]
    if len(seats) < 2:
        return False
    if len(seats) > MAX_DISTINCT_SEATS:
        views = [alike for match in play.matches(1) for alike in match.shared_views[kind]]
        return bool(views and np.mean(views) > _NEARLY_ALWAYS)
    for decisions in _DECISIONS:
        observations, owners = _collect(play, seats, decisions)
        if len(set(owners.tolist())) < 2:
            return True
        features = _features(game.kinds[kind].observation, observations)
        if (is_revealed := _reveals_seat(features, owners)) is not None:
            return not is_revealed
    return True


def _collect(play: RandomPlay, seats: Sequence[int], decisions: int) -> tuple[list[Tree], Indices]:
    observations: list[Tree] = []
    owners: list[int] = []
    for match in play.matches(decisions):
        for seat in seats:
            observations += match.observations[seat]
            owners += [seat] * len(match.observations[seat])
        if len(owners) >= decisions:
            break
    return observations, np.array(owners, np.int64)


def _features(space: Space, observations: Sequence[Tree]) -> list[Array]:
    """Blocks of shape [rows, features], as a network sees them. Constant features are left out."""
    blocks = []
    for path, leaf in space.leaves.items():
        values = np.concatenate([tree[path] for tree in observations]).reshape(-1, leaf.elements)
        values = values[:, (values != values[0]).any(0)]
        blocks += [col[:, None] == np.unique(col) for col in values.T] if leaf.sizes else [values]
    return [block for block in blocks if block.size]


def _reveals_seat(blocks: list[Array], owners: Indices) -> bool | None:
    """Whether the features determine the seat, or None if there are too few rows to say."""
    _, firsts, labels = np.unique(owners, return_index=True, return_inverse=True)
    flags = [block[firsts][:, (block == block[firsts][labels]).all(0)] for block in blocks]
    if blocks and len({tuple(row) for row in np.hstack(flags).tolist()}) == len(firsts):
        return True
    if not 0 < sum(block.shape[1] for block in blocks) <= _MAX_FEATURES_TO_FIT:
        return False
    features = np.hstack(blocks, dtype=float)
    if not np.isfinite(features).all():
        return False
    features -= features.mean(0)
    features /= np.abs(features).max(0)
    targets = np.eye(len(firsts))[labels]
    targets -= targets.mean(0)
    solution, _, rank, _ = np.linalg.lstsq(features, targets)
    if np.abs(features @ solution - targets).max() > _EXACT:
        return False
    return True if rank < _MAX_RANK_SHARE * len(owners) else None
