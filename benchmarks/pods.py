"""The same league in pods and locally, in turns, on the cores of the one-node test cluster.

hack/on-cluster python -m benchmarks.pods
"""

import statistics
import time

import yaml

from benchmarks.compare import HERE, measure
from benchmarks.scraping import metrics_at
from tests.e2e.installation import installed
from tests.e2e.leagues import League

ROUNDS, WARM_UP_SECONDS, SECONDS = 3, 8, 20


def speed_in_pods(cluster, name):
    """By the coordinator's metrics, since the status lags. In self-play a sample is a step."""
    league, spec = (
        League(cluster, name),
        yaml.safe_load((HERE / "selfplay.yaml").read_text())["spec"],
    )
    league.apply(**spec)
    league.await_status(lambda status: status.get("steps"), "the first steps")
    with cluster.tunnel("proxy", "--port=0") as proxy:
        (coordinator,) = league.pods("coordinator")
        url = f"http://{proxy}/api/v1/namespaces/{cluster.namespace}/pods/{coordinator}:9090/proxy"
        time.sleep(WARM_UP_SECONDS)
        first, began = metrics_at(url), time.monotonic()
        time.sleep(SECONDS)
        learnt = metrics_at(url)["kubeleague_samples_total"] - first["kubeleague_samples_total"]
        speed = learnt / (time.monotonic() - began)
    league.delete()
    return round(speed)


def main():
    speeds = {"In pods": [], "Locally": []}
    with installed() as cluster:
        for number in range(ROUNDS):
            speeds["In pods"].append(speed_in_pods(cluster, f"speed-{number}"))
            speeds["Locally"].append(measure("self-play", SECONDS)["steps_per_second"])
    for name, runs in speeds.items():
        print(f"{name}: {statistics.median(runs):,} steps/s ({min(runs):,} to {max(runs):,})")


if __name__ == "__main__":
    main()
