"""Kills, evicts and freezes the two shards of a running league, and reports what that cost.

Run it with `hack/on-cluster python -m benchmarks.shard_faults`.
"""

import argparse
import itertools
import random
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from benchmarks.scraping import samples_at
from tests.e2e.cluster import PATIENCE_SECONDS
from tests.e2e.faults import WAYS, Fault, Saboteur
from tests.e2e.installation import command_for, installed
from tests.e2e.leagues import League


def read(url):
    """The player's updates, and the names of its ready shards."""
    samples = defaultdict(list)
    for sample in samples_at(url):
        samples[sample.name.removeprefix("kubeleague_")].append(sample)
    assert not any(own.value for own in samples["shard_mismatches_total"]), "the weights differ"
    (updates,) = samples["updates_total"]
    return updates.value, {own.labels["learner"] for own in samples["shard_ready"] if own.value}


def time_recovery(url, saboteur, fault):
    """The seconds until an update without the victim, and until one with its replacement."""
    updates, _ = read(url)
    (victim,) = saboteur.strike(fault)
    struck_at, resumed_at, was_gone = time.monotonic(), None, False
    while (seconds := time.monotonic() - struck_at) < PATIENCE_SECONDS:
        before, (updates, shards) = updates, read(url)
        assert updates >= before, "an update was lost"
        if was_gone and updates > before:
            resumed_at = resumed_at or seconds
            if len(shards) == 2:
                return resumed_at, seconds
        was_gone = victim not in shards
        time.sleep(0.25)
    raise AssertionError("the league has not recovered")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=20)
    count, dice, costs = parser.parse_args().faults, random.Random(0), defaultdict(list)
    with (
        installed() as cluster,
        tempfile.TemporaryDirectory() as folder,
        cluster.tunnel("proxy", "--port=0") as proxy,
    ):
        league, command = League(cluster, "shards"), command_for(cluster, Path(folder))
        saboteur = Saboteur(league, command)
        saboteur.apply(learners={"shards": 2})
        saboteur.await_training()
        (coordinator,) = league.pods("coordinator")
        pod = f"http://{proxy}/api/v1/namespaces/{cluster.namespace}/pods/{coordinator}:9090/proxy"
        for way in itertools.islice(itertools.cycle(WAYS), count):
            saboteur.await_training()
            fault = Fault("learner", way, dice.randrange(2))
            costs[way].append(cost := time_recovery(pod, saboteur, fault))
            print(f"Shard {fault.index} {way}: {cost[0]:.1f} s, {cost[1]:.1f} s", flush=True)
            saboteur.check_the_store()
        league.edit(stop={"steps": 1})
        status = league.await_phase("Succeeded")
        players = saboteur.check_the_store()
        command("verify", "league/shards")
    print(f"Epoch {status['epoch']['number']} has finished with {len(players)} frozen players.")
    print("| Fault | Times | Training again, s | Longest | Two shards again, s | Longest |")
    print("|---|--:|--:|--:|--:|--:|")
    for way, own in costs.items():
        columns = zip(*own, strict=True)
        figures = (f"{f(column):.1f}" for column in columns for f in (statistics.median, max))
        print(f"| {way} | {len(own)} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
