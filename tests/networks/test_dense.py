import pytest
import torch
from torch import nn

from kubeleague.networks import dense


@pytest.fixture
def convolved(monkeypatch):
    """Takes the route of an AMD processor on any, and lists the shape of each convolution."""
    shapes, conv2d = [], nn.functional.conv2d

    def spy(images, *parameters):
        shapes.append(images.shape)
        return conv2d(images, *parameters)

    monkeypatch.setattr(dense, "CONVOLUTIONS_ARE_QUICKER", True)
    monkeypatch.setattr(nn.functional, "conv2d", spy)
    return shapes


@pytest.mark.parametrize("count", [1, 255, 256, 257, 1000, 2048])
def test_either_route_gives_the_outputs_and_gradients_of_plain_layers(convolved, count):
    torch.manual_seed(count)
    layers = [nn.Linear(126, 256), nn.Linear(256, 192)]
    plain = nn.Sequential(layers[0], nn.ReLU(), layers[1], nn.ReLU()).double()
    rows = torch.randn(count, 126, dtype=torch.double, requires_grad=True)

    def results(outputs):
        return outputs, *torch.autograd.grad(outputs.square().sum(), [rows, *plain.parameters()])

    torch.testing.assert_close(results(dense.apply_layers(layers, rows)), results(plain(rows)))
    assert bool(convolved) == (count >= 256)
    # In float32 it is oneDNN that runs.
    plain, rows = plain.float(), rows.float()
    torch.testing.assert_close(dense.apply_layers(layers, rows), plain(rows))


@torch.no_grad()
def test_any_number_of_rows_needs_few_kernels_and_little_padding(convolved):
    layers = [nn.Linear(128, 256)]
    for count in range(256, 1024, 3):
        assert len(dense.apply_layers(layers, torch.zeros(count, 128))) == count
        assert convolved[-1].numel() / 128 <= 1.07 * count
    assert len(set(convolved)) <= 33
