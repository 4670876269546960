"""Basic types for Kubernetes objects, which the operator handles as JSON."""

from typing import Any, NamedTuple

Json = dict[str, Any]


class Key(NamedTuple):
    """The kind, namespace and name that identify a Kubernetes object."""

    kind: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.namespace}/{self.name}"
