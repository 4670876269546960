"""Which way of choosing opponents leaves `main` hardest to exploit, on `duel`.

Each run has the same total of steps. A fresh best response is then trained against its `main`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

MANIFEST = Path(__file__).parents[1] / "examples/duel-league.yaml"
ALONE = ["spec.players.hunter=null", "spec.players.scout=null"]
LEAGUES = {
    "self": [*ALONE, "spec.players.main.opponents.strategy=self"],
    "pfsp": [*ALONE, "spec.players.main.opponents.strategy=pfsp"],
    "main": ALONE,
    "three-roles": [],
}


def kubeleague(*arguments: object) -> str:
    command = [sys.executable, "-m", "kubeleague", *map(str, arguments), "--serial"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def response_score(league: str, seed: int, options: argparse.Namespace) -> float:
    overrides = [*LEAGUES[league], f"spec.seed={seed}", f"spec.stop.steps={options.steps}"]
    with tempfile.TemporaryDirectory() as store:
        kubeleague("run", MANIFEST, "--store", store, *(f"--set={o}" for o in overrides))
        flags = f"--steps={options.response_steps}", f"--seed={seed}", "--json"
        score = json.loads(kubeleague("exploitability", store, "main", *flags))["score"]
    print(f"{league}, seed {seed}: {score:.3f}", file=sys.stderr)
    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", nargs="+", choices=LEAGUES, default=[*LEAGUES])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--steps", type=int, default=10_000_000)
    parser.add_argument("--response-steps", type=int, default=2_000_000)
    parser.add_argument("--jobs", type=int, default=2, help="runs at once, on a core each")
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        runs = {
            league: [pool.submit(response_score, league, seed, options) for seed in options.seeds]
            for league in options.leagues
        }
    print("| League | The best response's score, by seed | Median |\n|---|---|---|")
    for league, futures in runs.items():
        scores = [future.result() for future in futures]
        listed = ", ".join(f"{score:.3f}" for score in scores)
        print(f"| {league} | {listed} | {statistics.median(scores):.3f} |")


if __name__ == "__main__":
    main()
