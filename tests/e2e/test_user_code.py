"""The user's own code on the cluster: from a ConfigMap, and from an image."""

import contextlib

import pytest

from hack.generate import ROOT
from tests.e2e.cluster import until
from tests.e2e.installation import image
from tests.e2e.leagues import League, ready
from tests.support.pages import commands_of, write_files_of

pytestmark = pytest.mark.timeout(900)

BROKEN = """
import gymnasium, os, time

class Broken(gymnasium.Wrapper):
    def step(self, action):
        time.sleep(int(os.environ.get("HANG", 0)))
        if "-actor-" in os.environ["POD_NAME"]:
            raise ZeroDivisionError(os.environ["KUBELEAGUE_TOKEN"])
        return super().step(action)

def make():
    return Broken(gymnasium.make("CartPole-v1"))
"""


def test_the_page_on_bringing_a_game_works_as_written(cluster, tmp_path):
    write_files_of("own-game.md", tmp_path)
    league = League(cluster, "nim")
    with contextlib.chdir(tmp_path):
        for arguments in commands_of("own-game.md", "kubectl"):
            cluster.kubectl(*arguments)
    evaluation = league.status()["evaluation"]
    league.delete()
    assert [result["opponent"] for result in evaluation["opponents"]] == ["random", "expert"]
    assert evaluation["winRate"] > 0.4
    assert "blunders" in evaluation["statistics"]


def test_the_example_of_an_own_algorithm_survives_a_lost_learner(cluster):
    folder = ROOT / "examples/own-algorithm"
    cluster.kubectl("create", "configmap", "own-algorithm", f"--from-file={folder}/actor_critic.py")
    cluster.kubectl("apply", "-f", str(folder / "league.yaml"))
    league = League(cluster, "own-algorithm")
    league.await_status(lambda status: status.get("updates"), "the first update")
    cluster.kubectl("delete", "pod", "--wait=false", *league.pods("learner"))
    evaluation = league.await_phase("Succeeded")["evaluation"]
    league.delete()
    # Random play scores 0.5. On Ray, the example's own score varies between about 0.75 and 0.95.
    assert evaluation["winRate"] > 0.65


def test_a_games_exception_or_hang_is_named(cluster, league):
    league.apply(game={"name": "python:broken:make"}, code={"configMap": "broken"}, backoffLimit=0)
    assert "'broken'" in ready(league.await_reason("ConfigMapMissing"))["message"]
    config_map = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "broken"}}
    cluster.apply(config_map | {"data": {"broken.py": "import nothing_like_it"}})
    assert "nothing_like_it" in ready(league.await_phase("Failed"))["message"]
    cluster.apply(config_map | {"data": {"broken.py": BROKEN}})
    until(lambda: league.status()["epoch"]["number"] == 2, "the fixed code to start an epoch")
    message = ready(league.await_phase("Failed"))["message"]
    assert 'broken.py", line 8, in step' in message
    assert "ZeroDivisionError: $KUBELEAGUE_TOKEN" in message

    container = {"name": "kubeleague", "env": [{"name": "HANG", "value": "3600"}]}
    template = {"spec": {"containers": [container]}}
    league.edit(actors={"stallSeconds": 3600, "podTemplate": template}, stop={"seconds": 1})
    assert "stop.seconds has passed" in ready(league.await_phase("Failed"))["message"]

    # The last matches have no time limit in a new epoch, so only stallSeconds ends this hang.
    league.edit(actors={"stallSeconds": 5})
    message = ready(league.await_phase("Failed"))["message"]
    assert "the game python:broken:make has made no progress in 5 s" in message
    assert 'broken.py", line 6, in step' in message


def test_an_image_built_on_the_trainers(league):
    league.apply(
        image=image("own-image"),
        game={"name": "python:baked_game:make"},
        evaluation={"matches": 4},
        ratings={"minMatches": 4},
        stop={"steps": 2000},
    )
    assert league.await_phase("Succeeded")["steps"] >= 2000
