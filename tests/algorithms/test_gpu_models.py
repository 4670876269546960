"""Each kind of model and of space learns on a GPU as it does on a CPU."""

import pytest
import torch

from kubeleague.algorithms.ppo.trainer import PpoTrainer
from tests.support.algorithms import trainer_for
from tests.support.leagues import config_of, own_game, train

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
]

MODEL = "spec.players.main.model="


@pytest.mark.parametrize(
    "variety",
    [
        MODEL + "{type: cnn}",
        MODEL + "{memory: lstm}",
        MODEL + "{memory: gru}",
        MODEL + "{type: 'python:tests.support.games:Reader'}",
        *map(own_game, ["Aim", "Order", "Bright"]),
    ],
)
def test_the_same_batches_give_the_same_metrics(variety, tmp_path, monkeypatch):
    overrides = [
        "spec.players.main.ppo={batchSize: 200, minibatchSize: 64, magnet: {}, precision: float32}",
        "spec.stop.steps=3000",
        "spec.learners.device=cuda",
        variety,
    ]
    learn, batches = PpoTrainer.step, []

    def recording(trainer, batch):
        batches.append(batch)
        return learn(trainer, batch)

    with monkeypatch.context() as patch:
        patch.setattr(PpoTrainer, "step", recording)
        train(tmp_path, *overrides)
    config = config_of(*overrides)
    on_cpu, on_gpu = (trainer_for(config, device=device) for device in ("cpu", "cuda"))
    assert len(batches) >= 3  # Past a graph's warm-up and capture.
    for batch in batches[:3]:
        assert on_gpu.step(batch) == pytest.approx(on_cpu.step(batch), rel=0.02, abs=0.01)
