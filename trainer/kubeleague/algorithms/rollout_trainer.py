import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from kubeleague.algorithms.attribute_state import attribute_state, load_attribute_state
from kubeleague.algorithms.by_network import mean_metrics, restore_parts, with_parts
from kubeleague.algorithms.interface import LearnerContext, Metrics, State, Trainer
from kubeleague.algorithms.sample_scaling import SampleScaler
from kubeleague.data.minibatches import forward, shuffled_minibatches
from kubeleague.data.rebalancing import apportion, rebalanced
from kubeleague.data.sample_queue import SampleQueue
from kubeleague.data.samples import Columns, Samples, length, subtree
from kubeleague.errors import InputError
from kubeleague.games.interface import Array
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks

# Each actor sends this many rollouts for one batch, and so gets new weights as often.
_ROLLOUTS_PER_BATCH = 2
# A batch of this size takes many actors, whose messages would keep the learner busy. So each
# sends only one rollout for it.
_LARGE_BATCH = 2**17
# The samples that actors have not sent when training ends are lost. So they stay below this share
# of all samples, or below this count, even if a batch is larger than that.
_MAX_UNSENT, _ALWAYS_UNSENT = 1 / 8, 2048
# A last batch below this share of all samples would add more noise than it is worth.
_SMALLEST_LAST_BATCH = 0.02
# A batch holds at least this many steps of each match, so that its advantages see later rewards.
_STEPS_PER_BATCH = 16


class PolicyOutput(NamedTuple):
    """A network's current outputs for some samples. Each tensor has the shape [samples]."""

    log_prob: Tensor
    """The log-probability of the action that was played."""

    entropy: Tensor
    value: Tensor
    """The predicted return, on the scale of the samples' `target`."""

    bounds_loss: Tensor
    """Grows as the mean of a continuous action passes its bounds, where no reward can move it."""


class RolloutTrainer(Trainer):
    """The base class of on-policy trainers. It queues the rollouts of a `RolloutCollector`, scales
    them, and calls the subclass's `update` for each full batch."""

    def __init__(
        self, networks: Networks, context: LearnerContext, batch_size: int = 1024, max_lag: int = 8
    ) -> None:
        """Samples that were played more than `max_lag` updates ago are dropped."""
        super().__init__(networks, context)
        self.batch_size, self._max_lag = batch_size, max_lag
        self._scalers = [SampleScaler(network, context) for network in networks]
        self._queue, self._has_used_the_group = SampleQueue(), False
        self._queued_elsewhere: Array = np.zeros(1, np.int64)
        """The samples in each shard's queue, with 0 for this shard's own."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name in ("samples", "updates") and not isinstance(value, int):
            raise AttributeError(f"KubeLeague counts in self.{name}; give yours another name")
        super().__setattr__(name, value)

    @abstractmethod
    def update(self, network: Network, samples: TensorTree) -> Mapping[str, float | Tensor]:
        """Trains one network on its share of a batch, and returns metrics by name."""

    def evaluate(self, network: Network, samples: TensorTree) -> PolicyOutput:
        """Runs the network on all of `update`'s samples, or on a minibatch, with gradients."""
        parameters, values = forward(network, samples)
        distribution = network.distribution
        log_probs = distribution.log_prob(parameters, subtree("action", samples))
        excess = sum(distribution.excess_over_bounds(parameters), torch.zeros_like(values))
        return PolicyOutput(log_probs, distribution.entropy(parameters), values, excess)

    def kl_divergence(self, network: Network, other: Network, samples: TensorTree) -> Tensor:
        """KL(network || other) of the two policies for each sample, with gradients."""
        (parameters, _), (others, _) = forward(network, samples), forward(other, samples)
        return network.distribution.divergence(parameters, other.distribution, others)

    def minibatches(self, samples: TensorTree, size: int) -> Iterator[TensorTree]:
        """One shuffled pass over the samples. For a model with memory, sequences stay whole."""
        context = self.context
        for minibatch in shuffled_minibatches(samples, size, context.random, context.group):
            yield minibatch
            context.heartbeat()

    def next_batch_size(self) -> int:
        if not self.batch_size >= 1:
            path = self.context.player.path
            raise InputError(
                f"{path}.algorithm: batch_size is {self.batch_size}, but must be 1 or more"
            )
        return round(self.batch_size)  # A population may have scaled it.

    def default_reply(self) -> int:
        """Every reply is the number of samples that an actor should collect before it sends."""
        unsent = max(_ALWAYS_UNSENT, _MAX_UNSENT * (self.samples + self._queued()))
        batch = self.next_batch_size()
        from_all_actors = min(
            batch if batch >= _LARGE_BATCH else batch / _ROLLOUTS_PER_BATCH, unsent
        )
        return math.ceil(from_all_actors / self.context.actors)

    def add(self, batch: Samples) -> int:
        for network, samples in batch.items():
            self.dropped_samples += self._queue.put(network, samples)
        return self.default_reply()

    def has_room(self) -> bool:
        return not self.is_ready()

    def counts(self) -> list[int]:
        self._drop_old_samples()
        return [self._queue.size]

    def receive_counts(self, by_shard: Array) -> None:
        self._queued_elsewhere = by_shard[:, 0].copy()
        self._queued_elsewhere[self.context.group.rank] = 0

    def is_ready(self) -> bool:
        return self._queued() >= self.next_batch_size()

    def next_batch(self) -> Samples:
        rank, queued = self.context.group.rank, self._queued_elsewhere.copy()
        queued[rank] = self._queue.size
        parts = apportion(min(self.next_batch_size(), queued.sum()), queued)
        # Until they next count, each shard expects the others to supply as much as this time.
        self.receive_counts(parts[:, None])
        return self._queue.take(int(parts[rank]))

    def last_batch(self) -> Samples | None:
        is_enough = self._queued() > _SMALLEST_LAST_BATCH * self.samples
        return self._queue.take(self._queue.size) if is_enough else None

    def step(self, batch: Samples) -> Metrics:
        group = self.context.group
        _, size = group.locate(sum(length(columns) for columns in batch.values()))
        with self._checking_use_of_the_group():
            metrics = mean_metrics(
                (self._update_network(self._scalers[number], columns), length(columns))
                for number, columns in rebalanced(batch, len(self._scalers), group).items()
            )
        self.updates += 1
        self.samples += size
        return metrics | {"batch_size": size}

    def matches_at_once(self) -> int:
        of_one_match = _STEPS_PER_BATCH * self.context.player.decisions_per_step
        return max(1, self.next_batch_size() // of_one_match)

    def state_dict(self) -> State:
        """Includes the optimisers, modules and tensors among the trainer's public attributes."""
        state = super().state_dict()
        if (attributes := attribute_state(self)) is not None:
            state.tensors["attributes"] = attributes
        return with_parts(state, self._scalers)

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        if "attributes" in state.tensors:
            load_attribute_state(self, state.tensors["attributes"])
        restore_parts(state, self._scalers)

    def _queued(self) -> int:
        """The number of samples that wait on all shards."""
        self._drop_old_samples()
        return self._queue.size + int(self._queued_elsewhere.sum())

    def _drop_old_samples(self) -> None:
        self.dropped_samples += self._queue.drop_before(self.updates - self._max_lag)

    @contextmanager
    def _checking_use_of_the_group(self) -> Iterator[None]:
        """Shards that changed their weights alone would each train a different player."""
        group, shards = self.context.group, self.context.player.league.learners.shards
        if shards == 1 or self._has_used_the_group:
            yield
            return
        reductions, before = group.reductions, self._policy_norm()
        yield
        self._has_used_the_group = group.reductions > reductions
        if not self._has_used_the_group and self._policy_norm() != before:
            raise InputError(
                f"{self.context.player.path}.algorithm: spec.learners.shards is {shards}, but "
                f"{type(self).__name__}.update does not combine the shards' gradients; after each "
                "backward, call self.context.group.average_gradients(parameters, minibatch)"
            )

    def _policy_norm(self) -> float:
        weights = [network.policy.weight.detach() for network in self.networks]
        return float(torch.nn.utils.get_total_norm(weights))

    def _update_network(self, scaler: SampleScaler, columns: Columns) -> Metrics:
        distribution = scaler.network.distribution
        samples, explained_variance = scaler.scale(columns)
        masks, played_entropy = subtree("mask", samples), -float(columns["log_prob"].mean())
        metrics = self._as_metrics(self.update(scaler.network, samples))
        distribution.bound_std()
        # The league's warnings need these, so they are estimated if `update` leaves them out.
        metrics.setdefault("entropy", played_entropy)
        if (std := distribution.mean_std()) is not None:
            metrics["action_std"] = std
        elif "normalized_entropy" not in metrics and (most := distribution.uniform_entropy(masks)):
            metrics["normalized_entropy"] = min(1.0, played_entropy / most)
        policy_lag = self.updates - float(columns["update"].mean())
        return metrics | {"explained_variance": explained_variance, "policy_lag": policy_lag}

    def _as_metrics(self, returned: Any) -> Metrics:
        rule = f"{type(self).__name__}.update must return a dict with one number for each metric"
        path = f"{self.context.player.path}.algorithm"
        if not isinstance(returned, Mapping):
            raise InputError(f"{path}: {rule}, but returned {type(returned).__name__}")
        metrics = {}
        for name, value in returned.items():
            try:
                metrics[str(name)] = float(value.detach() if isinstance(value, Tensor) else value)
            except (RuntimeError, TypeError, ValueError) as error:
                raise InputError(f"{path}: {rule}, but {name!r} is no number: {error}") from None
        return metrics
