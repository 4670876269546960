"""Mistakes are refused by `kubectl apply`, or reach the status in the words of `check`."""

import json

import pytest

from tests.e2e.cluster import until
from tests.e2e.leagues import manifest, ready, words_of_check

pytestmark = pytest.mark.timeout(900)


@pytest.mark.parametrize(
    ("resource", "words"),
    [
        (manifest("a", stop={"step": 5}), 'unknown field "spec.stop.step"'),
        (manifest("a", stop={"steps": -5}), "spec.stop.steps"),
        (manifest("a", actors={"replicas": -1}), "spec.actors.replicas"),
        (manifest("a", players=[{"name": "main"}, {"name": "main"}]), "Duplicate value"),
        (manifest("a", players=[{"name": "a", "opponents": {"strategy": "psfp"}}]), '"pfsp"'),
        (manifest("a", game={}), "spec.game.name: Required value"),
        (manifest("a", actors={"podTemplate": {"metadata": {"name": "b"}}}), "metadata.name"),
        (manifest("a" * 41), "metadata.name"),
        (manifest("a.b"), "metadata.name"),
    ],
)
def test_kubectl_apply_refuses_what_the_schema_can_catch(cluster, resource, words):
    done = cluster.apply(resource, check=False)
    assert done.returncode != 0
    assert words in done.stderr


def test_kubectl_explain_describes_the_fields(cluster):
    def explain():
        return cluster.kubectl("explain", "league.spec.players.ppo.epochs", check=False).stdout

    assert "over each batch. Default: 4 at first" in until(explain, "the schema to be published")


def test_a_spec_that_only_the_models_refuse_gets_no_pods(league, tmp_path):
    spec = {"evaluation": {"opponents": ["mcst:9"]}}
    league.apply(**spec)
    message = ready(league.await_phase("Failed"))["message"]
    assert message.startswith("spec.evaluation.opponents[0]: ")
    assert message in words_of_check(manifest(league.name, **spec), tmp_path)
    assert league.children("all,secrets,pvc") == []


def test_nesting_that_only_the_server_takes_fails_that_league_alone(cluster, league):
    text = json.dumps(manifest(league.name, game={"name": "duel", "params": {"a": "DEEP"}}))
    path = f"/apis/kubeleague.dev/v1alpha1/namespaces/{cluster.namespace}/leagues"
    deep = text.replace('"DEEP"', "[" * 9900 + "]" * 9900)
    cluster.kubectl("create", "--raw", path, "-f", "-", stdin=deep)
    cluster.kubectl("wait", f"league/{league.name}", "--for=condition=Failed", "--timeout=240s")
    shown = cluster.kubectl("get", "league", league.name, "-o=jsonpath={.status.conditions[0]}")
    assert "nested more than 32 levels" in shown.stdout

    league.edit(ttlSecondsAfterFinished=0)
    until(lambda: league.name not in cluster.kubectl("get", "leagues").stdout, "it to expire")
