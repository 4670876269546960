"""Proximal policy optimisation of one network."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor

from kubeleague.algorithms.cuda_graph import FixedInputs, GraphedStep, Step
from kubeleague.algorithms.optimizer import Adam
from kubeleague.algorithms.ppo.batch_schedule import BatchSchedule
from kubeleague.algorithms.ppo.defaults import EntropyTarget
from kubeleague.algorithms.ppo.entropy_weight import AdaptiveEntropyWeight
from kubeleague.algorithms.ppo.magnet import Magnet
from kubeleague.algorithms.sample_scaling import ValueScale
from kubeleague.data.minibatches import shuffled_samples, shuffled_sequences
from kubeleague.data.samples import MEMORY, START, Columns, length, subtree, under
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.inputs import needs_float64
from kubeleague.networks.network import Network
from kubeleague.runtime.learner.device import upload

_STEP_FIGURES = (
    *("policy_loss", "value_loss", "entropy", "choice_entropy"),
    *("approx_kl", "clip_share", "magnet_kl"),
)

_ROWS_FOR_MOMENTS = 1024
# Trained weights depend on their normalisers, which their first batch here must not replace.
_UPDATES_BEHIND_TRAINED_WEIGHTS = 1000
# Without a value, advantages are noise. So a warm start that brings none learns only that at first.
_VALUE_ONLY_UPDATES = 12
# Adam's first steps are as large as the learning rate in every weight, which trained ones cannot
# afford. Their learning rate rises over so many updates.
_WARM_UP_UPDATES = 8
# In units of the value, so that it suits rewards of any size.
_SMALLEST_ADVANTAGE_STD = 1e-6
_BOUNDS_WEIGHT = 0.1


class Ppo:
    def __init__(
        self, network: Network, schedule: BatchSchedule, target: EntropyTarget, device: torch.device
    ) -> None:
        """`network` is on `device` already."""
        self._network, self._schedule, self._device = network, schedule, device
        self._spec = spec = schedule.ppo
        # A tensor, since a CUDA graph would keep a number as it was when it was captured.
        self._entropy_weight = torch.zeros((), device=device)
        self._adaptive_entropy = AdaptiveEntropyWeight(target)
        self._value_scale = ValueScale(network.value)
        self._adam = Adam(network.parameters(), spec.max_grad_norm)
        self._magnet = Magnet(network, spec.magnet.rate) if spec.magnet else None
        self._step: Step = self._gradient_step
        # A graph needs shapes that never change, which runs lack and a user's module may.
        if device.type == "cuda" and not network.memory and not network.architecture.model.is_users:
            leaves = under("observation", network.architecture.observation.leaves)
            wide = [name for name, leaf in leaves.items() if needs_float64(leaf)]
            inputs = FixedInputs(schedule.largest_minibatch, wide)
            self._step = GraphedStep(self._gradient_step, inputs)

        self._keeps_normaliser = schedule.is_warm_start
        is_trained = schedule.is_warm_start or not network.value.is_blank
        self._updates = _UPDATES_BEHIND_TRAINED_WEIGHTS if is_trained else 0
        self._value_only_left = _VALUE_ONLY_UPDATES * (is_trained and network.value.is_blank)
        self._warm_up_left = _WARM_UP_UPDATES * is_trained

    def update(
        self,
        samples: Columns,
        steps: int,
        earlier_samples: int,
        random: np.random.Generator,
        on_step: Callable[[], None] = lambda: None,
    ) -> dict[str, float]:
        """Train on one batch, and return the means of what is worth watching.

        The manifest's schedules go by the player's `steps`, and the defaults by `earlier_samples`.
        """
        self._updates += 1
        batch, explained_variance = self._prepare(samples, random)
        settings = self._set_schedules(steps)
        step = self._value_step if self._value_only_left else self._step
        totals, count = torch.zeros(len(_STEP_FIGURES), device=self._device), 0
        for minibatch in self._minibatches(batch, samples, earlier_samples, random):
            totals += step(minibatch)
            count += 1
            on_step()
        figures = dict(zip(_STEP_FIGURES, (totals / count).tolist(), strict=True))
        figures |= self._exploration(figures.pop("choice_entropy"), batch)
        self._end_update(figures.get("normalized_entropy"), steps)
        return figures | settings | {"explained_variance": explained_variance}

    def _prepare(self, samples: Columns, random: np.random.Generator) -> tuple[TensorTree, float]:
        """The batch with scaled advantages and value targets, and the explained variance."""
        network, batch = self._network, upload(samples, self._device)
        del batch["update"]
        advantages = batch["advantage"].double()
        returns = batch.pop("value") + advantages
        self._value_scale.follow(returns, advantages, self._updates)
        if not self._keeps_normaliser:
            count = length(samples)
            rows = random.choice(count, min(count, _ROWS_FOR_MOMENTS), replace=False)
            some = torch.from_numpy(rows).to(self._device)
            observations = {path: own[some] for path, own in subtree("observation", batch).items()}
            network.body.follow(observations, rate=1 / self._updates)

        smallest_std = _SMALLEST_ADVANTAGE_STD * network.value.std
        advantage_std, return_std = (
            own.std(correction=0).maximum(smallest_std) for own in (advantages, returns)
        )
        batch["target"] = ((returns - network.value.mean) / network.value.std).float()
        batch["advantage"] = ((advantages - advantages.mean()) / advantage_std).float()
        return batch, 1 - (advantage_std / return_std).square().item()

    def _set_schedules(self, steps: int) -> dict[str, float]:
        learning_rate, entropy = self._spec.learning_rate_at(steps), self._spec.entropy_at(steps)
        if not self._value_only_left:
            learning_rate *= 1 - self._warm_up_left / (_WARM_UP_UPDATES + 1)
        entropy = self._adaptive_entropy.value if entropy is None else entropy
        self._adam.learning_rate.fill_(learning_rate)
        self._entropy_weight.fill_(entropy)
        return {"learning_rate": learning_rate, "entropy_weight": entropy}

    def _minibatches(
        self, batch: TensorTree, samples: Columns, earlier_samples: int, random: np.random.Generator
    ) -> Iterator[TensorTree]:
        size = self._schedule.minibatch_size(earlier_samples)
        for _ in range(self._schedule.epochs(earlier_samples)):
            if self._network.memory:
                yield from shuffled_sequences(batch, samples[START], size, random)
            else:
                yield from shuffled_samples(batch, size, random)

    def _gradient_step(self, minibatch: TensorTree) -> Tensor:
        """Nothing in here may wait for the GPU or branch on data: it becomes a CUDA graph."""
        loss, figures = self._loss(minibatch)
        self._adam.minimise(loss)
        self._network.distribution.bound_std()
        return figures

    def _value_step(self, minibatch: TensorTree) -> Tensor:
        """Only the value head moves, since a change of the body would change the policy."""
        loss, figures = self._loss(minibatch)
        self._adam.minimise(loss, only=list(self._network.value.parameters()))
        return figures

    def _loss(self, minibatch: TensorTree) -> tuple[Tensor, Tensor]:
        """The loss, and the values of `_STEP_FIGURES`."""
        distribution, spec = self._network.distribution, self._spec
        parameters, values = self._replay(self._network, minibatch)
        log_probs = distribution.log_prob(parameters, subtree("action", minibatch))
        log_ratios = (log_probs - minibatch["log_prob"]).clamp(-20, 20)
        ratios, advantages = log_ratios.exp(), minibatch["advantage"]
        clipped = ratios.clamp(1 - spec.clip, 1 + spec.clip)

        weights = minibatch["weight"]
        policy_loss = -weights @ torch.min(ratios * advantages, clipped * advantages)
        value_loss = weights @ (values - minibatch["target"]).square()
        choice_entropy, entropy = distribution.mean_entropies(parameters, weights)
        # A bonus for the spread of a continuous action raises it without end.
        bonus = choice_entropy if spec.adapts_entropy else entropy
        loss = policy_loss + spec.value_weight * value_loss - self._entropy_weight * bonus
        for excess in distribution.excess_over_bounds(parameters):
            loss = loss + _BOUNDS_WEIGHT * weights @ excess
        magnet_kl = torch.zeros_like(loss)
        if self._magnet and spec.magnet:
            pull, _ = self._replay(self._magnet.network, minibatch)
            toward = self._magnet.network.distribution
            magnet_kl = weights @ distribution.divergence(parameters, toward, pull)
            loss = loss + spec.magnet.weight * magnet_kl

        with torch.no_grad():
            approx_kl = weights @ (ratios - 1 - log_ratios)
            clip_share = weights @ (ratios != clipped).float()
            figures = policy_loss, value_loss, entropy, choice_entropy
            return loss, torch.stack([*figures, approx_kl, clip_share, magnet_kl])

    def _replay(self, network: Network, minibatch: TensorTree) -> tuple[TensorTree, Tensor]:
        features = network.features(subtree("observation", minibatch), self._spec.precision)
        if network.memory:
            runs = minibatch[MEMORY], minibatch["run"], minibatch["place"]
            features = network.memory.unroll(features, *runs)
        return network.heads(features, subtree("mask", minibatch), minibatch["seat"])

    def _exploration(self, choice_entropy: float, batch: TensorTree) -> dict[str, float]:
        """The figures that tell how widely the policy chooses, where they apply."""
        distribution, figures = self._network.distribution, {}
        if uniform := distribution.uniform_entropy(subtree("mask", batch)):
            figures["normalized_entropy"] = min(1.0, choice_entropy / uniform)
        if (std := distribution.mean_std()) is not None:
            figures["action_std"] = std
        return figures

    def _end_update(self, normalized_entropy: float | None, steps: int) -> None:
        if self._magnet:
            self._magnet.follow()
        if self._value_only_left:
            self._value_only_left -= 1
            return
        if normalized_entropy is not None:
            if self._warm_up_left == _WARM_UP_UPDATES:
                self._adaptive_entropy.ceiling = normalized_entropy
            self._adaptive_entropy.follow(normalized_entropy, steps)
        self._warm_up_left = max(0, self._warm_up_left - 1)

    def state(self) -> TensorTree:
        """What resuming needs beside the weights."""
        counters = {
            "updates": self._updates,
            "value_only_left": self._value_only_left,
            "warm_up_left": self._warm_up_left,
        }
        return {
            **self._adam.state(),
            **under("magnet", self._magnet.network.state_dict() if self._magnet else {}),
            **under("entropy", self._adaptive_entropy.state()),
            **under("value", self._value_scale.state()),
            **{name: torch.tensor(count) for name, count in counters.items()},
        }

    def restore(self, state: TensorTree) -> None:
        """The settings, such as the learning rate, stay those of the present manifest.

        What the saved state lacks, such as a magnet that an edit has added, starts afresh.
        """
        self._updates = int(state["updates"])
        self._value_only_left = int(state.get("value_only_left", 0))
        self._warm_up_left = int(state.get("warm_up_left", 0))
        self._adam.restore(state)
        if self._magnet and (magnet := subtree("magnet", state)):
            self._magnet.network.load_state_dict(magnet)
        if entropy := subtree("entropy", state):
            self._adaptive_entropy.restore(entropy)
        if value := subtree("value", state):
            self._value_scale.restore(value)
