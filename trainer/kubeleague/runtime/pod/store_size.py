"""The size of a store on a volume."""

import time
from contextlib import suppress
from pathlib import Path

from kubeleague.spec.wire.progress import Stage

_SECONDS_BETWEEN_SCANS = 60
_BLOCK_BYTES = 512


class StoreSize:
    """Measures a store's disk use now and then, so that a Sweep can fit its trials onto volumes."""

    def __init__(self, address: str) -> None:
        self._folder = Path(address)
        self._bytes: int | None = None
        self._stage: Stage | None = None
        self._next_scan = 0.0

    def bytes_at(self, stage: Stage) -> int | None:
        """The last measured size, or None for a bucket. A new stage causes a new measurement."""
        is_due = stage != self._stage or time.monotonic() >= self._next_scan
        if is_due and self._folder.is_dir():
            self._stage, self._next_scan = stage, time.monotonic() + _SECONDS_BETWEEN_SCANS
            self._bytes = 0
            for file in self._folder.rglob("*"):
                with suppress(OSError):  # The coordinator has just deleted it.
                    self._bytes += _BLOCK_BYTES * file.stat().st_blocks
        return self._bytes
