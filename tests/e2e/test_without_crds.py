import pytest

from tests.e2e.cluster import ROOT, until
from tests.e2e.installation import CRDS, OPERATOR

pytestmark = pytest.mark.timeout(900)


def test_an_operator_without_its_crds_is_not_ready_until_they_come(cluster, league):
    def is_ready():
        (pod,) = cluster.get("pods", "-l", OPERATOR)["items"]
        return pod["status"]["containerStatuses"][0]["ready"]

    def log():
        return cluster.kubectl("logs", "deployment/kubeleague-operator", check=False).stdout

    cluster.kubectl("delete", "crd", *CRDS)
    try:
        until(lambda: "Waiting for the CRDs of League" in log(), "the operator to restart and wait")
        until(lambda: not is_ready(), "it to be no longer ready")
    finally:
        cluster.kubectl("apply", "-f", ROOT / "crds")
        cluster.kubectl("wait", "crd", *CRDS, "--for=condition=Established")
    league.apply(suspend=True)
    league.await_phase("Suspended")
    until(is_ready, "it to be ready")
