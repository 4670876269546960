"""Keeps a frozen player from the actions that a fork has added since it was trained.

This is done in the weights, so that every export and every search plays alike. The architecture
lists the outputs in question, so that it can be undone if the player trains again.
"""

import torch

from kubeleague.networks.architecture import Architecture, NetworkArchitecture
from kubeleague.networks.distributions import FIRST_LOG_STD, TensorTree

# Its exponential is exactly 0, but it stays above the logit of a choice that a mask forbids.
_LOGIT_OF_AN_UNKNOWN_CHOICE = -1e3
_LOG_STD_OF_AN_UNKNOWN_ACTION = -20.0


def suppress_unknown_actions(tensors: TensorTree, architecture: Architecture) -> TensorTree:
    return _changed(
        tensors, architecture, _LOGIT_OF_AN_UNKNOWN_CHOICE, _LOG_STD_OF_AN_UNKNOWN_ACTION
    )


def allow_unknown_actions(tensors: TensorTree, architecture: Architecture) -> TensorTree:
    """The inverse of `suppress_unknown_actions`."""
    return _changed(tensors, architecture, -_LOGIT_OF_AN_UNKNOWN_CHOICE, FIRST_LOG_STD)


def _changed(
    tensors: TensorTree, architecture: Architecture, shift: float, log_std: float
) -> TensorTree:
    tensors = dict(tensors)
    for number, network in enumerate(architecture.networks):
        if network.unknown_outputs:
            _change(tensors, f"networks.{number}.", network, shift, log_std)
    return tensors


def _change(
    tensors: TensorTree, prefix: str, network: NetworkArchitecture, shift: float, log_std: float
) -> None:
    bias, value = f"{prefix}policy.bias", f"{prefix}value.linear.bias"
    is_unknown = torch.zeros_like(tensors[bias], dtype=torch.bool)
    is_unknown[network.unknown_outputs] = True
    leaves, shifts = network.action.leaves.values(), []
    by_leaf = is_unknown.split([leaf.width for leaf in leaves])
    for index, (leaf, own) in enumerate(zip(leaves, by_leaf, strict=True)):
        shifts.append(own * (shift if leaf.sizes else 0.0))
        if not leaf.sizes:
            name = f"{prefix}distribution.leaves.{index}.log_std"
            tensors[name] = tensors[name].masked_fill(own, log_std)
        elif network.predicts_q_values:  # A duelling head subtracts each element's mean advantage.
            means = (element.mean() for element in shifts[-1].split(leaf.sizes))
            tensors[value] = sum(means, tensors[value])
    tensors[bias] = tensors[bias] + torch.cat(shifts)
