"""The present speed of training."""

from collections import deque

_WINDOW_SECONDS = 10


class StepRate:
    """Measures a run's steps per second over a sliding window of a few seconds.

    If steps are reported only rarely, the window grows to span two reports.
    """

    def __init__(self) -> None:
        self._readings: deque[tuple[float, int]] = deque()
        self._changed_at: float | None = None
        self._window: float = _WINDOW_SECONDS

    def read(self, now: float, steps: int) -> float:
        """Adds a reading, and returns the rate. The wait for the first step does not count."""
        readings = self._readings
        if len(readings) == 1 and readings[0][1] == steps:
            readings.clear()
        if readings and readings[-1][1] != steps:
            if self._changed_at is not None:
                self._window = max(_WINDOW_SECONDS, 2 * (now - self._changed_at))
            self._changed_at = now
        readings.append((now, steps))
        while len(readings) > 2 and now - readings[1][0] >= self._window:
            readings.popleft()
        then, earlier_steps = readings[0]
        return (steps - earlier_steps) / (now - then) if now > then else 0.0
