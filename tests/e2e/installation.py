"""Installs the chart on the cluster that E2E_CONTEXT names. `hack/on-cluster` prepares all that."""

import json
import os
from contextlib import contextmanager
from functools import partial

from tests.e2e.cluster import PATIENCE_SECONDS, ROOT, Cluster, run

NAMESPACE = "kubeleague-e2e"
OPERATOR = "app.kubernetes.io/name=kubeleague-operator"
REGISTRY = os.environ.get("REGISTRY") or "localhost"
CRDS = "leagues.kubeleague.dev", "tournaments.kubeleague.dev", "sweeps.kubeleague.dev"


def image(name):
    return f"{REGISTRY}/kubeleague-{name}:{os.environ['TAG']}"


def install(cluster, *options):
    values = f"image.registry={REGISTRY},image.tag={os.environ['TAG']}"
    wait = ("--wait", f"--timeout={PATIENCE_SECONDS}s")
    chart = ROOT / "charts/kubeleague"
    # Most tests wait for a change of the status many times.
    quick = "--set=statusSeconds=1"
    cluster.helm("install", "kubeleague", chart, "--set-string", values, quick, *wait, *options)


@contextmanager
def installed():
    is_prepared = os.environ.get("E2E_CONTEXT") and os.environ.get("TAG")
    assert is_prepared, "E2E_CONTEXT and TAG must name the cluster and the images: run `make e2e`"
    cluster = Cluster(os.environ["E2E_CONTEXT"], NAMESPACE)
    present = cluster.kubectl("get", "crd", *CRDS, "--ignore-not-found").stdout
    assert not present, "this cluster already has KubeLeague, which the tests would remove"
    cluster.kubectl("create", "namespace", NAMESPACE)
    try:
        level = "pod-security.kubernetes.io/enforce=restricted"
        cluster.kubectl("label", "namespace", NAMESPACE, level)
        install(cluster)
        yield cluster
    finally:
        cluster.helm("uninstall", "kubeleague", "--ignore-not-found")
        cluster.kubectl("delete", "crd", *CRDS, "--ignore-not-found")
        cluster.kubectl("delete", "namespace", NAMESPACE, "--wait=false")


def command_for(cluster, folder):
    """Runs `kubeleague` with this cluster and namespace as kubectl's context."""
    return partial(run, "kubeleague", env=environment_for(cluster, folder))


def environment_for(cluster, folder):
    view = cluster.kubectl("config", "view", "--minify", "--flatten", "-o=json")
    config = json.loads(view.stdout)
    config["contexts"][0]["context"]["namespace"] = cluster.namespace
    config["current-context"] = config["contexts"][0]["name"]
    (file := folder / "config").write_text(json.dumps(config))
    return os.environ | {"KUBECONFIG": str(file)}
