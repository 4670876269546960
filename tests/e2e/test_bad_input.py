"""Mistakes are refused by `kubectl apply`, or reach the status in the words of `check`."""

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

    assert "Passes over each batch. Default: `1`." in until(explain, "the schema to be published")


def test_a_spec_that_only_the_models_refuse_gets_no_pods(league, tmp_path):
    spec = {"evaluation": {"opponents": ["mcst:9"]}}
    league.apply(**spec)
    message = ready(league.await_phase("Failed"))["message"]
    assert message.startswith("spec.evaluation.opponents[0]: ")
    assert message in words_of_check(manifest(league.name, **spec), tmp_path)
    assert league.children("all,secrets,pvc") == []
