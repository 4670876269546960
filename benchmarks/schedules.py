"""How many matches each schedule needs to rank 50 players of known strength, and how often the
intervals then cover the truth. Run it as `python -m benchmarks.schedules`."""

import argparse
import statistics

import numpy as np
from scipy.stats import spearmanr

from tests.support.tournaments import SimulatedTournament

GOALS = (0.98, 0.99, 0.995)
CHECKS = np.geomspace(300, 76_800, 49)


def ranked(schedule: str, spread: float, seed: int) -> tuple[list[float], float]:
    """The matches after which the rank correlation first reaches each goal, and the coverage."""
    tournament = SimulatedTournament(50, spread, seed, schedule=schedule, stop={"seconds": 1})
    needed, truth = dict.fromkeys(GOALS, float("inf")), tournament.truth
    for matches in CHECKS:
        rows = tournament.play(until=matches).ranking()
        found = spearmanr([-truth[row.name] for row in rows], range(len(rows))).statistic
        needed |= {goal: min(needed[goal], matches) for goal in GOALS if found >= goal}
        if found >= GOALS[-1]:
            break
    covered = (row.interval[0] < truth[row.name] < row.interval[1] for row in rows)
    return [*needed.values()], float(np.mean([*covered]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=11)
    seeds = range(parser.parse_args().seeds)
    print(f"| Spread | Schedule | {' | '.join(map(str, GOALS))} | Coverage |")
    print(f"|--:|---|{'--:|' * len(GOALS)}--:|")
    for spread in (200, 600):
        for schedule in ("roundRobin", "adaptive"):
            runs, coverages = zip(*(ranked(schedule, spread, seed) for seed in seeds), strict=True)
            medians = (round(statistics.median(goal), -2) for goal in zip(*runs, strict=True))
            cells = [*(f"{median:,.0f}" for median in medians), f"{statistics.mean(coverages):.1%}"]
            print(f"| {spread} | `{schedule}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
