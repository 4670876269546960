"""`backoffLimit` in a local run."""


class BackoffCounter:
    """Counts the workers that were lost with no update in between, to enforce `backoffLimit`."""

    def __init__(self, backoff_limit: int) -> None:
        self._backoff_limit = backoff_limit
        self._count = self._most_updates = 0

    def allow_restart(self, updates: int) -> bool:
        """Records the loss of a worker, and returns whether it may be replaced."""
        self._count = 1 if updates > self._most_updates else self._count + 1
        self._most_updates = max(updates, self._most_updates)
        return self._count <= self._backoff_limit
