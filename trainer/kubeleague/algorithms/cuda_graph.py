import gc
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from kubeleague.data.samples import WEIGHT
from kubeleague.networks.distributions import TensorTree

Step = Callable[[TensorTree], Tensor]

# Eager steps that let cuBLAS and the optimiser allocate what they need before the capture.
_WARM_UP_STEPS = 3


class FixedInputs:
    """The input buffers of a CUDA graph, which must keep their size and address. A smaller
    minibatch is padded with rows whose `WEIGHT` is zero."""

    def __init__(self, rows: int, wide: Container[str] = ()) -> None:
        """The `wide` columns are kept as float64, and other numbers as float32."""
        self._rows, self._wide = rows, wide
        self._buffers: TensorTree = {}

    def fill(self, minibatch: TensorTree) -> TensorTree:
        for name, values in minibatch.items():
            if name not in self._buffers:
                # One batch may come as bytes and the next not, so keep room for either.
                dtype = torch.bool if values.dtype == torch.bool else torch.float32
                dtype = torch.float64 if name in self._wide else dtype
                # Spare rows begin as copies of a real one, since zeros may lie outside the space.
                self._buffers[name] = values[:1].to(dtype).repeat_interleave(self._rows, 0)
            self._buffers[name][: len(values)].copy_(values)
        self._buffers[WEIGHT][len(minibatch[WEIGHT]) :].zero_()
        return self._buffers


class GraphedStep:
    """Captures a gradient step as a CUDA graph and replays it, since launching a small network's
    kernels one by one costs more than running them."""

    def __init__(self, inputs: FixedInputs) -> None:
        self._inputs = inputs
        self._stream = torch.cuda.Stream()
        self._warm_ups_left = _WARM_UP_STEPS
        self._graph = torch.cuda.CUDAGraph()
        self._output: Tensor | None = None

    def run(self, step: Step, minibatch: TensorTree) -> Tensor:
        """Runs the step on a minibatch. The result is valid only until the next call.

        `step` must be the same in every call. It is not kept, because it is a method of this
        object's owner, and that reference cycle would keep a dead graph in the GPU's memory.
        """
        inputs = self._inputs.fill(minibatch)
        if self._warm_ups_left:
            self._warm_ups_left -= 1
            return self._warm_up(step, inputs)
        if self._output is None:
            # Capturing runs nothing, so this minibatch too is trained on by the replay below.
            with (
                _apart_from_other_graphs(),
                torch.cuda.graph(
                    self._graph, stream=self._stream, capture_error_mode="thread_local"
                ),
            ):
                self._output = step(inputs)
        self._graph.replay()
        return self._output

    def _warm_up(self, step: Step, inputs: TensorTree) -> Tensor:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            output = step(inputs)
        torch.cuda.synchronize()
        return output


@contextmanager
def _apart_from_other_graphs() -> Iterator[None]:
    """Keeps the destruction of another graph from harming the graph that is being captured.

    torch has 32 streams, so the 33rd graph shares one with the first, and destroying a graph frees
    its stream's cuBLAS workspace. A workspace that is allocated during the capture and then
    forgotten belongs to the new graph alone. torch's own compiler does the same.

    Destroying a graph during a capture breaks the capture, so the garbage collector is paused.
    """
    was_collecting = gc.isenabled()
    gc.disable()
    torch._C._cuda_clearCublasWorkspaces()
    try:
        yield
    finally:
        torch._C._cuda_clearCublasWorkspaces()
        if was_collecting:
            gc.enable()
