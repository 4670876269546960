"""One League with a bucket on a real MinIO, in order: first misspelt, then mended."""

import json
import os
import secrets
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.e2e.cluster import run, until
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
until [ -e /tmp/minio ]; do sleep 0.2; done
mkdir -p /tmp/data/leagues && exec /tmp/minio server /tmp/data
"""


@pytest.fixture(scope="module")
def minio(cluster, registry):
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
        "image": f"{registry}/kubeleague-operator:{os.environ['TAG']}",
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
        "stop": {"steps": 20_000},
        "store": {"url": URL, "secretName": "s3"},
    }
    league.apply(**spec)
    message = ready(league.await_phase("Failed"))["message"]
    assert message.startswith("spec.game.name: ")
    assert "openspiel:connect_four" in message
    assert message in words_of_check(manifest(league.name, **spec), tmp_path)
    until(lambda: not league.pods(), "the pods to go")
    assert sorted(league.events()) == ["BadInput", "EpochStarted", "PodsCreated"]


def test_an_edit_mends_it_and_it_trains_into_the_bucket(cluster, league):
    league.edit(game={"name": "openspiel:connect_four"})
    status = league.await_phase("Succeeded")
    assert status["steps"] >= 20_000
    assert league.children("pvc") == []

    with cluster.tunnel("port-forward", "pod/minio", ":9000") as address:
        environment = {"PATH": os.environ["PATH"], "AWS_ENDPOINT": f"http://{address}"} | KEYS
        done = run("kubeleague", "standings", URL, "--json", env=environment)
    standings = json.loads(done.stdout)
    assert (standings["league"], standings["steps"]) == (league.name, status["steps"])
    assert "main@1" in [player["name"] for player in standings["players"]]
