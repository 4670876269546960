"""Breaks a running league's pods again and again, and reports what that cost. See `make chaos`."""

import argparse
import itertools
import json
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import urllib3

from benchmarks.scraping import metrics_at
from tests.e2e.cluster import PATIENCE_SECONDS
from tests.e2e.faults import ROLES, WAYS, Fault, Saboteur
from tests.e2e.installation import command_for, installed
from tests.e2e.leagues import League

SECONDS_BETWEEN_FAULTS = 30
# Recovery ends where a stretch of this length begins that has this share of the former pace.
STRETCH_SECONDS, SHARE_OF_THE_PACE = 4, 0.8
MIN_SCORE = 0.45


class Reading(NamedTuple):
    time: float
    steps: float
    updates: float


class Gauge:
    """Reads the coordinator's metrics through the API server, since the status lags by seconds."""

    def __init__(self, proxy, league, saboteur):
        self._pods = f"http://{proxy}/api/v1/namespaces/{league.cluster.namespace}/pods"
        self._saboteur = saboteur

    def readings(self):
        """Twice a second, while every role has a sound pod."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            pods = urllib3.request("GET", self._pods).json()["items"]
            if self._saboteur.are_replaced(pods) and (reading := self._read(pods)):
                yield reading
            time.sleep(0.5)
        sys.exit("the league has not recovered")

    def _read(self, pods):
        (coordinator,) = self._saboteur.at_work(pods, "coordinator")
        values = metrics_at(f"{self._pods}/{coordinator['metadata']['name']}:9090/proxy")
        counts = [values.get(f"kubeleague_{name}_total") for name in ("steps", "updates")]
        return None if None in counts else Reading(time.monotonic(), *counts)


def pace(first, last, of="steps"):
    return (getattr(last, of) - getattr(first, of)) / (last.time - first.time)


def time_recovery(gauge, saboteur, faults):
    """The seconds until the former pace is back, and the seconds of learning that were lost."""
    first, *_, last = itertools.islice(gauge.readings(), 2 * STRETCH_SECONDS + 1)
    saboteur.strike(*faults)
    struck_at, seen = time.monotonic(), []
    for reading in gauge.readings():
        seen.append(reading)
        starts = [a for a, b in itertools.pairwise(seen) if b.steps > a.steps]
        starts = [start for start in starts if reading.time - start.time >= STRETCH_SECONDS]
        if starts and pace(starts[-1], reading) >= SHARE_OF_THE_PACE * pace(first, last):
            lost = max(0, last.updates - min(own.updates for own in seen))
            return starts[-1].time - struck_at, lost / pace(first, last, "updates")
    raise AssertionError("the readings end only by exiting")


def plan(count, seed):
    """Every kind of fault in turn, shuffled. Every tenth comes with one of another role."""
    dice, kinds = random.Random(seed), [*itertools.starmap(Fault, itertools.product(ROLES, WAYS))]
    rounds = itertools.chain.from_iterable(dice.sample(kinds, len(kinds)) for _ in range(count))
    for number, fault in enumerate(itertools.islice(rounds, count), 1):
        others = [other for other in kinds if other.role != fault.role]
        yield (fault,) if number % 10 else (fault, dice.choice(others))


def disturb(league, saboteur, faults):
    costs = defaultdict(list)
    with league.cluster.tunnel("proxy", "--port=0") as proxy:
        gauge = Gauge(proxy, league, saboteur)
        for number, together in enumerate(faults, 1):
            due = time.monotonic() + SECONDS_BETWEEN_FAULTS
            cost = time_recovery(gauge, saboteur, together)
            name = " and ".join(f"{role} {way}" for role, way, _ in together)
            costs[name if len(together) == 1 else "two together"].append(cost)
            print(f"{number}: {name}, back in {cost[0]:.1f} s, {cost[1]:.1f} s lost", flush=True)
            saboteur.check_the_store()
            time.sleep(max(0, due - time.monotonic()))
    print("\n| Fault | Times | Median recovery, s | Longest | Most training lost, s |")
    print("|---|--:|--:|--:|--:|")
    for name, own in sorted(costs.items()):
        back, lost = zip(*own, strict=True)
        figures = (f"{figure:.1f}" for figure in (statistics.median(back), max(back), max(lost)))
        print(f"| {name} | {len(own)} | {' | '.join(figures)} |", flush=True)


def score_against_a_twin(cluster, command, steps, folder):
    twin = League(cluster, "calm")
    twin.apply(stop={"steps": steps})
    cluster.kubectl("wait", "league/calm", "--for=condition=Complete", "--timeout=24h")
    entrants = [{"name": n, "store": f"league/{n}", "players": ["main"]} for n in ("chaos", "calm")]
    spec = {"entrants": entrants, "stop": {"matches": 1000}}
    duel = {"apiVersion": "kubeleague.dev/v1alpha1", "kind": "Tournament", "spec": spec}
    (file := folder / "duel.yaml").write_text(json.dumps(duel | {"metadata": {"name": "duel"}}))
    command("run", file, "--store", folder / "duel", "--serial")
    payoffs = json.loads(command("standings", folder / "duel", "--json").stdout)["payoffs"]
    return payoffs["chaos/main"]["calm/main"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with installed() as cluster, tempfile.TemporaryDirectory() as folder:
        league, command = League(cluster, "chaos"), command_for(cluster, Path(folder))
        saboteur = Saboteur(league, command)
        saboteur.apply()
        saboteur.await_training()
        disturb(league, saboteur, plan(arguments.faults, arguments.seed))
        league.edit(stop={"steps": 1})
        steps = league.await_phase("Succeeded")["steps"]
        players = saboteur.check_the_store()
        command("verify", "league/chaos")
        print(
            f"\nIt has finished at {steps:,} steps, with {len(players)} frozen players.", flush=True
        )
        row = score_against_a_twin(cluster, command, steps, Path(folder))
    print(f"It scores {row['score']:.3f} in {row['matches']:,} matches against an undisturbed one.")
    sys.exit(row["score"] < MIN_SCORE)


if __name__ == "__main__":
    main()
