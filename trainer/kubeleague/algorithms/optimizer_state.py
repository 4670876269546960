"""An optimiser's state as named tensors, the form in which a store keeps it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from torch import nn
from torch.optim import Optimizer

from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.widening import Widening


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


def widened_optimizer_state(
    state: TensorTree,
    widening: Widening[Any],
    in_order: Callable[[nn.Module], Iterable[nn.Parameter]] = nn.Module.parameters,
) -> TensorTree:
    """Adam's state for a widened module. `in_order` gives a module's parameters as the optimiser
    numbers them. Keys that do not start with a parameter's number stay as they are."""

    def names_in(module: nn.Module) -> list[str]:
        names = {parameter: name for name, parameter in module.named_parameters()}
        return [names[parameter] for parameter in in_order(module)]

    old_names, new_names, widened = names_in(widening.old), names_in(widening.new), {}
    for key, values in state.items():
        number, _, moment = key.partition("/")
        if not number.isdigit():
            widened[key] = values
            continue
        name = old_names[int(number)]
        # With a second moment of 0, a new weight's first steps would be several times too large.
        rest = values.mean() if moment == "exp_avg_sq" else 0
        new_key = f"{new_names.index(widening.names[name])}/{moment}"
        widened[new_key] = values if moment == "step" else widening.tensor(name, values, rest)
    return widened
