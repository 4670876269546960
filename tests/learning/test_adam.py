import copy

import pytest
import torch

from kubeleague.algorithms.optimizer import Adam

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


class Motley(torch.nn.Module):
    """As a user's module may be: with parameters that are frozen, unused or of another type."""

    def __init__(self, dtype):
        super().__init__()
        self.first = torch.nn.Parameter(torch.ones(5, dtype=dtype), dtype.is_floating_point)
        self.layer, self.unused = torch.nn.Linear(5, 3), torch.nn.Linear(1, 1)
        self.layer.bias.requires_grad_(False)

    def forward(self, rows):
        return self.layer((rows * self.first).float()).square().sum()


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=[pytest.mark.cuda, needs_gpu])]
)
@pytest.mark.parametrize("max_grad_norm", [0.01, 1000])
@pytest.mark.parametrize("first", [torch.float32, torch.float64, torch.int64, torch.bool], ids=str)
def test_it_steps_as_torchs_own_adam_does_after_clipping(device, max_grad_norm, first):
    torch.manual_seed(0)
    ours = Motley(first).to(device)
    theirs, inputs = copy.deepcopy(ours), torch.randn(6, 4, 5, device=device)
    adam, reference = (
        Adam(ours.parameters(), max_grad_norm),
        torch.optim.Adam(theirs.parameters(), 0.1, eps=1e-5),
    )
    adam.learning_rate.fill_(0.1)
    for rows in inputs:
        adam.minimise(ours(rows))
        reference.zero_grad()
        theirs(rows).backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), max_grad_norm)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-5, rtol=0)
