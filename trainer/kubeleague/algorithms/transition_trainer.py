import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from kubeleague.algorithms.by_network import SavedPart
from kubeleague.algorithms.interface import LearnerContext, Metrics
from kubeleague.algorithms.replay_trainer import SHARE_TO_REFILL, ReplayTrainer
from kubeleague.algorithms.transition_algorithm import buffer_shape
from kubeleague.data.samples import Columns, Samples, concatenate
from kubeleague.data.transition_buffer import TransitionBuffer
from kubeleague.games.interface import Array, Indices
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.transfer import as_tensors
from kubeleague.networks.weights import Networks
from kubeleague.spec.algorithms.replay import ReplaySettings

# Few matches at once let the first ones end early. More are cheaper, so they grow in number.
_FEWEST_DECISIONS_PER_TICK, _SAMPLES_PER_DECISION_OF_A_TICK = 16, 4096


class TransitionUpdate(SavedPart, Protocol):
    """Trains one network on transitions."""

    def run(self, transitions: TensorTree) -> tuple[Metrics, Array | None]:
        """Returns metrics, and any new priorities for the transitions."""


class TransitionTrainer(ReplayTrainer):
    """The trainer of an off-policy algorithm, which replays what `TransitionCollector`s send."""

    _buffers: list[TransitionBuffer]
    _by_network: Sequence[TransitionUpdate]

    def __init__(
        self,
        networks: Networks,
        context: LearnerContext,
        spec: ReplaySettings,
        by_network: Sequence[TransitionUpdate],
        return_steps: int = 1,
    ) -> None:
        super().__init__(networks, context, spec.minibatch_size, spec.replay_ratio)
        self._spec, self._by_network, self._return_steps = spec, by_network, return_steps
        shapes = (buffer_shape(each.architecture, spec, context.shards) for each in networks)
        self._buffers = [TransitionBuffer(*shape) for shape in shapes]
        # `step` runs without the lock, so it leaves new priorities here for the next draw to set.
        self._new_priorities: dict[int, tuple[Indices, Array]] = {}

    def add(self, batch: tuple[str, Samples]) -> int:
        actor, by_network = batch
        for network, transitions in by_network.items():
            self._buffers[network].add(transitions, actor)
            self._count_new(int(transitions["is_decision"].sum()))
        return self.default_reply()

    def matches_at_once(self) -> int:
        decisions = max(_FEWEST_DECISIONS_PER_TICK, self._filled // _SAMPLES_PER_DECISION_OF_A_TICK)
        return math.ceil(decisions / self.context.player.decisions_per_step)

    @property
    def _filled(self) -> int:
        """How many samples the smallest buffer could hold by now, had there been no restart."""
        capacity = self.context.shards * min(buffer.capacity for buffer in self._buffers)
        return min(self._samples_since_reset, capacity)

    def _samples_to_start(self) -> float:
        if (self._counts.added >= [buffer.capacity for buffer in self._buffers]).any():
            return 1
        return max(self._spec.warm_up_samples, SHARE_TO_REFILL * self._filled)

    def _draw(self, network: int, share: float) -> Columns:
        buffer, count = self._buffers[network], math.ceil(share * self._batch_size)
        if network in self._new_priorities:
            buffer.set_priorities(*self._new_priorities.pop(network))
        drawn = buffer.draw(count, self._return_steps, self._spec.discount, self.context.random)
        return drawn | {"shard": np.full(count, self.context.group.rank)}

    def _update(self, network: int, columns: Columns) -> Metrics:
        origins = {name: columns.pop(name) for name in ("shard", "number")}
        metrics, priorities = self._by_network[network].run(
            as_tensors(columns, self.context.device)
        )
        if priorities is not None:
            # A transition may have come from another shard's buffer, which needs its priority.
            group = self.context.group
            results = concatenate(group.all_gather(origins | {"priority": priorities}))
            if (is_own := results["shard"] == group.rank).any():
                self._new_priorities[network] = (
                    results["number"][is_own],
                    results["priority"][is_own],
                )
        return metrics
