"""The short form of `make chaos`: one League, and two faults at a time."""

import pytest

from tests.e2e.faults import Fault, Saboteur
from tests.e2e.leagues import League

pytestmark = pytest.mark.timeout(900)

MAIN = {"name": "main", "model": {"hidden": [32]}, "snapshot": {"everySteps": 100_000}}


@pytest.fixture(scope="module")
def league(cluster):
    yield (league := League(cluster, "chaos"))
    league.delete()


@pytest.fixture(scope="module")
def saboteur(league, command):
    saboteur = Saboteur(league, command)
    saboteur.apply(players=[MAIN])
    league.await_status(lambda status: status["poolSize"] > 2, "snapshots")
    saboteur.await_training()
    assert "main@2" in saboteur.check_the_store()
    return saboteur


@pytest.mark.parametrize(
    ("faults", "new_epochs"),
    [
        ([Fault("learner", "frozen"), Fault("actor", "killed")], 0),
        ([Fault("actor", "frozen"), Fault("operator", "frozen")], 0),
        ([Fault("coordinator", "frozen"), Fault("operator", "killed")], 1),
    ],
    ids=["learner", "actor", "coordinator"],
)
def test_training_goes_on_and_nothing_recorded_is_lost(league, saboteur, faults, new_epochs):
    epoch = league.status()["epoch"]["number"]
    saboteur.strike(*faults)
    saboteur.await_training()
    saboteur.check_the_store()
    assert league.status()["epoch"]["number"] == epoch + new_epochs


def test_it_finishes_with_a_whole_store(league, saboteur, command):
    league.edit(stop={"steps": 1})
    league.await_phase("Succeeded")
    saboteur.check_the_store()
    assert command("verify", "league/chaos").returncode == 0
    assert league.events().count("PodLost") >= 3
