"""Writes the stores of `released` with whichever KubeLeague is on the import path.

python -m tests.store.releasing tests/store/released/format-N
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np

import kubeleague
from kubeleague.saved.league import open_league

POINTS_PER_MU = 29.4809
KINDS = ("league", "tournament", "sweep")


def answers_of(folder):
    """What the league's players do on some boards, and how it has rated them."""
    boards, answers = np.random.default_rng(0).integers(2, size=(12, 3, 3, 3)), {}
    rows = {row.name: row for row in open_league(folder / "league")[1].standings()}
    for row in rows.values():
        # The answers hold OpenSkill's estimate, on the scale of ratings.
        rating = 1500 + POINTS_PER_MU * (row.mu - rows["random"].mu)
        answers[row.name] = {"rating": round(rating), "matches": row.matches, "moves": ""}
        if row.kind != "scripted":
            policy, state = kubeleague.load(folder / "league", row.name), None
            for board in boards:
                move, state = policy.act(board, np.ones(9, bool), state=state, greedy=True)
                answers[row.name]["moves"] += str(move)
    return answers


def keep_only_the_present(folder):
    """Of each store under the folder, since they are committed."""
    for records in list(folder.rglob("records")):
        *older, present = sorted(records.iterdir())
        needed = {records.parent / name for name in json.loads(present.read_text())["files"]}
        for path in (*older, *set(records.parent.glob("weights/*")) - needed):
            path.unlink()


def main():
    (folder := Path(sys.argv[1]).absolute()).mkdir()
    for kind in KINDS:
        shutil.copy(Path(__file__).parent / "released" / "format-1" / f"{kind}.json", folder)
        kubeleague.run(folder / f"{kind}.json", folder / kind, serial=True)
    (folder / "answers.json").write_text(json.dumps(answers_of(folder), indent=1) + "\n")
    keep_only_the_present(folder)


if __name__ == "__main__":
    main()
