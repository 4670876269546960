"""The Service through which workers reach their coordinator, and clients reach the store."""

from kubeleague.spec.wire.pods import API_PORT, RAY_PORT, PodRole
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.resources import Json


def build_service(owner: Owner, role: PodRole, epoch: int) -> Json:
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": owner.child_metadata(owner.service_name),
        "spec": {
            # Ray uses many ports, so the name must resolve to the pod itself.
            "clusterIP": "None",
            "publishNotReadyAddresses": True,
            "selector": owner.labels(role, epoch),
            "ports": [{"name": "ray", "port": RAY_PORT}, {"name": "api", "port": API_PORT}],
        },
    }


def service_host(owner: Owner) -> str:
    return f"{owner.service_name}.{owner.namespace}.svc"
