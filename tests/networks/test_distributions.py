import numpy as np
import pytest
import torch
from gymnasium import spaces

from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import View
from kubeleague.networks.distributions import ActionDistribution
from kubeleague.players.standard_scripts import RandomController

NESTED = spaces.Dict(
    aim=spaces.Tuple([spaces.Box(2, 4, (2,)), spaces.MultiDiscrete([2, 5]), spaces.MultiBinary(2)]),
    move=spaces.Discrete(3, start=-1),
)


def distribution_of(space):
    return ActionDistribution(describe_space(space))


def test_masked_actions_have_no_chance_and_everything_stays_finite():
    distribution = distribution_of(spaces.Discrete(4))
    outputs = torch.tensor([[1e4, 0.0, np.log(3), -1e4]] * 20_000, requires_grad=True)
    mask = torch.tensor([[False, True, True, False]] * 20_000)
    parameters = distribution(outputs, {"": mask})
    raw = distribution.sample(parameters, torch.Generator().manual_seed(0))

    shares = torch.bincount(raw[""].ravel(), minlength=4) / 20_000
    assert shares.tolist() == [0, pytest.approx(0.25, abs=0.01), pytest.approx(0.75, abs=0.01), 0]
    weights = torch.full((20_000,), 1 / 20_000, dtype=outputs.dtype)
    _, entropy = distribution.mean_entropies(parameters, weights)
    assert distribution.uniform_entropy({"": mask}) == pytest.approx(np.log(2))
    assert entropy.item() == pytest.approx(-0.25 * np.log(0.25) - 0.75 * np.log(0.75), 1e-4)
    (distribution.log_prob(parameters, raw) + entropy).sum().backward()
    assert outputs.grad.isfinite().all()
    assert not outputs.grad[:, [0, 3]].any()


def test_a_nested_action_agrees_with_torchs_own_distributions():
    distribution = distribution_of(NESTED)
    outputs = torch.randn(50, distribution.width, generator=torch.Generator().manual_seed(0))
    parameters = distribution(outputs, {})
    raw = distribution.sample(parameters, torch.Generator().manual_seed(1))

    means, *logits = outputs.split([2, 2, 5, 2, 2, 3], 1)
    choices = torch.cat([raw["aim/1"], raw["aim/2"], raw["move"]], 1).T
    normal = torch.distributions.Normal(means, np.exp(-0.5))
    categoricals = [torch.distributions.Categorical(logits=part) for part in logits]
    log_prob = normal.log_prob(raw["aim/0"]).sum(1)
    log_prob += sum(part.log_prob(made) for part, made in zip(categoricals, choices, strict=True))
    entropy = normal.entropy().sum(1) + sum(part.entropy() for part in categoricals)
    torch.testing.assert_close(distribution.log_prob(parameters, raw), log_prob)
    of_choices, of_all = distribution.mean_entropies(parameters, torch.full((50,), 1 / 50))
    torch.testing.assert_close(of_all, entropy.mean())
    torch.testing.assert_close(of_all - of_choices, normal.entropy().sum(1).mean())

    other = distribution_of(NESTED)
    torch.nn.init.zeros_(*other.parameters())
    standard = torch.distributions.Normal(torch.zeros(2), 1.0)
    divergence = torch.distributions.kl_divergence(normal, standard).sum(1)
    divergence += sum(np.log(part.param_shape[1]) - part.entropy() for part in categoricals)
    uniform = other(torch.zeros_like(outputs), {})
    torch.testing.assert_close(distribution.divergence(parameters, other, uniform), divergence)


@torch.no_grad()
def test_actions_reach_the_game_inside_its_own_space():
    space, distribution = describe_space(NESTED), distribution_of(NESTED)
    parameters = distribution(3 * torch.randn(100, distribution.width), {})
    drawn = distribution.to_game(distribution.sample(parameters, torch.Generator()))
    scripted = RandomController(space, seed=0).act(np.arange(100), View({}))
    for actions in (drawn, scripted):
        assert all(NESTED.contains(space.value_at(actions, row)) for row in range(100))
        assert set(actions["move"]) == {-1, 0, 1}


def test_the_random_player_is_uniform_over_the_legal_actions():
    player = RandomController(describe_space(spaces.Discrete(4)), seed=0)
    view = View({}, {"": np.tile([True, False, True, True], (9000, 1))})
    shares = np.bincount(player.act(np.arange(9000), view)[""]) / 9000
    assert shares[1] == 0
    assert shares[[0, 2, 3]] == pytest.approx([1 / 3] * 3, abs=0.02)
