"""The collective operations of the shards that train one player together.

Every shard must call the same operations in the same order. This class is the group of one member,
in which they all do nothing. `runtime/learner/process_group.py` has the one for several.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from kubeleague.data.samples import WEIGHT, Columns
from kubeleague.games.interface import Array
from kubeleague.networks.distributions import TensorTree


class Group:
    """The shards of one player. `rank` and `size` change when a shard is lost or joins."""

    rank: int = 0
    size: int = 1

    reductions: int = 0
    """How often an algorithm has summed tensors or gradients over the shards."""

    def all_reduce(self, tensor: Tensor) -> Tensor:
        """Replaces the tensor's values by their sums over all shards, and returns it."""
        self.reductions += 1
        return tensor if self.size == 1 else tensor.copy_(self._sum(tensor))

    def average_gradients(self, parameters: Iterable[Tensor], samples: TensorTree) -> None:
        """Turns each shard's gradients of a mean over `samples` into those of the mean over all
        shards' samples. Call it after `backward`, and before any clipping."""
        share = samples[WEIGHT].sum() if self.size > 1 and WEIGHT in samples else 1 / self.size
        self.sum_gradients(parameters, share)

    def sum_gradients(self, parameters: Iterable[Tensor], factor: Tensor | float = 1) -> None:
        """Sums the gradients, each times its shard's `factor`, in one message."""
        self.reductions += 1
        if self.size == 1:
            return
        trained = [parameter for parameter in parameters if parameter.requires_grad]
        # A parameter may have a gradient on some shards only, if a model branches on its input.
        gradients = [torch.zeros_like(p) if p.grad is None else p.grad for p in trained]
        uses = gradients[0].new_tensor([parameter.grad is not None for parameter in trained])
        flat = torch.cat([gradient.flatten() for gradient in gradients]) * factor
        sizes = [parameter.numel() for parameter in trained]
        *sums, uses = self._sum(torch.cat([flat, uses])).split([*sizes, len(trained)])
        for parameter, gradient, total, used in zip(
            trained, gradients, sums, uses.tolist(), strict=True
        ):
            parameter.grad = gradient.copy_(total.view_as(gradient)) if used else None

    def mean(self, tensor: Tensor) -> Tensor:
        return tensor if self.size == 1 else self._sum(tensor) / self.size

    def stack(self, numbers: Sequence[int]) -> Array:
        """[shards, numbers]: every shard's numbers."""
        rows = np.zeros((self.size, len(numbers)), np.int64)
        rows[self.rank] = numbers
        return rows if self.size == 1 else self._sum(torch.from_numpy(rows)).numpy()

    def locate(self, count: int) -> tuple[int, int]:
        """If the shards' rows are numbered through by rank: this shard's first, and the total."""
        counts = self.stack([count])[:, 0]
        return int(counts[: self.rank].sum()), int(counts.sum())

    def broadcast(self, numbers: Array) -> Array:
        """The first shard's array. The shapes must be equal."""
        if self.size == 1:
            return numbers
        return self._sum(torch.from_numpy(numbers * (self.rank == 0))).numpy()

    def concatenate(self, tensors: TensorTree) -> TensorTree:
        """The rows of all shards' tensors, in the order of their ranks."""
        if self.size == 1:
            return tensors
        parts = self.all_gather({name: values.cpu().numpy() for name, values in tensors.items()})
        return {
            name: torch.from_numpy(np.concatenate([part[name] for part in parts])).to(own.device)
            for name, own in tensors.items()
        }

    def concatenate_one(self, tensor: Tensor) -> Tensor:
        return self.concatenate({"": tensor})[""]

    def all_gather(self, arrays: Columns) -> list[Columns]:
        return self.all_to_all([arrays] * self.size)

    def all_to_all(self, messages: Sequence[Columns]) -> list[Columns]:
        """Sends one message to each shard, and returns the message from each."""
        return list(messages)

    def _sum(self, tensor: Tensor) -> Tensor:
        """The sum over all shards. The argument stays as it is."""
        return tensor
