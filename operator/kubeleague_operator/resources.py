"""Kubernetes objects, as the JSON that the API server takes and gives."""

from typing import Any, NamedTuple

Json = dict[str, Any]


class Key(NamedTuple):
    """Names a resource that is to be reconciled."""

    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"
