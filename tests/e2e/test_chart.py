import base64
import json
import sys
import urllib.request
from contextlib import suppress

import yaml

from tests.e2e.cluster import ROOT, background, until
from tests.e2e.installation import environment_for
from tests.support.waiting import free_port


def rendered(cluster, *options):
    text = cluster.helm("template", "kubeleague", ROOT / "charts/kubeleague", *options).stdout
    return {body["kind"]: body for body in yaml.load_all(text, yaml.CSafeLoader) if body}


def test_two_operators_never_overlap(cluster):
    spec = cluster.get("deployment", "kubeleague-operator")["spec"]
    assert (spec["replicas"], spec["strategy"]) == (1, {"type": "Recreate"})
    variables = spec["template"]["spec"]["containers"][0]["env"]
    assert [own["name"] for own in variables] == ["POD_ID", "POD_IP"]


def test_the_crds_and_the_network_policies_can_be_left_to_others(cluster):
    usual = rendered(cluster)
    bare = rendered(cluster, "--set", "crds.install=false,networkPolicies.enabled=false")
    assert usual.keys() - bare.keys() == {"CustomResourceDefinition"}
    assert ["networkpolicies" in str(own["ClusterRole"]) for own in (usual, bare)] == [True, False]
    assert "--no-network-policies" in str(bare["Deployment"])


def test_ids_can_be_left_to_the_platform_and_a_server_can_have_an_identity(cluster):
    assert "--no-user-ids" not in str(rendered(cluster)["Deployment"])
    assert "--no-user-ids" in str(rendered(cluster, "--set", "setUserIds=false")["Deployment"])
    servers = [{"name": "a", "store": "s3://b/c", "serviceAccountName": "reader"}]
    options = "--set-json", f"servers={json.dumps(servers)}", "--show-only=templates/servers.yaml"
    pod = rendered(cluster, *options)["Deployment"]["spec"]["template"]["spec"]
    assert pod["serviceAccountName"] == "reader"


def test_every_server_has_a_token_and_the_chart_makes_those_that_are_not_given(cluster):
    servers = [{"name": name, "store": "league/duel"} for name in "abc"]
    servers[2]["tokenSecretName"] = "own"
    options = "--set-json", f"servers={json.dumps(servers)}", "--show-only=templates/servers.yaml"
    text = cluster.helm("template", "kubeleague", ROOT / "charts/kubeleague", *options).stdout
    bodies = [body for body in yaml.load_all(text, yaml.CSafeLoader) if body]
    tokens = {
        body["metadata"]["name"]: base64.b64decode(body["data"]["token"])
        for body in bodies
        if body["kind"] == "Secret"
    }
    pods = [body["spec"]["template"] for body in bodies if body["kind"] == "Deployment"]
    sources = [
        variable["valueFrom"]["secretKeyRef"]["name"]
        for pod in pods
        for variable in pod["spec"]["containers"][0]["env"]
        if variable["name"] == "KUBELEAGUE_SERVE_TOKEN"
    ]
    assert sources == [*tokens, "own"] == ["a-server-token", "b-server-token", "own"]
    assert [len(token) for token in set(tokens.values())] == [40, 40]
    assert ["checksum/token" in pod["metadata"]["annotations"] for pod in pods] == [
        True,
        True,
        False,
    ]


def test_the_operator_answers_its_probe_and_serves_metrics_over_ipv6(cluster, tmp_path):
    health, metrics = free_port(), free_port()
    flags = "--trainer-image=none", "--namespace=empty", "--pod-ip=::1"
    flags += f"--health-port={health}", f"--metrics-port={metrics}"
    env = environment_for(cluster, tmp_path) | {"POD_ID": "test"}

    def answers(url):
        with suppress(OSError):
            return urllib.request.urlopen(url).status == 200

    with background(sys.executable, "-m", "kubeleague_operator", *flags, env=env):
        until(lambda: answers(f"http://[::1]:{health}/healthz"), "the probe")
        assert answers(f"http://[::1]:{metrics}/metrics")
