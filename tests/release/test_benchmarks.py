"""The benchmarks use private names, and nothing else would notice when one changes."""

import importlib

import pytest

from benchmarks.all_games import verdict_on
from hack.generate import ROOT

PEERS = {
    "quiet_ray",
    "sb3_updates",
    *(f"{n}_selfplay" for n in ("jax", "mctx", "rllib", "sample_factory")),
}


@pytest.mark.parametrize("name", sorted({p.stem for p in ROOT.glob("benchmarks/*.py")} - PEERS))
def test_a_benchmark_imports_and_says_what_it_measures(name):
    assert importlib.import_module(f"benchmarks.{name}").__doc__


def test_the_survey_of_games_trains_one():
    assert verdict_on("openspiel:tic_tac_toe")[0] == "trained"
