import math
from abc import abstractmethod

from kubeleague.algorithms.buffer_counts import BufferCounts
from kubeleague.algorithms.by_network import mean_metrics, restore_parts, with_parts
from kubeleague.algorithms.imitation.update import ImitationUpdate
from kubeleague.algorithms.interface import LearnerContext, Metrics, State, Trainer
from kubeleague.algorithms.replay_trainer import MINIBATCHES_PER_UPDATE
from kubeleague.data.rebalancing import rebalanced
from kubeleague.data.replay_buffer import ReplayBuffer
from kubeleague.data.samples import Columns, Samples, length, select
from kubeleague.networks.weights import Networks
from kubeleague.spec.algorithms.imitation import ImitationSpec

BUFFER_ROWS = 2_000_000
_HELD_OUT_ROWS = 8192
_WARM_UP_SHARE = 0.02
# The multiples of this number spread evenly, so the held-out matches follow no pattern in the data.
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class ImitationTrainer(Trainer):
    """The base of the trainers that clone. It keeps some matches out of training, and measures the
    networks on those."""

    def __init__(self, networks: Networks, context: LearnerContext, spec: ImitationSpec) -> None:
        super().__init__(networks, context)
        self._spec, self._batch_size = spec, MINIBATCHES_PER_UPDATE * spec.minibatch_size
        self._by_network = [ImitationUpdate(network, spec, context) for network in networks]
        self._buffers = [ReplayBuffer(BUFFER_ROWS) for _ in networks]
        self._held_out = [ReplayBuffer(_HELD_OUT_ROWS) for _ in networks]
        self._counts = BufferCounts()

    @property
    @abstractmethod
    def _goal(self) -> float:
        """The `samples` at which cloning ends."""

    def is_finished(self) -> bool:
        return self.samples >= self._goal

    def state_dict(self) -> State:
        state = super().state_dict()
        state.metadata["source"] = self._spec.source
        return with_parts(state, self._by_network)

    def load_state_dict(self, state: State) -> None:
        if self._can_resume(state):
            super().load_state_dict(state)
            restore_parts(state, self._by_network)

    def _can_resume(self, state: State) -> bool:
        """After an edit of the data or the teacher, the count of samples starts again."""
        return state.metadata.get("source") == self._spec.source

    def _keep(self, samples: Samples) -> None:
        for network, columns in samples.items():
            is_held_out = columns.pop("match") % 2**32 * _GOLDEN_RATIO % 1 > 1 - self._spec.held_out
            for buffers, rows in ((self._buffers, ~is_held_out), (self._held_out, is_held_out)):
                if rows.any():
                    buffers[network].add(select(columns, rows))

    def _draw(self) -> Samples:
        batch, random = {}, self.context.random
        for number, share in self._counts.shares(self.context.group.rank).items():
            buffer = self._buffers[number]
            batch[number] = buffer.draw(math.ceil(share * self._batch_size), len(buffer), random)
        return batch

    def _held_out_samples(self) -> Samples:
        return {number: held.contents() for number, held in enumerate(self._held_out) if len(held)}

    def _train(self, batch: Samples, new_samples: int) -> Metrics:
        """One update. The learning rate rises briefly, and then falls to 0 at the goal."""
        done = (self.samples + new_samples / 2) / max(self._goal, self.samples + new_samples)
        rate = self._spec.learning_rate * min(done / _WARM_UP_SHARE, 1 - done)
        batch = rebalanced(batch, len(self._buffers), self.context.group, may_drop=True)
        metrics = mean_metrics(
            (self._by_network[number].run(columns, rate), length(columns))
            for number, columns in batch.items()
        )
        self.updates += 1
        self.samples += new_samples
        return metrics | {"learning_rate": rate}

    def _measure(self, held_out: dict[int, Columns]) -> Metrics:
        return mean_metrics(
            (self._by_network[number].measure(columns), length(columns))
            for number, columns in held_out.items()
        )
