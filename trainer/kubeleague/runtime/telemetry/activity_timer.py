"""Where a worker's time goes."""

import time
from collections import defaultdict

from kubeleague.spec.wire.progress import Activity


class ActivityTimer:
    """Adds up one thread's time by activity, such as inference or waiting."""

    def __init__(self) -> None:
        self.seconds = defaultdict[Activity, float](float)
        self._since = time.perf_counter()

    def charge(self, activity: Activity) -> None:
        """Adds the time since the last `charge` or `skip` to `activity`."""
        before, self._since = self._since, time.perf_counter()
        self.seconds[activity] += self._since - before

    def move(self, seconds: float, source: Activity, target: Activity) -> None:
        """Counts some of the time that was charged to `source` for `target` instead."""
        self.seconds[source] -= seconds
        self.seconds[target] += seconds

    def skip(self) -> None:
        """Discards the time since the last `charge`, which was not spent by this worker."""
        self._since = time.perf_counter()

    def take(self) -> dict[Activity, float]:
        taken = dict(self.seconds)
        self.seconds.clear()
        return taken
