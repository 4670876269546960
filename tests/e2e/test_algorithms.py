"""The built-in algorithms on the cluster. They share one League, since starting pods is slow."""

import pytest

from hack.generate import ROOT
from kubeleague.spec.loading.yaml_dialect import read_documents
from tests.e2e.installation import image
from tests.e2e.leagues import QUICK_END

pytestmark = pytest.mark.timeout(900)

RECORD = """
import numpy as np
boards = np.zeros((3000, 3, 9), np.float32)
boards[:, 0] = 1
np.savez("/data/games.npz", observations=boards.reshape(-1, 27), actions=np.full(3000, 4))
"""


@pytest.fixture
def claim(cluster):
    """A claim with recorded play, in which every match opens in the centre."""
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Mi"}}}
    head = {"apiVersion": "v1", "metadata": {"name": "recorded-play"}}
    cluster.apply(head | {"kind": "PersistentVolumeClaim", "spec": spec})
    container = {
        "name": "recorder",
        "image": image("trainer"),
        "command": ["python", "-c", RECORD],
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    pod = {
        "restartPolicy": "Never",
        "containers": [container],
        "volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "recorded-play"}}],
        "securityContext": {
            "runAsNonRoot": True,
            "fsGroup": 10001,
            "seccompProfile": {"type": "RuntimeDefault"},
        },
    }
    cluster.apply(head | {"kind": "Pod", "spec": pod})
    cluster.kubectl(
        "wait", "pod/recorded-play", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=240s"
    )
    yield "recorded-play"
    cluster.kubectl("delete", "pod,pvc", "recorded-play", "--wait=false")


def test_all_algorithms_survive_a_killed_learner(cluster, league, claim):
    (example,) = read_documents((ROOT / "examples/mixed-league.yaml").read_text())
    imitation = {"data": "games.npz", "claimName": claim, "samples": 20_000}
    players = [
        {"name": "alphazero", "alphazero": {"simulations": 4}, "model": {"hidden": [32]}},
        *example["spec"]["players"],
        {"name": "clone", "imitation": imitation},
    ]
    league.apply(**example["spec"] | QUICK_END | {"players": players, "stop": {}})
    before = league.await_status(lambda status: status.get("updates"), "an update of each player")
    cluster.kubectl("delete", "pod", "--wait=false", "--now", *league.pods("learner"))
    league.await_status(lambda now: now["updates"] > before["updates"] + 2, "more updates of each")
    league.edit(stop={"steps": 40_000})
    after = league.await_phase("Succeeded")
    assert after["evaluation"]["winRate"] > 0.65
    rated = {row["name"] for row in after["leaderboard"] if "rating" in row}
    assert {player["name"] for player in players} <= rated
