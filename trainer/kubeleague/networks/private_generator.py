"""Keeps the building of modules away from torch's global random generator.

A module's constructor draws its weights from the global generator, which a game may be using in
another thread. Seeding or restoring that generator would make the game repeat its draws.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

_FUNCTIONS = (
    *("rand", "randn", "randint", "randperm", "rand_like", "randn_like", "randint_like"),
    *("normal", "bernoulli", "multinomial", "poisson"),
)
_METHODS = (
    *("uniform_", "normal_", "random_", "bernoulli_", "exponential_", "geometric_", "cauchy_"),
    *("log_normal_", "bernoulli", "multinomial"),
)
_RANDOM_OPERATIONS = {getattr(torch, name) for name in _FUNCTIONS}
_RANDOM_OPERATIONS |= {getattr(torch.Tensor, name) for name in _METHODS}


class PrivateGenerator(TorchFunctionMode):
    """A context manager in which torch draws from a private generator, on this thread only."""

    def __init__(self, seed: int) -> None:
        self._generator = torch.Generator().manual_seed(seed)

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = dict(kwargs or {})
        # The functions of `torch.nn.init` always name their generator.
        is_random = func in _RANDOM_OPERATIONS or "generator" in kwargs
        if is_random and kwargs.get("generator") is None:
            kwargs["generator"] = self._generator
        return func(*args, **kwargs)
