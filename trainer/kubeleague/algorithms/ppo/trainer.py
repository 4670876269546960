"""A learning player's networks with all that trains them, and their saved form."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np
import torch

from kubeleague.algorithms.ppo.batch_schedule import BatchSchedule
from kubeleague.algorithms.ppo.defaults import EntropyTarget
from kubeleague.algorithms.ppo.update import Ppo
from kubeleague.data.samples import Columns, length, subtree, under
from kubeleague.errors import KubeLeagueError
from kubeleague.networks.weights import Networks, pack_tensors, unpack_tensors


class DivergedError(KubeLeagueError):
    """An update has left weights or figures that are not finite."""


class PpoTrainer:
    def __init__(
        self,
        networks: Networks,
        schedule: BatchSchedule,
        target: EntropyTarget,
        device: torch.device,
        random: np.random.Generator,
    ) -> None:
        self.updates = 0
        self.samples = 0
        self._random = random
        self._networks = networks.to(device)
        self._trainers = [Ppo(network, schedule, target, device) for network in self._networks]

    def learn(
        self, batch: dict[int, Columns], steps: int = 0, on_step: Callable[[], None] = lambda: None
    ) -> dict[str, float]:
        """One update, from samples by network, with the schedules at `steps`.

        Calls `on_step` after each gradient step. Returns figures that are means over the samples.
        """
        total = sum(length(samples) for samples in batch.values())
        sums: dict[str, float] = defaultdict(float)
        counts = Counter[str]()  # A network has only the figures that suit its actions.
        for network, samples in batch.items():
            own = self._trainers[network].update(
                samples, steps, self.samples, self._random, on_step
            )
            own["policy_lag"] = self.updates - float(samples["update"].mean())
            for name, value in own.items():
                sums[name] += value * length(samples)
                counts[name] += length(samples)
        figures = {name: sums[name] / counts[name] for name in sums} | {"batch_size": total}
        self.updates += 1
        self.samples += total
        if not (self._networks.is_finite() and all(map(math.isfinite, figures.values()))):
            raise DivergedError(
                f"training has diverged in update {self.updates}: look for a reward or an "
                "observation that is not finite, or lower ppo.learningRate"
            )
        return figures

    def weights(self) -> bytes:
        return self._networks.to_bytes()

    def best_weights(self) -> None:
        """PPO has no candidates."""

    def training_state(self) -> bytes:
        tensors: dict[str, torch.Tensor] = {}
        for number, trainer in enumerate(self._trainers):
            tensors |= under(str(number), trainer.state())
        random = self._random.bit_generator.state
        note = {"updates": self.updates, "samples": self.samples, "random": random}
        return pack_tensors(tensors, json.dumps(note))

    def restore(self, training_state: bytes) -> None:
        tensors, text = unpack_tensors(training_state)
        for number, trainer in enumerate(self._trainers):
            trainer.restore(subtree(str(number), tensors))
        note = json.loads(text)
        self.updates, self.samples = note["updates"], note["samples"]
        self._random.bit_generator.state = note["random"]
