"""Decides which forward passes of a network run in bfloat16."""

import functools
from typing import Literal

import torch

from kubeleague.networks.architecture import NetworkArchitecture

Precision = Literal["auto", "float32", "bfloat16"]


@functools.cache
def has_bfloat16(device: torch.device) -> bool:
    """Whether the device has instructions for bfloat16. Without them it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def tolerates_bfloat16(architecture: NetworkArchitecture) -> bool:
    """bfloat16 keeps under three decimal digits. That is enough to weigh discrete choices, but the
    deviation of a continuous action may be smaller. Attention's result would depend on the order of
    its sums, and a user's module may need more digits too."""
    is_discrete = all(leaf.sizes for leaf in architecture.action.leaves.values())
    bodies = filter(None, [architecture, architecture.critic])
    return is_discrete and not any(body.model.is_custom or body.entities for body in bodies)
