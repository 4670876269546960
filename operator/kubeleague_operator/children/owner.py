"""Names, labels and owner references of child objects."""

from dataclasses import dataclass
from typing import Self

from kubeleague.spec.base import API_VERSION, GROUP
from kubeleague.spec.wire.addresses import ClusterAddress
from kubeleague.spec.wire.pods import PodRole
from kubeleague_operator.resources import Json, Key

ROLE_LABEL = f"{GROUP}/role"
EPOCH_LABEL = f"{GROUP}/epoch"


def owner_label(kind: str) -> str:
    return f"{GROUP}/{kind.lower()}"


@dataclass(frozen=True)
class Owner:
    """A League, a Tournament or a Sweep, as the owner of child objects such as pods."""

    kind: str
    namespace: str
    name: str
    uid: str

    @classmethod
    def of(cls, body: Json) -> Self:
        metadata = body["metadata"]
        return cls(body["kind"], metadata["namespace"], metadata["name"], metadata["uid"])

    @property
    def service_name(self) -> str:
        return ClusterAddress(self.kind, self.name).service_name

    @property
    def secret_name(self) -> str:
        return ClusterAddress(self.kind, self.name).secret_name

    @property
    def claim_name(self) -> str:
        return f"{self.service_name}-store"

    @property
    def identity(self) -> Json:
        return {"apiVersion": API_VERSION, "kind": self.kind, "name": self.name, "uid": self.uid}

    @property
    def reference(self) -> Json:
        return self.identity | {"controller": True, "blockOwnerDeletion": True}

    def key(self, kind: str, name: str) -> Key:
        return Key(kind, self.namespace, name)

    def labels(self, role: PodRole | None = None, epoch: int | None = None) -> dict[str, str]:
        labels = {owner_label(self.kind): self.name, ROLE_LABEL: role, EPOCH_LABEL: epoch}
        return {label: str(value) for label, value in labels.items() if value is not None}

    def selector(self, role: PodRole | None = None) -> str:
        return ",".join(f"{label}={value}" for label, value in self.labels(role).items())

    def child_metadata(
        self, name: str, role: PodRole | None = None, epoch: int | None = None
    ) -> Json:
        return {
            "name": name,
            "namespace": self.namespace,
            "labels": self.labels(role, epoch) | {"app.kubernetes.io/managed-by": "kubeleague"},
            "ownerReferences": [self.reference],
        }

    def owns(self, child: Json) -> bool:
        """Compares UIDs, because an earlier resource may have had the same name."""
        references = child["metadata"].get("ownerReferences", [])
        return any(reference["uid"] == self.uid for reference in references)
