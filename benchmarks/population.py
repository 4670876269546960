"""The members' mean last score in examples/population.yaml, with and without its `population`."""

import statistics
import tempfile
from pathlib import Path

import kubeleague
from kubeleague.saved.league import open_league
from kubeleague.spec.loading.manifest import read_league

MANIFEST = Path(__file__).parents[1] / "examples/population.yaml"


def mean_score(*overrides: str) -> float:
    with tempfile.TemporaryDirectory() as store:
        kubeleague.run(read_league(MANIFEST, overrides), store, serial=True)
        members = open_league(store)[1].state.learning.values()
    return statistics.mean(member.evaluation.win_rate for member in members)


if __name__ == "__main__":
    print("| Seed | With | Without |\n|--:|--:|--:|")
    for seed in range(3):
        scores = (mean_score(f"spec.seed={seed}", *more) for more in ([], ["spec.population=null"]))
        print(f"| {seed} | {' | '.join(f'{score:.3f}' for score in scores)} |", flush=True)
