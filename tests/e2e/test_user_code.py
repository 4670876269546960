"""The user's own code on the cluster: from a ConfigMap, and from an image."""

import contextlib
import os

import pytest

from tests.e2e.leagues import League, ready
from tests.support.pages import commands_of, write_files_of

pytestmark = pytest.mark.timeout(900)

BROKEN = """
import gymnasium

class Broken(gymnasium.Wrapper):
    def step(self, action):
        return 1 / 0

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


def test_a_games_exception_reaches_the_status(cluster, league):
    league.apply(game={"name": "python:broken:make"}, code={"configMap": "broken"}, backoffLimit=0)
    assert "'broken'" in ready(league.await_reason("ConfigMapMissing"))["message"]
    cluster.kubectl("create", "configmap", "broken", f"--from-literal=broken.py={BROKEN}")
    message = ready(league.await_phase("Failed"))["message"]
    assert 'broken.py", line 6, in step' in message
    assert "ZeroDivisionError" in message


def test_an_image_built_on_the_trainers(league, registry):
    league.apply(
        image=f"{registry}/kubeleague-own-image:{os.environ['TAG']}",
        game={"name": "python:baked_game:make"},
        evaluation={"matches": 4},
        ratings={"minMatches": 4},
        stop={"steps": 2000},
    )
    assert league.await_phase("Succeeded")["steps"] >= 2000
