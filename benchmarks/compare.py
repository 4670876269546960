"""Runs KubeLeague and its yardsticks in turn, and prints their median speeds: `make bench`."""

import argparse
import json
import statistics
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parent / ".bench"

OURS = "kubeleague_selfplay"
GPU_WORK = "--device gpu --bitboards --batch 131072 --minibatch 8192"
# Each run's module, with its arguments.
RUNS = {
    "self-play": OURS,
    "RLlib": "rllib_selfplay",
    "Sample Factory, one worker": "sample_factory_selfplay --workers 1",
    "Sample Factory, two workers": "sample_factory_selfplay --workers 2",
    "a pool of 8": f"{OURS} --manifest pool.yaml --pool 8",
    "RLlib with its pool of 8": "rllib_selfplay --pool 8",
    "a pool of 1,000": f"{OURS} --manifest pool.yaml --pool 1000",
    "PettingZoo": f"{OURS} --manifest pettingzoo.yaml",
    "two processes at random": "pettingzoo_random",
    "PFSP on a GPU": f"{OURS} --manifest gpu.yaml",
    "self-play on a GPU": f"{OURS} --manifest gpu.yaml spec.players.main.opponents.strategy=self",
    "Sample Factory on a GPU": f"sample_factory_selfplay {GPU_WORK} --workers 12 --games 24576",
}
# Our run, its yardstick, and the ratio that is the goal.
COMPARISONS = {
    "cpu": [
        ("self-play", "RLlib", 25),
        ("self-play", "Sample Factory, one worker", 1.5),
        ("self-play", "Sample Factory, two workers", 1.5),
        ("a pool of 8", "RLlib with its pool of 8", 30),
        ("a pool of 1,000", "a pool of 8", 0.9),
        ("PettingZoo", "two processes at random", 0.7),
    ],
    "gpu": [
        ("PFSP on a GPU", "Sample Factory on a GPU", 1.5),
        ("self-play on a GPU", "Sample Factory on a GPU", 1.5),
    ],
}


def python_for(module):
    """The peers pin libraries that exclude each other, so each gets an environment."""
    peer = module.removesuffix("_selfplay")
    folder, requirements = ENVIRONMENTS / peer, HERE / f"{peer}.txt"
    if not requirements.exists():
        return sys.executable
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        venv.create(folder, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        installed.write_text(requirements.read_text())
    return python


def measure(name, seconds):
    module, *arguments = RUNS[name].split()
    command = [python_for(module), "-m", f"benchmarks.{module}", f"--seconds={seconds}", *arguments]
    run = subprocess.run(command, cwd=HERE.parent, capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(f"{name} failed:\n{run.stderr[-4000:]}")
    *_, line = (line for line in run.stdout.splitlines() if "steps_per_second" in line)
    print(f"{name}: {line}", file=sys.stderr)
    return json.loads(line)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machine", nargs="?", choices=COMPARISONS, default="cpu")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=20, help="of each measurement")
    parser.add_argument("--only", default="", help="the rows whose work begins like this")
    options = parser.parse_args()
    comparisons = [row for row in COMPARISONS[options.machine] if row[0].startswith(options.only)]
    results = {name: [] for *names, _ in comparisons for name in names}
    for _ in range(options.rounds):
        for name, runs in results.items():
            runs.append(measure(name, options.seconds))

    def median(name, figure="steps_per_second"):
        return statistics.median(run[figure] for run in results[name])

    def speed(name):
        speeds = [run["steps_per_second"] for run in results[name]]
        return f"{median(name):,.0f} ({min(speeds):,} to {max(speeds):,})"

    print("| Work | Steps/s | Against | Steps/s | Ratio | Goal |\n|---|--:|---|--:|--:|--:|")
    for ours, other, goal in comparisons:
        ratio = median(ours) / median(other)
        print(f"| {ours} | {speed(ours)} | {other} | {speed(other)} | {ratio:.2f} | {goal} |")
    for name in (name for name in results if name.startswith("a pool")):
        print(f"\nWith {name}, an actor holds {median(name, 'actor_mib')} MiB.", end="")
    print()


if __name__ == "__main__":
    main()
