"""Counts of actions."""

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Tree

# Larger action spaces, such as chess moves, would flood the metrics and be of no use.
_MAX_CHOICES = 256


class ActionCounts:
    """Counts one controller's discrete actions for the metrics, except in large action spaces."""

    def __init__(self, game: GameDescription, kind: int) -> None:
        self._kind = game.kinds[kind]
        first_seat = next(seat.name for seat in game.seats if seat.kind == kind)
        self._prefix = f"{first_seat}:" if len(game.kinds) > 1 else ""
        leaves = self._kind.action.leaves.items()
        counted = {path: leaf for path, leaf in leaves if 0 < sum(leaf.sizes) <= _MAX_CHOICES}
        self._offsets = {
            path: np.cumsum([0, *leaf.sizes[:-1]]) - leaf.starts for path, leaf in counted.items()
        }
        self._counts = {path: np.zeros(sum(leaf.sizes), np.int64) for path, leaf in counted.items()}

    def add(self, actions: Tree) -> None:
        for path, counts in self._counts.items():
            offsets = self._offsets[path]
            places = actions[path].reshape(-1, len(offsets)) + offsets
            counts += np.bincount(places.ravel(), minlength=len(counts))

    def take(self) -> dict[str, int]:
        """Returns the counts, keyed by labels such as `jab`, `3` or `aim[1]=4`, and resets."""
        taken: dict[str, int] = {}
        for path, counts in self._counts.items():
            labels = self._labels(path) if counts.any() else []
            taken |= {label: n for label, n in zip(labels, counts.tolist(), strict=False) if n}
            counts[:] = 0
        return taken

    def _labels(self, path: str) -> list[str]:
        leaf, labels = self._kind.action.leaves[path], []
        for element, (start, size) in enumerate(zip(leaf.starts, leaf.sizes, strict=True)):
            part = f"{path}[{element}]" if leaf.shape else path
            choices = self._kind.action_names.get(path) or range(start, start + size)
            labels += [f"{self._prefix}{part}{'=' if part else ''}{choice}" for choice in choices]
        return labels
