"""The speed of `make bench`'s self-play if nothing but the network's matrix products took time."""

import itertools
import time
from concurrent.futures import ProcessPoolExecutor

import torch

from kubeleague.networks import dense
from kubeleague.runtime.hosting.tuning import tune_process

CORES, ROWS, SECONDS = 2, 2048, 5
WIDTHS = (126, 256, 256, 7 + 2)


def operations_per_step():
    products = [2 * inputs * outputs for inputs, outputs in itertools.pairwise(WIDTHS)]
    # One pass to play; to learn, one forward and two back, but for the observation's gradient.
    return sum(products), 3 * sum(products) - products[0]


@torch.inference_mode()
def matrix_rate(_):
    """Of one layer, by the kernel that KubeLeague takes on this processor."""
    tune_process(1)
    rows, layers = torch.randn(ROWS, 256), [torch.nn.Linear(256, 256)]
    count, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < SECONDS:
        dense.apply_layers(layers, rows)
        count += 1
    return count * 2 * ROWS * 256 * 256 / elapsed


def main():
    with ProcessPoolExecutor(CORES) as pool:
        rate = sum(pool.map(matrix_rate, range(CORES)))
    playing, learning = operations_per_step()
    print(f"A step takes {playing:,} operations to play and {learning:,} to learn.")
    print(f"{CORES} cores at once do {rate / 1e9:.0f} GFLOP/s in float32.")
    print(f"The limit is {rate / (playing + learning):,.0f} steps/s, ", end="")
    print(f"or {rate / CORES / learning:,.0f} with the learner on one core.")


if __name__ == "__main__":
    main()
