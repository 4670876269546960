"""Moves a forward pass's inputs to a network's device, and its outputs back, without waiting."""

import torch

from kubeleague.games.interface import Tree
from kubeleague.networks.distributions import TensorTree

CPU = torch.device("cpu")


def as_tensors(tree: Tree, device: torch.device = CPU) -> TensorTree:
    # torch.from_numpy supports neither read-only arrays nor negative strides.
    tensors = {
        path: torch.from_numpy(array if array.flags.carray else array.copy())
        for path, array in tree.items()
    }
    if device.type == "cuda":  # A copy from pageable memory would wait for the GPU's earlier work.
        tensors = {path: tensor.pin_memory() for path, tensor in tensors.items()}
    return {path: tensor.to(device, non_blocking=True) for path, tensor in tensors.items()}


class Download:
    """Tensors on their way to the CPU. A GPU may still be computing them."""

    def __init__(self, tensors: TensorTree) -> None:
        self._tensors = {name: each.to(CPU, non_blocking=True) for name, each in tensors.items()}
        device = next(iter(tensors.values())).device
        is_gpu = device.type == "cuda"
        self._done = torch.cuda.current_stream(device).record_event() if is_gpu else None

    def result(self) -> TensorTree:
        if self._done:
            self._done.synchronize()
        return self._tensors
