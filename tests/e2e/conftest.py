"""Installs the chart on the cluster that E2E_CONTEXT names. `hack/e2e` prepares all that."""

import json
import os
from functools import partial

import pytest

from tests.e2e.cluster import PATIENCE_SECONDS, ROOT, Cluster, run
from tests.e2e.leagues import League

NAMESPACE = "kubeleague-e2e"
CRDS = "leagues.kubeleague.dev", "tournaments.kubeleague.dev", "sweeps.kubeleague.dev"


@pytest.fixture(scope="session")
def registry():
    return os.environ.get("REGISTRY") or "localhost"


@pytest.fixture(scope="session")
def cluster(registry):
    if not os.environ.get("E2E_CONTEXT") or not os.environ.get("TAG"):
        pytest.fail("E2E_CONTEXT and TAG must name the cluster and the images: run `make e2e`")
    cluster = Cluster(os.environ["E2E_CONTEXT"], NAMESPACE)
    if cluster.kubectl("get", "crd", *CRDS, "--ignore-not-found").stdout:
        pytest.fail("this cluster already has KubeLeague, which the tests would remove")
    cluster.kubectl("create", "namespace", NAMESPACE)
    try:
        level = "pod-security.kubernetes.io/enforce=restricted"
        cluster.kubectl("label", "namespace", NAMESPACE, level)
        image = f"image.registry={registry},image.tag={os.environ['TAG']}"
        chart = ROOT / "charts/kubeleague"
        wait = ("--wait", f"--timeout={PATIENCE_SECONDS}s")
        cluster.helm("install", "kubeleague", chart, "--set-string", image, *wait)
        yield cluster
        cluster.helm("uninstall", "kubeleague")
        assert cluster.get("crd", *CRDS), "an uninstall keeps the CRDs, and with them the Leagues"
    finally:
        cluster.helm("uninstall", "kubeleague", "--ignore-not-found")
        cluster.kubectl("delete", "crd", *CRDS, "--ignore-not-found")
        cluster.kubectl("delete", "namespace", NAMESPACE, "--wait=false")


@pytest.fixture(scope="session")
def command(cluster, tmp_path_factory):
    """Runs `kubeleague` with the tests' cluster and namespace as kubectl's context."""
    config = json.loads(
        cluster.kubectl("config", "view", "--minify", "--flatten", "-o=json").stdout
    )
    config["contexts"][0]["context"]["namespace"] = NAMESPACE
    config["current-context"] = config["contexts"][0]["name"]
    (file := tmp_path_factory.mktemp("kube") / "config").write_text(json.dumps(config))
    return partial(run, "kubeleague", env=os.environ | {"KUBECONFIG": str(file)})


@pytest.fixture
def league(cluster, request):
    """A League that the test is to apply. Each test has its own name, and so its own store."""
    name = request.node.originalname.removeprefix("test_").replace("_", "-")[:40].rstrip("-")
    league = League(cluster, name)
    yield league
    league.delete()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A failure comes with the state of the cluster, which is gone by the time it is read."""
    report = yield
    if report.failed and (cluster := item.funcargs.get("cluster")):
        for arguments in (
            ["describe", "kubeleague"],
            ["get", "pods"],
            ["logs", "deployment/kubeleague-operator", "--tail=40"],
            ["logs", "-l", "kubeleague.dev/role", "--prefix", "--tail=30"],
        ):
            done = cluster.kubectl(*arguments, check=False)
            report.sections.append((" ".join(["kubectl", *arguments]), done.stdout + done.stderr))
    return report
