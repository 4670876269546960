"""Runs KubeLeague and its peers in turn on the same work, and prints their median speeds."""

import argparse
import json
import statistics
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).parent
ENVIRONMENTS = HERE.parent / ".bench"
TRAINERS = {"kubeleague": "KubeLeague", "rllib": "RLlib", "sample_factory": "Sample Factory"}


def python_of(trainer):
    """The peers pin libraries that exclude each other, so each gets an environment."""
    if trainer == "kubeleague":
        return sys.executable
    folder, requirements = ENVIRONMENTS / trainer, HERE / f"{trainer}.txt"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        venv.create(folder, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        installed.write_text(requirements.read_text())
    return python


def measure(trainer, python, seconds):
    command = [python, HERE / f"{trainer}_selfplay.py", "--seconds", str(seconds)]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(f"{TRAINERS[trainer]} failed:\n{run.stderr[-4000:]}")
    *_, line = (line for line in run.stdout.splitlines() if "steps_per_second" in line)
    return json.loads(line)["steps_per_second"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=30, help="of each measurement")
    options = parser.parse_args()
    pythons = {trainer: python_of(trainer) for trainer in TRAINERS}
    speeds = {trainer: [] for trainer in TRAINERS}
    for _ in range(options.rounds):
        for trainer, python in pythons.items():
            speeds[trainer].append(measure(trainer, python, options.seconds))
            print(f"{TRAINERS[trainer]}: {speeds[trainer][-1]:,} steps/s", file=sys.stderr)

    medians = {trainer: statistics.median(runs) for trainer, runs in speeds.items()}
    print("| Trainer | Steps/s, median | Range | KubeLeague is |\n|---|--:|--:|--:|")
    for trainer, runs in speeds.items():
        ratio = medians["kubeleague"] / medians[trainer]
        cells = f"{medians[trainer]:,.0f} | {min(runs):,} to {max(runs):,} | {ratio:.2f}x"
        print(f"| {TRAINERS[trainer]} | {cells} |")


if __name__ == "__main__":
    main()
