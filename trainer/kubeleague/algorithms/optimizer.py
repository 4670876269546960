"""Adam with clipped gradients, straight on torch's fused kernel.

`torch.optim` imports torch's compiler, which adds a second or more to every learner's start.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from kubeleague.networks.distributions import TensorTree

_SETTINGS = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5, "weight_decay": 0.0}


class Adam:
    """Nothing in a step waits for the GPU, so it can be part of a CUDA graph."""

    def __init__(self, parameters: Iterable[Tensor], max_grad_norm: float) -> None:
        self._parameters, self._max_grad_norm = list(parameters), max_grad_norm
        self.learning_rate = self._parameters[0].new_zeros((), dtype=torch.float32)
        self._means = [torch.zeros_like(own) for own in self._parameters]
        self._squares = [torch.zeros_like(own) for own in self._parameters]
        self._steps = [torch.zeros_like(self.learning_rate) for _ in self._parameters]

    def minimise(self, loss: Tensor, only: Sequence[Tensor] | None = None) -> None:
        """One step for all parameters, or for `only` some."""
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward(inputs=only)
        # A user's module may have parameters that are frozen, unused or of several types.
        rows = zip(self._parameters, self._means, self._squares, self._steps, strict=True)
        moving = [(own, own.grad, *rest) for own, *rest in rows if own.grad is not None]
        with torch.no_grad():
            norm = torch.nn.utils.get_total_norm([row[1] for row in moving], foreach=True)
            excess = (norm / self._max_grad_norm).clamp(min=1).float()
            for dtype in dict.fromkeys(row[0].dtype for row in moving):
                alike = (row for row in moving if row[0].dtype == dtype)
                parameters, gradients, means, squares, steps = map(list, zip(*alike, strict=True))
                torch._foreach_add_(steps, 1)
                # The other overload would read the rate back as a number, which a graph forbids.
                torch.ops.aten._fused_adam_.tensor_lr(
                    *(parameters, gradients, means, squares, [], steps),
                    lr=self.learning_rate,
                    grad_scale=excess,
                    amsgrad=False,
                    maximize=False,
                    **_SETTINGS,
                )

    def state(self) -> TensorTree:
        """The tensors themselves, by the number of their parameter."""
        kinds = {"exp_avg": self._means, "exp_avg_sq": self._squares, "step": self._steps}
        return {f"{n}/{kind}": own for kind, all_ in kinds.items() for n, own in enumerate(all_)}

    def restore(self, state: TensorTree) -> None:
        for name, tensor in self.state().items():
            tensor.copy_(state[name])
