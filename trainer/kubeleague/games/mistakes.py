"""Builds the errors and warnings about mistakes in a user's game."""

import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.interface import Array


class WarnOnce:
    """Reports warnings about a game that is still playable, at most once for each topic."""

    def __init__(self, report: Callable[[str], None] | None = None) -> None:
        self._report = report
        self._topics: set[str] = set()

    def add(self, topic: str, message: str) -> None:
        if self._report and topic not in self._topics:
            self._topics.add(topic)
            self._report(message)


def mistake(seat: str, step: int, seed: int, problem: str) -> InputError:
    """The error for a game's mistake, with what is needed to reproduce it. Step 0 is the reset."""
    where = f"seat {seat}, step {step} of the match with seed {seed}"
    return InputError(f"spec.game: {where}: {problem}")


def at(what: str, path: str) -> str:
    return f"{what} {path!r}" if path else what


def copy_into(buffer: Array, row: int, given: Any) -> str | None:
    """Copy a value into a row. Return the problem if NumPy would have to broadcast or alter it."""
    try:
        value = np.asarray(given)
    except ValueError:
        return f"has rows of uneven length: {reprlib.repr(given)}"
    if value.dtype.kind not in "biuf":
        return f"holds no numbers: {reprlib.repr(given)}"
    if value.shape != buffer.shape[1:]:
        return f"has the shape {value.shape}, but its space has {buffer.shape[1:]}"
    if buffer.dtype.kind not in "iu" or value.dtype == buffer.dtype:
        buffer[row] = value
        return None
    with np.errstate(invalid="ignore"):
        buffer[row] = value.astype(buffer.dtype)
    unfit = value[buffer[row] != value]
    return f"holds {unfit[0]}, which its space's {buffer.dtype} cannot" if unfit.size else None
