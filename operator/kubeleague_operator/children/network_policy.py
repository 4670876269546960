"""The NetworkPolicy that lets only a run's own pods reach Ray's ports."""

from kubeleague.spec.wire.pods import API_PORT, METRICS_PORT
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.resources import Json


def build_network_policy(owner: Owner) -> Json:
    own_pods = {"matchLabels": owner.labels()}
    return {
        "apiVersion": "networking.k8s.io/v1",
        "kind": "NetworkPolicy",
        "metadata": owner.child_metadata(owner.service_name),
        "spec": {
            "podSelector": own_pods,
            "policyTypes": ["Ingress"],
            "ingress": [
                {"from": [{"podSelector": own_pods}]},
                # No selector can match the API server's proxy. API_PORT requires a token.
                {"ports": [{"port": API_PORT}, {"port": METRICS_PORT}]},
            ],
        },
    }
