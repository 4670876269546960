"""One League with a bucket on a real MinIO, in order: misspelt, mended, and then cut off."""

import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.e2e.cluster import Cluster, run, until
from tests.e2e.installation import image
from tests.e2e.leagues import League, manifest, ready, words_of_check

pytestmark = pytest.mark.timeout(900)

URL = "s3://leagues/c4"
KEYS = {
    "AWS_ACCESS_KEY_ID": "e2e-user",
    "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16),
    "AWS_REGION": "us-east-1",
}
# No image of MinIO is needed: this machine's program is copied into a pod that waits for it.
START = """
trap exit TERM
mkdir -p /tmp/data/leagues
while sleep 0.2; do
  if [ -e /tmp/minio ]; then /tmp/minio server /tmp/data & echo $! >/tmp/pid; wait; fi
done
"""


@pytest.fixture(scope="module")
def minio(cluster):
    """Gives the server's address within the cluster."""
    environment = {
        "HOME": "/tmp",
        "MINIO_ROOT_USER": KEYS["AWS_ACCESS_KEY_ID"],
        "MINIO_ROOT_PASSWORD": KEYS["AWS_SECRET_ACCESS_KEY"],
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    container = {
        "name": "minio",
        "image": image("operator"),
        "command": ["sh", "-c", START],
        "env": [{"name": name, "value": value} for name, value in environment.items()],
        "readinessProbe": {
            "httpGet": {"path": "/minio/health/cluster", "port": 9000},
            "periodSeconds": 1,
        },
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    security = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    spec = {"containers": [container], "securityContext": security}
    cluster.apply({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "minio"}, "spec": spec})
    cluster.kubectl("wait", "pod/minio", "--for=jsonpath={.status.phase}=Running", "--timeout=240s")
    receive = "cat >/tmp/part && chmod +x /tmp/part && mv /tmp/part /tmp/minio"
    with Path(shutil.which("minio")).open("rb") as program:
        copy = cluster.command("exec", "-i", "minio", "--", "sh", "-c", receive)
        subprocess.run(copy, stdin=program, check=True)
    cluster.kubectl("wait", "pod/minio", "--for=condition=Ready", "--timeout=240s")
    yield f"{cluster.get('pod', 'minio')['status']['podIP']}:9000"
    cluster.kubectl("delete", "pod", "minio", "--wait=false")


@pytest.fixture(scope="module")
def league(cluster, minio):
    keys = KEYS | {"AWS_ENDPOINT": f"http://{minio}"}
    cluster.apply(
        {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s3"}, "stringData": keys}
    )
    league = League(cluster, "bucket")
    yield league
    league.delete()


def test_a_misspelt_game_fails_once_in_the_words_of_check(league, tmp_path):
    spec = {
        "game": {"name": "openspiel:conect_four"},
        "evaluation": {"everySteps": 20_000, "matches": 10},
        "store": {"url": URL, "secretName": "s3"},
    }
    league.apply(**spec)
    message = ready(league.await_phase("Failed"))["message"]
    assert message.startswith("spec.game.name: ")
    assert "openspiel:connect_four" in message
    assert message in words_of_check(manifest(league.name, **spec), tmp_path)
    until(lambda: not league.pods(), "the pods to go")
    assert sorted(league.events()) == ["BadInput", "EpochStarted", "PodsCreated"]


def test_an_edit_mends_it_and_it_waits_while_its_bucket_is_away(cluster, league):
    league.edit(game={"name": "openspiel:connect_four"})
    league.await_reason("Training")
    pods, in_minio = league.pods(), ("exec", "minio", "--", "sh", "-c")
    cluster.kubectl(*in_minio, "mv /tmp/minio /tmp/away && kill -9 $(cat /tmp/pid)")
    held = league.await_reason("StoreUnavailable")
    assert URL in ready(held)["message"]
    cluster.kubectl(*in_minio, "mv /tmp/away /tmp/minio")
    later = league.await_status(lambda now: now["steps"] > held["steps"] + 50_000, "more steps")
    assert (league.pods(), later["failures"]) == (pods, 0)


def failure_of_a_namesake(cluster, league, namespace):
    elsewhere = Cluster(cluster.context, f"{cluster.namespace}-{namespace}")
    cluster.kubectl("create", "namespace", elsewhere.namespace)
    try:
        elsewhere.apply(cluster.get("secret", "s3") | {"metadata": {"name": "s3"}})
        second = League(elsewhere, league.name)
        second.apply(**cluster.get("league", league.name)["spec"] | {"actors": {"replicas": 0}})
        return ready(second.await_phase("Failed"))["message"]
    finally:
        cluster.kubectl("delete", "namespace", elsewhere.namespace, "--wait=false")


def test_a_league_of_the_same_name_elsewhere_fails_and_names_the_first(cluster, league):
    pods, message = league.pods(), failure_of_a_namesake(cluster, league, "other")
    assert f"in use by League {cluster.namespace}/{league.name}" in message
    assert (league.pods(), league.await_reason("Training")["failures"]) == (pods, 0)


def test_the_key_is_in_nothing_that_others_can_read(cluster, league):
    (coordinator,) = league.pods("coordinator")
    metrics = f"/api/v1/namespaces/{cluster.namespace}/pods/{coordinator}:9090/proxy/metrics"
    for arguments in (
        ["get", "leagues,events", "-o=json"],
        ["get", "pod", coordinator, "-o=json"],
        ["get", "--raw", metrics],
        ["logs", coordinator],
        ["logs", "deployment/kubeleague-operator"],
        ["exec", "minio", "--", "sh", "-c", "grep -rahoE '[[:print:]]{32,}' /tmp/data/leagues"],
    ):
        text = cluster.kubectl(*arguments).stdout
        assert league.name in text
        assert KEYS["AWS_SECRET_ACCESS_KEY"] not in text


def test_it_ends_with_all_that_it_trained_in_the_bucket(cluster, league):
    league.edit(stop={"steps": 1})
    status = league.await_phase("Succeeded")
    assert league.children("pvc") == []

    with cluster.tunnel("port-forward", "pod/minio", ":9000") as address:
        environment = {"PATH": os.environ["PATH"], "AWS_ENDPOINT": f"http://{address}"} | KEYS
        done = run("kubeleague", "standings", URL, "--json", env=environment)
    standings = json.loads(done.stdout)
    assert (standings["league"], standings["steps"]) == (league.name, status["steps"])
    assert "main@1" in [player["name"] for player in standings["players"]]


def test_a_finished_league_keeps_its_store_from_a_league_elsewhere(cluster, league):
    message = failure_of_a_namesake(cluster, league, "later")
    assert f"belongs to League {cluster.namespace}/{league.name}" in message
