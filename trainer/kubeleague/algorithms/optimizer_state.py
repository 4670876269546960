"""An optimiser's state as named tensors, the form in which a store keeps it."""

from collections import defaultdict

from torch.optim import Optimizer

from kubeleague.networks.distributions import TensorTree


def optimizer_state(optimizer: Optimizer) -> TensorTree:
    """The keys are such as `0/exp_avg`. The optimiser's settings are left out."""
    by_parameter = optimizer.state_dict()["state"].items()
    return {f"{n}/{name}": value for n, entries in by_parameter for name, value in entries.items()}


def load_optimizer_state(optimizer: Optimizer, state: TensorTree) -> None:
    """Keys that do not start with a parameter's number are ignored."""
    by_parameter: dict[int, TensorTree] = defaultdict(dict)
    for key, value in state.items():
        number, _, name = key.partition("/")
        if number.isdigit():
            by_parameter[int(number)][name] = value
    optimizer.load_state_dict(optimizer.state_dict() | {"state": by_parameter})
