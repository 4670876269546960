"""One League's life, in order. It has no stop condition until its faults are behind it."""

import json

import pytest

from tests.e2e.cluster import ROOT, until
from tests.e2e.installation import CRDS, image, install
from tests.e2e.leagues import League, rating
from tests.e2e.prometheus import run_prometheus

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def league(cluster):
    league = League(cluster, "c4")
    cluster.kubectl("create", "serviceaccount", "actors")
    sidecar = {
        "name": "sidecar",
        "image": image("operator"),
        "command": ["sh", "-c", "trap exit TERM; echo shared >/maps/note; sleep 3600 & wait"],
        "volumeMounts": (mounts := [{"name": "maps", "mountPath": "/maps"}]),
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    actor = {
        "serviceAccountName": "actors",
        "volumes": [{"name": "maps", "emptyDir": {}}],
        "containers": [sidecar, {"name": "kubeleague", "volumeMounts": mounts}],
    }
    league.apply(
        players=[{"name": "main", "snapshot": {"everySteps": 150_000}}],
        evaluation={"everySteps": 150_000},
        actors={"podTemplate": {"spec": actor}},
        learners={"gpus": int(cluster.offers("nvidia.com/gpu")), "device": "cpu"},
    )
    yield league
    league.delete()


@pytest.fixture(scope="module")
def prometheus(cluster, tmp_path_factory):
    with run_prometheus(cluster, tmp_path_factory.mktemp("prometheus")) as query:
        yield query


def await_learning(league):
    """Waits until all pods are ready, and then until they have trained some more."""
    before = league.await_reason("Training")
    return league.await_status(
        lambda status: status["steps"] > before["steps"] and status["updates"] > before["updates"],
        "more steps and updates",
    )


def snapshots(status):
    """The rated snapshots on the leaderboard, which is short, with their matches."""
    rows = (row for row in status["leaderboard"] if row["kind"] == "snapshot")
    return {row["name"]: row["matches"] for row in rows if "rating" in row}


def test_pods_train_and_prometheus_scrapes_them(cluster, league, prometheus):
    cluster.kubectl("wait", "league/c4", "--for=condition=Ready", "--timeout=240s")
    assert await_learning(league)["phase"] == "Running"
    assert [len(league.pods(role)) for role in ("coordinator", "learner", "actor")] == [1, 1, 1]
    prometheus('kubeleague_steps_total{league="c4"} > 0')
    prometheus('kubeleague_matches_total{league="c4"} > 0')
    prometheus('kubeleague_pool_size{league="c4"} > 1')
    prometheus('kubeleague_win_rate{league="c4", player="main", opponent="random"}')
    assert prometheus('kubeleague_rating{league="c4", player="random"}') == [1500]
    prometheus('kubeleague_operator_leagues{phase="Running"} == 1')
    prometheus("kubeleague_operator_reconcile_seconds_count > 0")


def test_a_pod_has_its_template_but_no_api_token(cluster, league):
    (actor,) = league.pods("actor")
    look = "cat /maps/note; ls /var/run/secrets; touch /app/file"
    done = cluster.kubectl("exec", actor, "-c", "kubeleague", "--", "sh", "-c", look, check=False)
    assert done.stdout == "shared\n"
    assert "No such file" in done.stderr
    assert "Read-only file system" in done.stderr
    assert cluster.get("pod", actor)["spec"]["serviceAccountName"] == "actors"


def test_the_image_has_its_bytecode(cluster, league):
    look = "import os, json, ray.actor, kubeleague; "
    look += "print(all(os.path.exists(m.__cached__) for m in (json, ray.actor, kubeleague)))"
    assert (
        cluster.kubectl("exec", *league.pods("learner"), "--", "python", "-c", look).stdout
        == "True\n"
    )


KNOCK = """
import os, sys, urllib.request
os.environ["RAY_py_gcs_connect_timeout_s"] = "1"
os.environ |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": os.environ[sys.argv[1]]}
from ray._raylet import GcsClient
bearer = {"Authorization": "Bearer " + os.environ["RAY_AUTH_TOKEN"]}
for knock in (
    lambda: urllib.request.urlopen(urllib.request.Request("http://c4:8080/progress", None, bearer)),
    lambda: GcsClient(address="c4:6379").get_all_node_info(timeout=10),
):
    try:
        print(bool(knock()))
    except Exception as error:
        print(repr(error))
"""


def test_ray_and_the_coordinator_refuse_a_caller_without_the_token(cluster, league):
    (learner,) = league.pods("learner")

    def knock(variable):
        return cluster.kubectl("exec", learner, "--", "python", "-c", KNOCK, variable).stdout

    assert knock("KUBELEAGUE_TOKEN").split() == ["True", "True"]
    refusals = knock("POD_NAME")
    assert "401" in refusals
    assert "Authentication" in refusals


def test_the_network_policy_selects_all_pods_and_opens_ray_only_to_them(cluster, league):
    (policy,) = league.children("networkpolicies")
    own, anyone = policy["spec"]["ingress"]
    ((label, value),) = policy["spec"]["podSelector"]["matchLabels"].items()
    selected = cluster.get("pods", "-l", f"{label}={value}")["items"]
    assert {pod["metadata"]["name"] for pod in selected} == league.pods()
    assert own == {"from": [{"podSelector": policy["spec"]["podSelector"]}]}
    assert [port["port"] for port in anyone["ports"]] == [8080, 9090]


def test_an_autoscaler_adds_an_actor_and_kubectl_scale_removes_it(cluster, league, prometheus):
    before = league.pods()
    cluster.kubectl("autoscale", "league", "c4", "--min=2", "--max=2")
    status = league.await_status(lambda status: status["replicas"] == 2, "a second actor")
    (added,) = league.pods() - before
    prometheus(f'kubeleague_actor_steps_total{{league="c4", actor="{added}"}} > 0')
    assert len(cluster.get("pods", "-l", status["selector"])["items"]) == 2

    cluster.kubectl("delete", "hpa", "c4")
    cluster.kubectl("scale", "league", "c4", "--replicas=1")
    until(lambda: league.pods() == before, "the added actor to go")


def test_a_deleted_actor_and_learner_are_replaced(cluster, league, prometheus):
    coordinator, workers = league.pods("coordinator"), league.pods("actor") | league.pods("learner")
    cluster.kubectl("delete", "pod", *workers)
    until(lambda: len(league.pods() - workers) == 3, "two new pods")
    (actor,) = league.pods("actor")
    prometheus(f'kubeleague_actor_steps_total{{league="c4", actor="{actor}"}} > 0')
    status = await_learning(league)
    assert league.pods("coordinator") == coordinator
    assert (status["epoch"]["number"], status["failures"]) == (1, 0)


def test_training_goes_on_through_an_uninstall(cluster, league, prometheus):
    before = league.pods()
    cluster.helm("uninstall", "kubeleague", "--wait")
    assert len(cluster.get("crd", *CRDS)["items"]) == 3
    metadata, steps = cluster.get("league", "c4")["metadata"], league.status()["steps"]
    assert "finalizers" not in metadata, "it could not be deleted now"
    assert [*metadata["annotations"]] == ["kubectl.kubernetes.io/last-applied-configuration"]
    prometheus(f'kubeleague_steps_total{{league="c4"}} > {steps + 100_000}')
    install(cluster)
    league.await_status(lambda status: status["steps"] > steps + 100_000, "the new operator")
    assert league.pods() == before


def test_an_upgrade_to_one_namespace_restarts_no_league(cluster, league):
    before, chart = league.pods(), ROOT / "charts/kubeleague"
    only_here = f"watchNamespace={cluster.namespace}"
    cluster.helm("upgrade", "kubeleague", chart, "--reuse-values", "--set", only_here, "--wait")
    await_learning(league)
    assert league.pods() == before
    operator = f"--as=system:serviceaccount:{cluster.namespace}:kubeleague-operator"
    elsewhere = cluster.kubectl("auth", "can-i", "get", "secrets", "-A", operator, check=False)
    assert elsewhere.stdout.strip() == "no"


def test_without_its_coordinator_the_league_resumes_with_its_pool(cluster, league):
    before = league.await_status(snapshots, "a rated snapshot")
    old_pods = league.pods()
    cluster.kubectl("delete", "pod", *league.pods("coordinator"), "--wait=false")
    # The new coordinator reports its steps. A league that had started over would show few.
    after = league.await_status(
        lambda status: (status["epoch"]["number"], status["phase"]) == (2, "Running"), "epoch 2"
    )
    assert after["steps"] >= before["steps"]
    assert after["poolSize"] >= before["poolSize"] > 1
    kept = snapshots(before).keys() & snapshots(after).keys()
    assert kept
    assert all(snapshots(after)[name] >= snapshots(before)[name] for name in kept)
    assert league.pods().isdisjoint(old_pods)
    await_learning(league)


def test_a_suspended_league_saves_all_and_has_no_pods_until_it_resumes(cluster, league, command):
    before = league.status()
    league.edit(suspend=True)
    cluster.kubectl("wait", "league/c4", "--for=condition=Suspended", "--timeout=240s")
    until(lambda: not league.pods(), "all pods to be freed")
    assert (
        json.loads(command("standings", "league/c4", "--json").stdout)["steps"] >= before["steps"]
    )
    league.edit(suspend=False)
    assert league.await_reason("Training")["steps"] >= before["steps"]
    cluster.kubectl("annotate", "league", "c4", "kubeleague.dev/read-until-")


def test_it_succeeds_with_its_last_snapshot_well_above_the_anchor(cluster, league):
    goal = max(league.status()["steps"] + 50_000, 1_000_000)
    league.edit(stop={"steps": goal})
    status = league.await_phase("Succeeded")
    cluster.kubectl("wait", "league/c4", "--for=condition=Complete", "--timeout=0")
    assert status["steps"] >= goal
    last = f"main@{status['poolSize'] - 1}"  # The pool is the anchor and every snapshot.
    assert rating(status, "random") == 1500
    assert rating(status, last) > 1700
    best = next(row for row in status["leaderboard"] if row["name"] == status["best"])
    assert best["interval"][0] < best["rating"] < best["interval"][1]
    assert status["evaluation"]["winRate"] > 0.8
    until(lambda: not league.pods(), "all pods to be freed")
    assert {"EpochStarted", "PodsCreated", "Training", "StopConditionMet"} <= set(league.events())
    assert "PodFailed" not in league.events()


def test_a_league_that_expires_leaves_only_the_store(league):
    def kinds():
        return sorted(
            child["kind"] for child in league.children("all,secrets,configmaps,pvc,netpol")
        )

    assert kinds() == ["NetworkPolicy", "PersistentVolumeClaim", "Secret", "Service"]
    league.edit(ttlSecondsAfterFinished=1)
    until(lambda: kinds() == ["PersistentVolumeClaim"], "the children to go")
    (claim,) = league.children("pvc")
    assert "deletionTimestamp" not in claim["metadata"]
