"""Plays a submission against Kaggle's own agents, 20 matches each: check.py submission.py"""

import sys
from collections import Counter

from kaggle_environments import make

RESULTS = {1: "wins", 0: "draws", -1: "losses"}

for opponent in ("random", "negamax"):
    results = Counter()
    for match in range(20):
        seat, agents = match % 2, [opponent, opponent]
        agents[seat] = sys.argv[1]
        last = make("connectx").run(agents)[-1][seat]
        results[RESULTS[last.reward] if last.status == "DONE" else last.status] += 1
    print(f"Against {opponent}: {dict(results)}")
