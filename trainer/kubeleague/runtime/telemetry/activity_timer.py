"""Where a worker's time goes."""

import time
from collections import defaultdict

from kubeleague.spec.wire.progress import Activity


class ActivityTimer:
    """For one thread, which says after each stretch of work what that was."""

    def __init__(self) -> None:
        self.seconds = defaultdict[Activity, float](float)
        self._since = time.perf_counter()

    def charge(self, activity: Activity) -> None:
        before, self._since = self._since, time.perf_counter()
        self.seconds[activity] += self._since - before

    def skip(self) -> None:
        """The last stretch was not this worker's."""
        self._since = time.perf_counter()

    def take(self) -> dict[Activity, float]:
        taken = dict(self.seconds)
        self.seconds.clear()
        return taken
