"""Proximal policy optimisation of one network."""

import numpy as np
import torch
from torch import Tensor

from kubeleague.learning.adam import Adam
from kubeleague.learning.batch_schedule import BatchSchedule
from kubeleague.learning.cuda_graph import GraphedStep, Step
from kubeleague.learning.device import upload
from kubeleague.learning.magnet import Magnet
from kubeleague.learning.minibatches import shuffled_runs, shuffled_samples
from kubeleague.learning.rollout import MEMORY, START, Columns, length, subtree, under
from kubeleague.policies.distributions import TensorTree
from kubeleague.policies.network import Network
from kubeleague.policies.normaliser import blend_moments

_STEP_FIGURES = ("policy_loss", "value_loss", "entropy", "approx_kl", "clip_share", "magnet_kl")

# The unit of the value follows the returns at this rate for each update, and stays above a floor
# so that a long wait for the first reward does not blow noise up.
_UNIT_RATE = 0.05
_SMALLEST_UNIT = 0.01
_ROWS_FOR_MOMENTS = 1024
# Trained weights depend on their normalisers, which their first batch here must not replace.
_UPDATES_BEHIND_TRAINED_WEIGHTS = 1000


class Ppo:
    def __init__(self, network: Network, schedule: BatchSchedule, device: torch.device) -> None:
        """`network` is on `device` already."""
        self._network, self._schedule, self._device = network, schedule, device
        self._spec = spec = schedule.ppo
        on_gpu = device.type == "cuda"
        # What a schedule moves is a tensor, since a CUDA graph would keep a number as it was.
        self._entropy_weight = torch.tensor(spec.entropy, device=device)
        self._adam = Adam(network.parameters(), spec.max_grad_norm)
        self._magnet = Magnet(network, spec.magnet.rate) if spec.magnet else None
        self._step: Step = self._gradient_step
        # A graph needs shapes that never change, which runs lack and a user's module may.
        if on_gpu and not network.memory and not network.blueprint.model.is_users:
            self._step = GraphedStep(self._gradient_step, schedule.largest_minibatch)
        self._updates = _UPDATES_BEHIND_TRAINED_WEIGHTS if network.value.has_unit else 0

    def update(
        self, samples: Columns, steps: int, learnt: int, random: np.random.Generator
    ) -> dict[str, float]:
        """Train on one batch, and return the means of what is worth watching.

        `steps` is where the schedules stand.
        """
        scheduled = {
            "learning_rate": self._spec.learning_rate_at(steps),
            "entropy_weight": self._spec.entropy_at(steps),
        }
        self._adam.learning_rate.fill_(scheduled["learning_rate"])
        self._entropy_weight.fill_(scheduled["entropy_weight"])
        count = length(samples)
        batch = upload(samples, self._device)
        del batch["update"]
        advantages = batch["advantage"]
        returns = batch.pop("value") + advantages
        self._updates += 1
        self._follow_scale_of(returns)
        some = torch.from_numpy(
            random.choice(count, min(count, _ROWS_FOR_MOMENTS), replace=False)
        ).to(self._device)
        observations = {
            path: column[some] for path, column in subtree("observation", batch).items()
        }
        self._network.body.follow(observations, rate=1 / self._updates)
        batch["target"] = (returns - self._network.value.mean) / self._network.value.std
        batch["advantage"] = (advantages - advantages.mean()) / (_std(advantages) + 1e-8)

        size = self._schedule.minibatch_size(learnt)
        totals, minibatches = torch.zeros(len(_STEP_FIGURES), device=self._device), 0
        for _ in range(self._schedule.epochs(learnt)):
            for minibatch in (
                shuffled_runs(batch, samples[START], size, random)
                if self._network.memory
                else shuffled_samples(batch, size, random)
            ):
                totals += self._step(minibatch)
                minibatches += 1
        if self._magnet:
            self._magnet.follow()

        means = dict(zip(_STEP_FIGURES, (totals / minibatches).tolist(), strict=True))
        explained = 1 - (_std(advantages) / (_std(returns) + 1e-8)).square().item()
        return means | scheduled | {"explained_variance": explained}

    def _gradient_step(self, minibatch: TensorTree) -> Tensor:
        """Nothing in here may wait for the GPU or branch on data: it becomes a CUDA graph."""
        network, spec = self._network, self._spec
        parameters, values = self._replay(network, minibatch)
        log_probs = network.distribution.log_prob(parameters, subtree("action", minibatch))
        log_ratios = (log_probs - minibatch["log_prob"]).clamp(-20, 20)
        ratios, advantages = log_ratios.exp(), minibatch["advantage"]
        clipped = ratios.clamp(1 - spec.clip, 1 + spec.clip)

        weights = minibatch["weight"]
        policy_loss = -weights @ torch.min(ratios * advantages, clipped * advantages)
        value_loss = weights @ (values - minibatch["target"]).square()
        entropy = weights @ network.distribution.entropy(parameters)
        loss = policy_loss + spec.value_weight * value_loss - self._entropy_weight * entropy
        magnet_kl = torch.zeros_like(loss)
        if self._magnet and spec.magnet:
            pull, _ = self._replay(self._magnet.network, minibatch)
            toward = self._magnet.network.distribution
            magnet_kl = weights @ network.distribution.divergence(parameters, toward, pull)
            loss = loss + spec.magnet.weight * magnet_kl

        self._adam.minimise(loss)

        with torch.no_grad():
            approx_kl = weights @ (ratios - 1 - log_ratios)
            clip_share = weights @ (ratios != clipped).float()
            return torch.stack([policy_loss, value_loss, entropy, approx_kl, clip_share, magnet_kl])

    def _replay(self, network: Network, minibatch: TensorTree) -> tuple[TensorTree, Tensor]:
        features = network.features(subtree("observation", minibatch), self._spec.precision)
        if network.memory:
            runs = minibatch[MEMORY], minibatch["run"], minibatch["place"]
            features = network.memory.unroll(features, *runs)
        return network.heads(features, subtree("mask", minibatch), minibatch["seat"])

    def _follow_scale_of(self, returns: Tensor) -> None:
        head = self._network.value
        rate = max(_UNIT_RATE, 1 / self._updates)
        mean, std = blend_moments(head.mean, head.std, returns, rate)
        head.rescale(mean, std.clamp(min=_SMALLEST_UNIT))

    def state(self) -> TensorTree:
        """What resuming needs beside the weights."""
        magnet = under("magnet", self._magnet.network.state_dict()) if self._magnet else {}
        return self._adam.state() | magnet | {"updates": torch.tensor(self._updates)}

    def restore(self, state: TensorTree) -> None:
        """The settings, such as the learning rate, stay those of the present manifest."""
        self._updates = int(state["updates"])
        self._adam.restore(state)
        if self._magnet and (magnet := subtree("magnet", state)):
            self._magnet.network.load_state_dict(magnet)


def _std(values: Tensor) -> Tensor:
    return values.std(correction=0)
