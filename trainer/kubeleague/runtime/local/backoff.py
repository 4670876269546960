"""`backoffLimit` in a local run."""


class BackoffCounter:
    """Counts the workers that have been lost with no progress in between."""

    def __init__(self, backoff_limit: int) -> None:
        self._backoff_limit = backoff_limit
        self._count = self._most_updates = 0

    def allow_restart(self, updates: int) -> bool:
        """One more is lost. Whether it may be replaced."""
        self._count = 1 if updates > self._most_updates else self._count + 1
        self._most_updates = max(updates, self._most_updates)
        return self._count <= self._backoff_limit
