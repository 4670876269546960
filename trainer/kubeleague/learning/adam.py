"""Adam with clipped gradients, straight on torch's fused kernel.

`torch.optim` imports torch's compiler, which adds a second or more to every learner's start.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

from kubeleague.policies.distributions import TensorTree

_SETTINGS = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5, "weight_decay": 0.0}


class Adam:
    """Nothing in a step waits for the GPU, so it can be part of a CUDA graph."""

    def __init__(self, parameters: Iterable[Tensor], max_grad_norm: float) -> None:
        self._parameters, self._max_grad_norm = list(parameters), max_grad_norm
        self.learning_rate = self._parameters[0].new_zeros(())
        self._means = [torch.zeros_like(own) for own in self._parameters]
        self._squares = [torch.zeros_like(own) for own in self._parameters]
        self._steps = [own.new_zeros(()) for own in self._parameters]

    def minimise(self, loss: Tensor) -> None:
        for parameter in self._parameters:
            parameter.grad = None
        loss.backward()
        # A user's module may have parameters that are frozen or unused.
        rows = zip(self._parameters, self._means, self._squares, self._steps, strict=True)
        moving = [(own, own.grad, *rest) for own, *rest in rows if own.grad is not None]
        parameters, gradients, means, squares, steps = map(list, zip(*moving, strict=True))
        with torch.no_grad():
            norm = torch.nn.utils.get_total_norm(gradients, foreach=True)
            torch._foreach_add_(steps, 1)
            # The other overload would read the rate back as a number, which a graph forbids.
            torch.ops.aten._fused_adam_.tensor_lr(
                *(parameters, gradients, means, squares, [], steps),
                lr=self.learning_rate,
                grad_scale=(norm / self._max_grad_norm).clamp(min=1),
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
