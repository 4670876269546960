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
# These need no spare actors, and so little time to warm up.
BUILT_IN = f"{OURS} --warm-up 10 spec.game.name=connect-four"
CARTPOLE = f"{OURS} --manifest cartpole.yaml"
GPU_WORK = "--device gpu --bitboards --batch 131072 --minibatch 8192"
# Each run's module, with its arguments.
RUNS = {
    "built-in game, best precision": f"{BUILT_IN} spec.players.main.ppo.precision=auto",
    "built-in game, float32": BUILT_IN,
    "JAX, float32": "jax_selfplay",
    "JAX, bfloat16": "jax_selfplay --precision bfloat16",
    "self-play": OURS,
    "RLlib": "rllib_selfplay",
    "Sample Factory, one worker": "sample_factory_selfplay --workers 1",
    "Sample Factory, two workers": "sample_factory_selfplay --workers 2",
    "a default league": f"{OURS} --manifest league.yaml --pool 20 --warm-up 35",
    "EnvPool": f"{CARTPOLE} spec.game.name=envpool:CartPole-v1",
    "Gymnasium": CARTPOLE,
    "time to 0.8": "time_to_strength --seed {round} --steps 3500000",
    "time to 0.8 at 88c8502": "time_to_strength --seed {round} --commit 88c8502",
    "a pool of 8": f"{OURS} --manifest pool.yaml --pool 8",
    "RLlib with its pool of 8": "rllib_selfplay --pool 8",
    "a pool of 1,000": f"{OURS} --manifest pool.yaml --pool 1000",
    "PettingZoo": f"{OURS} --manifest pettingzoo.yaml",
    "two processes at random": "pettingzoo_random",
    "search, best precision": "search_speed",
    "search, float32": "search_speed --precision float32",
    "mctx, 256 matches": "mctx_selfplay",
    "mctx, 1,024 matches": "mctx_selfplay --games 1024",
    "mctx, bfloat16": "mctx_selfplay --precision bfloat16",
    "DQN": "kubeleague_updates dqn",
    "Stable-Baselines3's DQN": "sb3_updates dqn",
    "SAC": "kubeleague_updates sac",
    "Stable-Baselines3's SAC": "sb3_updates sac",
    "PFSP on a GPU": f"{OURS} --manifest gpu.yaml",
    "self-play on a GPU": f"{OURS} --manifest gpu.yaml spec.players.main.opponents.strategy=self",
    "Sample Factory on a GPU": f"sample_factory_selfplay {GPU_WORK} --workers 12 --games 24576",
}
MCTX = ["mctx, 256 matches", "mctx, 1,024 matches"]
# Our run, its yardsticks, of which the fastest counts, and the ratio that is the goal.
COMPARISONS = {
    "cpu": [
        ("built-in game, best precision", ["JAX, float32", "JAX, bfloat16"], 1.1),
        ("built-in game, float32", ["JAX, float32"], 0.85),
        ("a default league", ["built-in game, best precision"], 0.85),
        ("self-play", ["Sample Factory, one worker", "Sample Factory, two workers"], 2),
        ("self-play", ["RLlib"], 35),
        ("EnvPool", ["Gymnasium"], 3),
        ("time to 0.8", ["time to 0.8 at 88c8502"], "at most 0.5"),
    ],
    "pools": [
        ("a pool of 8", ["RLlib with its pool of 8"], 30),
        ("a pool of 1,000", ["a pool of 8"], 0.9),
        ("PettingZoo", ["two processes at random"], 0.7),
    ],
    "search": [
        ("search, best precision", [*MCTX, "mctx, bfloat16"], 1),
        ("search, float32", MCTX, 1),
    ],
    "replay": [(name, [f"Stable-Baselines3's {name}"], 2) for name in ("DQN", "SAC")],
    "gpu": [
        ("PFSP on a GPU", ["Sample Factory on a GPU"], 1.5),
        ("self-play on a GPU", ["Sample Factory on a GPU"], 1.5),
    ],
}
UNITS = {
    "steps_per_second": "steps/s",
    "simulations_per_second": "simulations/s",
    "updates_per_second": "gradient steps/s",
    "seconds_to_goal": "s",
}


def python_for(module):
    """The peers pin libraries that exclude each other, so each gets an environment."""
    peer = module.rpartition("_")[0]
    folder, requirements = ENVIRONMENTS / peer, HERE / f"{peer}.txt"
    if not requirements.exists():
        return sys.executable
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        venv.create(folder, with_pip=True, symlinks=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        installed.write_text(requirements.read_text())
    return python


def measure(name, seconds, round_number=0):
    module, *arguments = RUNS[name].format(round=round_number).split()
    arguments += [] if module == "time_to_strength" else [f"--seconds={seconds}"]
    command = [python_for(module), "-m", f"benchmarks.{module}", *arguments]
    run = subprocess.run(command, cwd=HERE.parent, capture_output=True, text=True, check=False)
    if run.returncode:
        sys.exit(f"{name} failed:\n{run.stderr[-4000:]}")
    *_, line = (line for line in run.stdout.splitlines() if any(key in line for key in UNITS))
    print(f"{name}: {line}", file=sys.stderr)
    return json.loads(line)


def median_and_text(runs):
    (figure,) = UNITS.keys() & runs[0].keys()
    values = [run[figure] for run in runs]
    median = statistics.median(values)
    return median, f"{median:,.0f} {UNITS[figure]} ({min(values):,.0f} to {max(values):,.0f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", nargs="?", choices=COMPARISONS, default="cpu")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=20, help="of each measurement")
    parser.add_argument("--only", default="", help="the rows whose work begins like this")
    options = parser.parse_args()
    comparisons = [row for row in COMPARISONS[options.table] if row[0].startswith(options.only)]
    results = {name: [] for ours, others, _ in comparisons for name in (ours, *others)}
    for round_number in range(options.rounds):
        for name, runs in results.items():
            runs.append(measure(name, options.seconds, round_number))

    summaries = {name: median_and_text(runs) for name, runs in results.items()}
    print("| Work | Result | Against | Result | Ratio | Goal |\n|---|--:|---|--:|--:|--:|")
    for ours, others, goal in comparisons:
        other = max(others, key=summaries.get)
        (median, text), (others_median, others_text) = summaries[ours], summaries[other]
        ratio = median / others_median
        print(f"| {ours} | {text} | {other} | {others_text} | {ratio:.2f} | {goal} |")
    for name in (name for name in results if name.startswith("a pool")):
        memory = statistics.median(run["actor_mib"] for run in results[name])
        print(f"With {name}, an actor holds {memory} MiB.")


if __name__ == "__main__":
    main()
