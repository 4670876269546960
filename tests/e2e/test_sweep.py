import json

import pytest

from tests.e2e.cluster import until
from tests.e2e.installation import OPERATOR
from tests.e2e.leagues import QUICK_END, League, manifest

pytestmark = pytest.mark.timeout(900)

TEMPLATE = {
    "game": {"name": "connect-four"},
    "players": [{"name": "main", "model": {"hidden": [32]}, "ppo": {"batchSize": 2048}}],
    "stop": {"steps": 60_000},
    "store": {"retain": False},
    **QUICK_END,
}


def test_four_leagues_run_two_at_a_time_through_an_operator_restart(cluster, command):
    sweep, uids, most = League(cluster, "rates", "sweep"), {}, 0
    rates = {"path": "players.main.ppo.learningRate", "values": [1e-9, 3e-3]}
    spec = {"template": TEMPLATE, "parameters": [rates], "repeats": 2, "parallelism": 2}
    cluster.apply(manifest("rates") | {"kind": "Sweep", "spec": spec})

    def has_succeeded(count):
        nonlocal most
        leagues = sweep.children("leagues")
        most = max(most, sum(own.get("status", {}).get("phase") != "Succeeded" for own in leagues))
        for own in (league["metadata"] for league in leagues):
            assert uids.setdefault(own["name"], own["uid"]) == own["uid"]
        return (sweep.status() or {}).get("succeeded", 0) >= count

    try:
        until(lambda: has_succeeded(1), "a first trial")
        cluster.kubectl("delete", "pod", "-l", OPERATOR)
        until(lambda: has_succeeded(4), "all trials")
        best = sweep.await_phase("Succeeded")["best"]
        assert (most, len(uids), best["settings"]) == (2, 4, {rates["path"]: 3e-3})
        # Trials that followed one another have shared a claim.
        sizes = [own["status"]["storeBytes"] for own in sweep.children("leagues")]
        assert (len(sweep.children("persistentvolumeclaims")), min(sizes) > 0) == (2, True)
        assert (
            json.loads(command("standings", "sweep/rates", "--json").stdout)["best"]["name"]
            == best["name"]
        )
        sweep.edit(ttlSecondsAfterFinished=0)
        until(lambda: not cluster.get("sweeps")["items"], "the Sweep to expire")
    finally:
        sweep.delete()
        until(lambda: not sweep.children("leagues"), "its Leagues to go")
