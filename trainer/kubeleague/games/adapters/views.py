"""Buffers the observations and masks of `EnvironmentBatch`."""

import reprlib
from typing import Any

import numpy as np

from kubeleague.games.adapters.environment import Agent, SeatError
from kubeleague.games.adapters.precision import PrecisionMonitor
from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import ROOT, Indices, Kind, Tree, View
from kubeleague.games.masks.forms import allow_first_where_empty
from kubeleague.games.mistakes import WarnOnce, at, copy_into

_PRECISION_SAMPLES = 2048


class ViewBuffer:
    """Arrays of the latest observations and masks of one kind of seat, indexed by row.

    The values are copied in, because an environment may reuse its arrays.
    """

    def __init__(self, kind: Kind, rows: int, max_entities: int, warnings: WarnOnce) -> None:
        self.observation = describe_space(kind.observation, max_entities)
        self.action = describe_space(kind.action)
        self._observations, self._masks = self.observation.zeros(rows), self.action.all_legal(rows)
        for path, leaf in self.observation.leaves.items():
            if leaf.sizes:  # A critic may see a seat that has not yet had an observation.
                self._observations[path][:] = np.reshape(leaf.starts, leaf.shape)
        self._has_parts = sum(len(leaf.sizes) for leaf in self.action.leaves.values()) > 1
        unnested = self._observations.get(ROOT)
        self._form = None if unnested is None else (unnested.shape[1:], unnested.dtype)
        self._warnings, self._samples = warnings, 0
        self._precision = {
            path: PrecisionMonitor(path, values.dtype)
            for path, values in self._observations.items()
            if values.dtype.kind == "f" and values.itemsize < 8
        }

    def write_observation(self, row: int, agent: Agent, observation: Any) -> None:
        if type(observation) is np.ndarray and (observation.shape, observation.dtype) == self._form:
            self._observations[ROOT][row] = observation  # Fast path: nothing to convert or check.
            return
        try:
            values = self.observation.flatten(observation)
        except (LookupError, TypeError, ValueError) as error:
            problem = f"the observation or its mask is not nested as its space is ({error!r})"
            raise SeatError(agent, f"{problem}: {reprlib.repr(observation)}") from None
        for path, value in values.items():
            if mismatch := copy_into(self._observations[path], row, value):
                raise SeatError(agent, f"{at('the observation', path)} {mismatch}")
        if self._precision:
            for path, monitor in self._precision.items():
                monitor.add(values[path])
            self._samples += 1
            if self._samples == _PRECISION_SAMPLES:
                self.report_precision()

    def report_precision(self) -> None:
        """Warn if the observations so far have lost precision, and stop monitoring them."""
        for monitor in self._precision.values():
            if problem := monitor.problem():
                self._warnings.add("precision", problem)
        self._precision = {}

    def write_masks(self, row: int, masks: Tree) -> None:
        for path, buffer in self._masks.items():
            buffer[row] = masks.get(path, True)

    def copy(self, sources: Indices, targets: Indices) -> None:
        for values in (*self._observations.values(), *self._masks.values()):
            values[targets] = values[sources]

    def read(self, rows: Indices) -> View:
        masks = {path: values[rows] for path, values in self._masks.items()}
        if self._has_parts:
            allow_first_where_empty(self.action, masks)
        return View({path: values[rows] for path, values in self._observations.items()}, masks)
