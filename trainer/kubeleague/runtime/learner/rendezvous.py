"""The key-value store through which the shards of a new group learn each other's addresses.

torch's own store listens on every interface and has no authentication. This one keeps its values in
the coordinator, which the shards reach through Ray, with the run's token.
"""

import time
from collections.abc import Callable
from datetime import timedelta

from torch.distributed import Store  # type: ignore[attr-defined]

from kubeleague.errors import KubeLeagueError

Exchange = Callable[[dict[str, bytes]], dict[str, bytes] | None]
"""Publishes some values and returns those of all shards, or None if the group has changed."""

_POLL_SECONDS = 0.02


class GroupLostError(KubeLeagueError):
    """A shard has left the group, has joined it or cannot be reached, so it must form again."""


class CoordinatorStore(Store):
    """The part of `torch.distributed.Store` that gloo and NCCL need to connect."""

    def __init__(self, exchange: Exchange) -> None:
        super().__init__()
        self._exchange = exchange
        self._values: dict[str, bytes] = {}

    def set(self, key: str, value: str | bytes) -> None:
        self._refresh({key: value.encode() if isinstance(value, str) else value})

    def get(self, key: str) -> bytes:
        self.wait([key])
        return self._values[key]

    def check(self, keys: list[str]) -> bool:
        return all(key in self._values for key in keys)

    def wait(self, keys: list[str], timeout: timedelta | None = None) -> None:
        """It needs no timeout, because the coordinator changes a group that has lost a shard."""
        while not self.check(keys):
            time.sleep(_POLL_SECONDS)
            self._refresh({})

    def _refresh(self, new: dict[str, bytes]) -> None:
        if (values := self._exchange(new)) is None:
            raise GroupLostError("the group has changed while it was forming")
        self._values = values
