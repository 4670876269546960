"""Each algorithm trains and resumes on a GPU."""

import pytest
import torch

from kubeleague import run
from tests.support.leagues import on_defaults

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
]


@pytest.mark.parametrize(
    ("game", "fields", "least_return"),
    [
        ("Cue", "dqn: {}", 4.9),
        ("python:tests.support.games:Aim", "sac: {}", -6),
        (
            "Cue",
            "ppo: {}, critic: {}, imitation: {teacher: random, samples: 500, klSteps: 5000}",
            4,
        ),
        ("python:tests.networks.test_attention:Highest", "ppo: {}", 0.8),
    ],
)
def test_it_learns_across_a_restart(tmp_path, game, fields, least_return):
    for steps in (10_000, 40_000):
        settings = f"spec.players=[{{name: main, {fields}}}]", "spec.evaluation.greedy=true"
        league = on_defaults(game, steps, "spec.learners.device=cuda", *settings)
        result = run(league, tmp_path, serial=True)
    assert result.evaluation.mean_return > least_return
