import copy

import pytest
import torch

from kubeleague.learning.adam import Adam

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=[pytest.mark.cuda, needs_gpu])]
)
@pytest.mark.parametrize("max_grad_norm", [0.01, 1000])
def test_it_steps_as_torchs_own_adam_does_after_clipping(device, max_grad_norm):
    torch.manual_seed(0)
    ours = torch.nn.ModuleList([torch.nn.Linear(5, 3), torch.nn.Linear(1, 1)]).to(device)
    ours[0].bias.requires_grad_(False)
    theirs, inputs = copy.deepcopy(ours), torch.randn(6, 4, 5, device=device)
    adam, reference = (
        Adam(ours.parameters(), max_grad_norm),
        torch.optim.Adam(theirs.parameters(), 0.1, eps=1e-5),
    )
    adam.learning_rate.fill_(0.1)
    for rows in inputs:
        adam.minimise(ours[0](rows).square().sum())
        reference.zero_grad()
        theirs[0](rows).square().sum().backward()
        torch.nn.utils.clip_grad_norm_(theirs.parameters(), max_grad_norm)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
