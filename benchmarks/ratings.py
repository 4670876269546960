"""How often a league's 95% intervals hold the truth, and how good its `best` is, with simulated
snapshots of known strength. Run it as `python -m benchmarks.ratings`."""

import argparse
import math

import numpy as np

from tests.support.simulation import Simulation, tally_of

# The size of `make demo`: 14 snapshots, 7,800 rating matches and a playoff of up to 15,600.
SNAPSHOTS, TRAINING_MATCHES = 14, 390_000
LEAGUE = (
    f"spec.stop.steps={SNAPSHOTS * 1000}",
    "spec.players.0.snapshot.everySteps=1000",
    "spec.evaluation={matches: 100, everySteps: 1000}",
)
# A snapshot's strength by its number, in log-odds.
CURVES = {
    "Ever more slowly": lambda number: 2 * math.log1p(number),
    "Steadily": lambda number: number / 2,
    "Up to a plateau": lambda number: min(number, 5),
}
NOISE = 0.15


def simulate(curve, seed):
    """The share of intervals that hold the truth, and the worst true score of `best` against the
    last four snapshots."""
    noise = np.random.default_rng([seed, 1]).normal(0, NOISE, SNAPSHOTS + 1)
    league = Simulation(*LEAGUE, f"spec.seed={seed}")

    def strength(player):
        number = int(player.weights or league.state.steps) // 1000
        return 0 if player.script else curve(number) + noise[number]

    def play(ticket):
        Simulation.play(league, ticket)
        if ticket.purpose == "training" and not league.state.stopped:
            # Training matches only earn rating matches here, so one tally stands for many.
            many = TRAINING_MATCHES * ticket.count // (SNAPSHOTS * 100)
            tally = tally_of(ticket.lineups[0], [[0, 0]]).model_copy(update={"matches": many})
            league.plan.record_training(0, {}, [tally], {})

    league.strength, league.play = strength, play
    state = league.run().state
    lead = strength(state.best(True)) - max(map(strength, state.pool[-4:]))
    return league.covered().mean(), 1 / (1 + math.exp(-lead)), state.playoff.matches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=80)
    seeds = range(parser.parse_args().seeds)
    print("| The player improves | Coverage | `best` scores 0.47 | Its worst score | Playoff |")
    print("|---|--:|--:|--:|--:|")
    for name, curve in CURVES.items():
        coverage, scores, matches = np.transpose([simulate(curve, seed) for seed in seeds])
        good = f"{(scores >= 0.47).sum()} of {len(seeds)}"
        cells = f"{coverage.mean():.1%} | {good} | {scores.min():.3f} | {np.median(matches):,.0f}"
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
