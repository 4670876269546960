"""The curriculum example on the cluster, and a fork of it."""

import pytest

from kubeleague.spec.loading.yaml_dialect import read_documents
from tests.e2e.cluster import ROOT
from tests.e2e.leagues import League

pytestmark = pytest.mark.timeout(900)

EXAMPLE = ROOT / "examples/curriculum"


def matches_by_stage(status):
    return {own["name"]: own["matches"] for own in status["curriculum"][0]["results"]}


def test_a_league_resumes_in_its_stage_and_so_does_its_fork(cluster, league):
    cluster.kubectl("create", "configmap", "curriculum", f"--from-file={EXAMPLE}/navigation.py")
    (example,) = read_documents((EXAMPLE / "league.yaml").read_text())
    brief = {"evaluation": {"matches": 0}, "ratings": {"share": 0, "minMatches": 2}}
    main = {"name": "main", "model": {"hidden": [32]}, "snapshot": {"everySteps": 20_000}}
    spec = example["spec"] | brief | {"players": [main], "stop": {}}
    spec["curriculum"]["stages"][1]["until"] = {"steps": 1000}
    # A player that had lost its place would be back in the first stage for good.
    near, *later = spec["curriculum"]["stages"]
    stuck = {"stages": [near | {"until": {"meanReturn": 2}}, *later]}

    league.apply(**spec)
    in_last_stage = league.await_status(
        lambda status: status.get("curriculum") and status["curriculum"][0]["stage"] == "far", "far"
    )
    league.await_status(lambda now: now["poolSize"] > in_last_stage["poolSize"], "a save")
    cluster.kubectl("delete", "pod", "--grace-period=0", "--force", *league.pods("coordinator"))
    league.edit(curriculum=stuck)
    resumed = league.await_status(
        lambda status: status["epoch"]["number"] > 1 and status["stepsPerSecond"], "a new epoch"
    )
    assert resumed["curriculum"][0]["stage"] == "far"
    assert matches_by_stage(resumed)["near"] >= 200

    league.edit(stop={"steps": 1})
    steps, fork = league.await_phase("Succeeded")["steps"], League(cluster, "forked")
    source = {"fork": {"store": f"league/{league.name}"}, "stop": {"steps": steps + 5000}}
    fork.apply(**spec | source | {"curriculum": stuck})
    ended = fork.await_phase("Succeeded")
    fork.delete()
    assert ended["curriculum"][0]["stage"] == "far"
    assert ended["steps"] >= steps + 5000
    assert ended["poolSize"] > resumed["poolSize"]
