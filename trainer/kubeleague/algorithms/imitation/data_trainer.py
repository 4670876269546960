import math
from collections.abc import Iterable, Iterator

from kubeleague.algorithms.imitation.trainer import ImitationTrainer
from kubeleague.algorithms.interface import LearnerContext, Metrics, State
from kubeleague.data.samples import Samples, length, subtree, under
from kubeleague.errors import InputError
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.weights import Networks
from kubeleague.spec.algorithms.imitation import ImitationSpec

_DEFAULT_SAMPLES = 1_000_000
# With fewer held-out samples, their loss is too noisy to choose the weights by.
_FEWEST_TO_CHOOSE_BY = 256


class DataTrainer(ImitationTrainer):
    """Trains on recorded play, and needs no actors.

    Data that fits in the buffers is read once, and cloning ends with the weights that did best on
    the held-out matches. Larger data streams through the buffers, which shuffle it. Every shard
    reads all of the data.
    """

    def __init__(
        self,
        networks: Networks,
        context: LearnerContext,
        spec: ImitationSpec,
        dataset: Iterable[Samples],
    ) -> None:
        super().__init__(networks, context, spec)
        self._dataset, self._rows = dataset, 0
        self._stream: Iterator[Samples] | None = None
        self._rows_ahead = 0
        self._best: TensorTree = {}
        self._best_metrics: Metrics = {}

    @property
    def _goal(self) -> int:
        return self._spec.samples or max(_DEFAULT_SAMPLES, self._rows)

    def is_finished(self) -> bool:
        return self._rows > 0 and super().is_finished()

    def default_reply(self) -> None:
        return None

    def add(self, batch: None) -> None:
        return None

    def is_ready(self) -> bool:
        return not self.is_finished()

    def next_batch(self) -> None:
        """The data is read in `step`, since that may take long."""

    def step(self, batch: None) -> Metrics:
        if not self._rows:
            self._read_once()
        while self._stream and self._rows_ahead < self._batch_size:
            self._rows_ahead += self._take(next(self._stream))
        self._rows_ahead -= self._batch_size
        self._counts.update(self.context.group.stack(self._counts.of_this_shard(self._buffers)))
        held_out = self._held_out_samples()
        metrics = self._train(self._draw(), self._batch_size) | self._measure(held_out)
        if self._stream or sum(map(length, held_out.values())) < _FEWEST_TO_CHOOSE_BY:
            return metrics
        if metrics["held_out_loss"] < self._best_metrics.get("held_out_loss", math.inf):
            self._best = {name: each.clone() for name, each in self.networks.state_dict().items()}
            self._best_metrics = metrics
        if not (self.is_finished() and self._best):
            return metrics
        self.networks.load_state_dict(self._best)
        return self._best_metrics

    def state_dict(self) -> State:
        state = super().state_dict()
        best = {"best": self._best_metrics}
        return State(state.tensors | under("best", self._best), state.metadata | best)

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        if self._can_resume(state):
            self._best, self._best_metrics = subtree("best", state.tensors), state.metadata["best"]

    def _read_once(self) -> None:
        """Counts and checks all rows. If they do not fit, the buffers keep the last ones."""
        self._rows = sum(map(self._take, self._dataset))
        if not all(self._buffers):
            path = f"{self.context.player.path}.imitation.heldOut"
            raise InputError(f"{path}: all matches of the data are held out; set it to 0")
        if any(buffer.added > buffer.capacity for buffer in self._buffers):
            self._stream = self._passes()

    def _passes(self) -> Iterator[Samples]:
        """The data again and again. After a restart, it continues at the row where it was."""
        to_skip = self.samples % self._rows
        while True:
            for samples in self._dataset:
                to_skip -= sum(map(length, samples.values()))
                self.context.heartbeat()
                if to_skip < 0:
                    yield samples

    def _take(self, samples: Samples) -> int:
        self._keep(samples)
        self.context.heartbeat()
        return sum(map(length, samples.values()))
