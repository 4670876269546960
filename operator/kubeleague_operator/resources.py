"""Kubernetes objects, as the JSON that the API server takes and gives."""

from typing import Any, NamedTuple

Json = dict[str, Any]


class Key(NamedTuple):
    """Names an object. The work queue holds those of runs."""

    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"
