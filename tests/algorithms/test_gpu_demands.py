"""What a GPU demands of a gradient step, as far as a CPU can check it."""

import gc
from contextlib import contextmanager
from unittest import mock

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from kubeleague.algorithms.cuda_graph import FixedInputs, GraphedStep
from kubeleague.algorithms.ppo.update import PpoUpdate
from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks
from tests.support.leagues import QUICK_END, config_of, own_game, train

# They read a tensor back, or make one from Python's numbers. Neither can be captured.
THROUGH_THE_HOST = {"_local_scalar_dense", "nonzero", "masked_select", "equal", "lift_fresh"}


class Trace(TorchDispatchMode):
    """Each operation with all that a graph would fix: its tensors' forms and other arguments."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        fixed = tree_map_only(torch.Tensor, lambda t: f"{t.dtype}{list(t.shape)}", (args, kwargs))
        if operation.namespace != "profiler":
            self.calls.append((operation.overloadpacket.__name__, repr(fixed)))
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize(
    "variety",
    [
        "spec.players.main.ppo.precision=bfloat16",
        *map(own_game, ["Aim", "Order", "Bright"]),
    ],
)
def test_every_gradient_step_is_the_same_graph_and_stays_off_the_host(
    variety, tmp_path, monkeypatch
):
    step, inputs, traces = PpoUpdate._gradient_step, FixedInputs(rows=64), []

    def traced(ppo, minibatch):
        filled = inputs.fill(minibatch)
        # torch makes its fused Adam capturable only on a GPU, so its step is left out here.
        assert isinstance(ppo._adam.param_groups[0]["lr"], torch.Tensor)
        monkeypatch.setattr(ppo._adam, "step", lambda: None)
        # A tensor that is made with no regard for the network's device then clashes with it.
        with torch.device("meta"), Trace() as trace:
            metrics = step(ppo, filled)
        torch.optim.Adam.step(ppo._adam)
        traces.append(tuple(trace.calls))
        return metrics

    monkeypatch.setattr(PpoUpdate, "_gradient_step", traced)
    schedule = "{to: 0.0001, steps: 5000}"
    train(
        tmp_path,
        "spec.players.main.ppo={batchSize: 100, minibatchSize: 64, magnet: {}, "
        f"learningRateSchedule: {schedule}, entropySchedule: {schedule}}}",
        "spec.stop.steps=500",
        *QUICK_END,
        variety,
    )
    assert len(traces) > 4
    (graph,) = set(traces)
    operations = {name for name, _ in graph}
    assert "_foreach_norm" in operations
    assert not operations & THROUGH_THE_HOST


def test_a_capture_has_its_own_cublas_workspace_and_no_garbage_collection(monkeypatch):
    happened = []

    @contextmanager
    def capture(*_, **__):
        happened.append(f"capture, collecting: {gc.isenabled()}")
        yield

    monkeypatch.setattr(torch, "cuda", mock.MagicMock(graph=capture))
    clear = {"name": "_cuda_clearCublasWorkspaces", "value": lambda: happened.append("clear")}
    monkeypatch.setattr(torch._C, **clear, raising=False)
    graph = GraphedStep(FixedInputs(rows=2))
    for _ in range(6):
        graph.run(lambda inputs: inputs["_weight"], {"_weight": torch.ones(2)})
    assert happened == ["clear", "capture, collecting: False", "clear"]
    assert gc.isenabled()


def test_a_users_recurrent_layer_is_in_the_mode_that_cudnn_needs_and_drops_nothing():
    config = config_of("spec.players.main.model={type: 'python:tests.support.games:Reader'}")
    (network,) = Networks(config.architecture("main"), Trust(everything=True), seed=0)
    assert network.body.module.layer.training
    boards = {"": torch.ones(2, *network.architecture.observation.shape)}
    assert network.features(boards).equal(network.features(boards))
