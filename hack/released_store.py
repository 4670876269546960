"""Writes tests/store/released/format-N, once, when a release brings that format.

python -m hack.released_store
"""

import contextlib
import json
import shutil
from pathlib import Path
from unittest import mock

import kubeleague
from kubeleague.store.record import FORMAT
from tests.store.test_released import RELEASED, answers_of

TINY = {"hidden": [4]}
PPO = {"batchSize": 512, "minibatchSize": 256}
LEAGUE = {
    "game": {"name": "openspiel:tic_tac_toe"},
    "players": [
        {"name": "main", "model": TINY, "ppo": PPO, "snapshot": {"everySteps": 2000}},
        {"name": "recall", "model": TINY | {"memory": "gru", "memorySize": 4}, "ppo": PPO},
        {"name": "evolved", "model": {"hidden": []}, "cmaes": {"covariance": "diagonal"}},
    ],
    "evaluation": {"matches": 10},
    "ratings": {"minMatches": 10},
    "stop": {"steps": 15_000},
}
SPECS = {
    "League": LEAGUE,
    "Tournament": {
        "entrants": [
            {"name": "old", "store": "league", "players": ["main"]},
            {"name": "random", "scripted": "random"},
        ],
        "stop": {"matches": 20},
    },
    "Sweep": {
        "template": LEAGUE | {"players": LEAGUE["players"][:1], "stop": {"steps": 500}},
        "parameters": [{"path": "players.main.ppo.epochs", "values": [2]}],
    },
}


def main() -> None:
    (folder := RELEASED / f"format-{FORMAT}").mkdir(parents=True)
    with contextlib.chdir(folder), mock.patch("socket.gethostname", return_value="laptop"):
        for kind, spec in SPECS.items():
            head = {
                "apiVersion": "kubeleague.dev/v1alpha1",
                "kind": kind,
                "metadata": {"name": "old"},
            }
            file = Path(f"{kind.lower()}.json")
            file.write_text(json.dumps(head | {"spec": spec}, indent=2) + "\n")
            kubeleague.run(file, file.stem, serial=True)
        shutil.rmtree("sweep/trials")  # They are stores of leagues.
        Path("answers.json").write_text(json.dumps(answers_of(Path()), indent=2) + "\n")


if __name__ == "__main__":
    main()
