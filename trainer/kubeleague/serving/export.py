"""Exports a player's network as an ONNX model, including its normalisation, masks and memory."""

import logging
import warnings

import numpy as np
import torch
from torch import Tensor, nn

from kubeleague.errors import needing_extra
from kubeleague.evaluation.loading import networks_in
from kubeleague.games.spaces import join
from kubeleague.networks.inputs import needs_float64
from kubeleague.networks.network import Network
from kubeleague.networks.normaliser import Normaliser
from kubeleague.players.inference import find_seat

_STATE, _NEXT_STATE = "state", "next_state"
# With only one example row, the exporter would treat the batch size as a constant.
_EXAMPLE_ROWS = 3


class _OnnxModule(nn.Module):
    """Wraps one seat's network for export, with a flat list of named inputs and outputs."""

    def __init__(self, network: Network, seat: int) -> None:
        super().__init__()
        self.network, self.example, self._seat = network, _example(network), seat
        self._has_values = not network.value.is_blank

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.outputs(dict(zip(self.example, inputs, strict=True))).values())

    def outputs(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        network, architecture, memory = self.network, self.network.architecture, {}
        tree = {path: inputs[join("observation", path)] for path in architecture.observation.leaves}
        masks = {path: inputs[join("mask", path)] for path in architecture.action.all_legal(0)}
        features = network.features(tree)
        if network.memory:
            features, memory[_NEXT_STATE] = network.memory.step(features, inputs[_STATE])
        seats = torch.full_like(features[:, 0], self._seat, dtype=torch.long)
        parameters, values = network.policy_and_returns(features, masks, seats)
        policy = network.distribution.describe(parameters)
        named = {join(name, path): part for name in policy for path, part in policy[name].items()}
        return named | memory | ({"value": values.float()} if self._has_values else {})


def export(weights: bytes, seat: str | None, allow_code: bool) -> bytes:
    with needing_extra("onnx"):
        import onnxscript  # noqa: F401
    networks = networks_in(weights, allow_code)
    module = _OnnxModule(*find_seat(networks, seat)).eval().requires_grad_(False)
    rows = {0: torch.export.Dim("batch")}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            tuple(module.example.values()),
            input_names=[*module.example],
            output_names=[*module.outputs(module.example)],
            dynamic_shapes=((rows,) * len(module.example),),
            verbose=False,
        )
    assert program is not None
    return bytes(program.model_proto.SerializeToString())


def _example(network: Network) -> dict[str, Tensor]:
    """Example inputs for the exporter: float32 for boxes and int64 for discrete values.

    The game's own dtypes are ignored, but a box whose numbers are too large for float32 gets
    float64.
    """
    normalisers = (module for module in network.modules() if isinstance(module, Normaliser))
    is_wide = any(normaliser.needs_float64 for normaliser in normalisers)
    arrays = {}
    for path, leaf in network.architecture.observation.leaves.items():
        dtype = np.float64 if is_wide and needs_float64(leaf) else np.float32
        row = np.array(leaf.starts, np.int64) if leaf.sizes else np.zeros(leaf.elements, dtype)
        arrays[join("observation", path)] = np.stack([row.reshape(leaf.shape)] * _EXAMPLE_ROWS)
    for path, mask in network.architecture.action.all_legal(_EXAMPLE_ROWS).items():
        arrays[join("mask", path)] = mask
    if network.memory:
        arrays[_STATE] = np.zeros((_EXAMPLE_ROWS, network.state_width), np.float32)
    return {name: torch.from_numpy(array) for name, array in arrays.items()}
