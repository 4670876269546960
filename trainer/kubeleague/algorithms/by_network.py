"""Helpers for a trainer that keeps one part, such as an optimiser, for each of its networks."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Protocol

from kubeleague.algorithms.interface import Metrics, State
from kubeleague.data.samples import subtree, under
from kubeleague.networks.distributions import TensorTree


class SavedPart(Protocol):
    """A part of a trainer whose tensors are saved under its network's number."""

    def state(self) -> TensorTree: ...

    def restore(self, state: TensorTree) -> None: ...


def with_parts(state: State, parts: Iterable[SavedPart]) -> State:
    for number, part in enumerate(parts):
        state.tensors.update(under(str(number), part.state()))
    return state


def restore_parts(state: State, parts: Iterable[SavedPart]) -> None:
    for number, part in enumerate(parts):
        part.restore(subtree(str(number), state.tensors))


def mean_metrics(by_network: Iterable[tuple[Metrics, int]]) -> Metrics:
    """Each metric's mean over the networks that report it, weighted by their numbers of samples."""
    sums: Metrics = defaultdict(float)
    counts = Counter[str]()
    for metrics, samples in by_network:
        for name, value in metrics.items():
            sums[name] += value * samples
            counts[name] += samples
    return {name: sums[name] / counts[name] for name in sums}
