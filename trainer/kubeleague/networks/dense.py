"""Dense layers, by whichever of torch's kernels is quickest here."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

# Matrix products go to MKL, which uses AVX-512 only on Intel's processors. Convolutions go to
# oneDNN, which uses it on AMD's too, and is twice as quick there. Only AMD's have SSE4a.
CONVOLUTIONS_ARE_QUICKER = all(map(torch.cpu.get_capabilities().get, ("avx512_f", "sse4a")))
_MIN_ROWS, _MIN_PRODUCTS = 256, 2**23
# torch uses oneDNN for a 1x1 convolution only if the batch has at least this many images.
_IMAGES = 16


def is_large(rows: int, weights: int) -> bool:
    """Whether a forward pass repays setting up a convolution, or a conversion to bfloat16."""
    return rows >= _MIN_ROWS and rows * weights >= _MIN_PRODUCTS


def apply_layers(layers: Sequence[nn.Linear], rows: Tensor) -> Tensor:
    """Runs the layers one after another, each with a ReLU."""

    def convolve(images: Tensor) -> Tensor:
        for layer in layers:
            images = functional.conv2d(images, layer.weight[..., None, None], layer.bias).relu_()
        return images

    # In bfloat16 oneDNN runs either way, and only the convolutions limit the number of its kernels.
    weights = sum(layer.weight.numel() for layer in layers)
    if runs_on_cpu(rows) and (
        torch.is_autocast_enabled("cpu")
        or (CONVOLUTIONS_ARE_QUICKER and is_large(len(rows), weights))
    ):
        return _as_pixels(rows, convolve)
    # With a column for each seat, a CPU's products are quicker here and in the narrow heads.
    columns = rows.T
    for layer in layers:
        columns = torch.addmm(layer.bias[:, None], layer.weight, columns).relu_()
    return columns.T


def apply_heads(heads: Sequence[nn.Linear], rows: Tensor) -> Tensor:
    """The heads' outputs side by side, computed in the dtype of `rows` and returned in float32."""
    rows = last_columns(rows, heads[0].in_features)
    weight = torch.cat([head.weight for head in heads]).to(rows.dtype)
    bias = torch.cat([head.bias for head in heads]).to(rows.dtype)
    if rows.is_cpu and rows.dtype == torch.bfloat16:
        convolve = partial(functional.conv2d, weight=weight[..., None, None], bias=bias)
        return _as_pixels(rows, convolve).float()
    return torch.addmm(bias[:, None], weight, rows.T).T.float()


def last_columns(rows: Tensor, count: int) -> Tensor:
    """A body's features, without any pointer logits before them. Even a slice of all columns would
    cost a copy in the backward pass."""
    return rows if rows.shape[1] == count else rows[:, -count:]


def runs_on_cpu(rows: Tensor) -> bool:
    """Whether to choose CPU kernels. An export must not depend on the number of rows."""
    return rows.is_cpu and not torch.compiler.is_exporting()


def with_padded_rows(convolve: Callable[[Tensor], Tensor], rows: Tensor, multiple: int) -> Tensor:
    """Runs `convolve` on a batch that is padded to one of few sizes, 16 for each doubling.

    oneDNN compiles and keeps a kernel for every batch size that it meets.
    """
    count = len(rows)
    if not (spare := -count % max(multiple, 2 ** count.bit_length() // 32)):
        return convolve(rows)
    return convolve(functional.pad(rows, (0, 0) * (rows.ndim - 1) + (0, spare)))[:count]


def _as_pixels(rows: Tensor, convolve: Callable[[Tensor], Tensor]) -> Tensor:
    """Runs 1x1 convolutions on images in which each row is one pixel."""

    def on_images(padded: Tensor) -> Tensor:
        images = padded.reshape(_IMAGES, 1, -1, rows.shape[1]).permute(0, 3, 1, 2)
        return convolve(images).permute(0, 2, 3, 1).flatten(0, 2)

    return with_padded_rows(on_images, rows, _IMAGES)
