"""Where `precision: auto` uses bfloat16. Any processor can compute in it, if slowly."""

import numpy as np
import pytest
import torch

from kubeleague.games.interface import View
from kubeleague.networks import network as network_module
from kubeleague.networks.transfer import as_tensors
from kubeleague.networks.weights import Networks
from tests.support.algorithms import actor_context
from tests.support.leagues import config_of

WIDE = "spec.players.main.model={hidden: [256, 256]}"


def collector_and_view(monkeypatch, has_bfloat16, rows, *overrides):
    monkeypatch.setattr(network_module, "has_bfloat16", lambda device: has_bfloat16)
    config = config_of(WIDE, *overrides)
    networks = Networks(config.architecture("main"), config.trust, seed=0)
    (network,) = networks
    network.value.linear.weight.data.normal_(std=0.1)
    shape = rows, *network.architecture.observation.shape
    view = View({"": np.random.default_rng(0).normal(size=shape).astype(np.float32)})
    return config.algorithm("main").collector(networks, actor_context(rows)), view


@pytest.mark.parametrize(
    ("has_bfloat16", "rows", "override", "is_rounded"),
    [
        (True, 256, "spec.seed=0", True),
        (False, 256, "spec.seed=0", False),
        (True, 255, "spec.seed=0", False),
        (True, 256, "spec.players.main.model.hidden=[64, 64]", False),
        (True, 256, "spec.game.name=gymnasium:Pendulum-v1", False),
        (True, 256, "spec.players.main.ppo.precision=float32", False),
        (False, 256, "spec.players.main.ppo.precision=bfloat16", False),
    ],
)
def test_an_actor_rounds_only_where_that_is_quicker_and_safe(
    monkeypatch, has_bfloat16, rows, override, is_rounded
):
    collector, view = collector_and_view(monkeypatch, has_bfloat16, rows, override)
    (controller,), (network,) = collector.controllers, collector.networks
    exact = network.features(as_tensors(view.observations))
    controller._heads = lambda features, seats: {"features": features}
    used = controller._forward(np.arange(rows), view)["features"]
    assert used.dtype == (torch.bfloat16 if is_rounded else torch.float32)
    assert used.float().equal(exact) != is_rounded


def test_rounded_play_is_the_saved_policys_up_to_rounding(monkeypatch):
    collector, view = collector_and_view(monkeypatch, True, 300)
    (network,), seats = collector.networks, torch.zeros(300)
    network.policy.weight.data *= 600  # As decided as a trained policy.
    exact, rounded = (
        network.action_parameters(network.features(as_tensors(view.observations), p), {}, seats)[""]
        for p in ("float32", "auto")
    )
    assert exact.exp().max(-1).values.mean() > 0.4
    assert 0 < (exact.exp() - rounded.exp()).abs().max() < 0.04
    assert (exact.argmax(-1) == rounded.argmax(-1)).float().mean() > 0.98
    assert {weight.dtype for weight in network.parameters()} == {torch.float32}
