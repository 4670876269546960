"""Draws a match's `game.drawnParams` from the match's seed."""

import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from kubeleague.games.interface import Params
from kubeleague.spec.sections.game import DrawnParamSpec


def draw_params(specs: Sequence[DrawnParamSpec], seed: int) -> Params:
    return {spec.name: _draw(spec, seed) for spec in specs}


def _draw(spec: DrawnParamSpec, seed: int) -> Any:
    # Each parameter has its own generator, so it is independent of the game and other parameters.
    random = np.random.default_rng([seed, zlib.crc32(spec.name.encode())])
    if spec.uniform:
        return random.uniform(spec.uniform.low, spec.uniform.high)
    if spec.normal:
        return random.normal(spec.normal.mean, spec.normal.std)
    assert spec.values
    return spec.values[random.integers(len(spec.values))]
