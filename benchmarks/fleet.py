"""Applies many Leagues at once, whose pods fit no node, and watches the operator.

hack/on-cluster python -m benchmarks.fleet
"""

import argparse
import json
import re
import time

from prometheus_client.parser import text_string_to_metric_families

from tests.e2e.cluster import until
from tests.e2e.installation import OPERATOR, installed
from tests.e2e.leagues import manifest

NOWHERE = {"podTemplate": {"spec": {"nodeSelector": {"pool": "none"}}}}
CHILDREN = {
    "secrets": 1,
    "services": 1,
    "persistentvolumeclaims": 1,
    "networkpolicies": 1,
    "pods": 3,
}


def count(cluster, *arguments):
    return len(cluster.kubectl("get", *arguments, "--no-headers").stdout.splitlines())


def pod_count(cluster):
    """Without listing them, which would slow the server that is being timed."""
    page = cluster.kubectl("get", "--raw", f"/api/v1/namespaces/{cluster.namespace}/pods?limit=1")
    return 1 + json.loads(page.stdout)["metadata"].get("remainingItemCount", 0)


def statuses(cluster):
    return [league.get("status", {}) for league in cluster.get("leagues")["items"]]


def total(cluster, path, name, holds=lambda labels: True):
    families = text_string_to_metric_families(cluster.kubectl("get", "--raw", path).stdout)
    return sum(s.value for f in families for s in f.samples if s.name == name and holds(s.labels))


def writes(cluster):
    """Also those that change nothing. Any write of a pod comes with one of its League's status."""

    def is_write(labels):
        is_ours = labels["resource"] in {"leagues", *CHILDREN} - {"pods"}
        return is_ours and labels["verb"] in ("POST", "PUT", "PATCH", "DELETE")

    events = count(cluster, "events", "--field-selector=source=kubeleague-operator")
    return events + total(cluster, "/metrics", "apiserver_request_total", is_write)


def operators_figure(cluster, name):
    (pod,) = cluster.get("pods", "-l", OPERATOR)["items"]
    path = (
        f"/api/v1/namespaces/{cluster.namespace}/pods/{pod['metadata']['name']}:9090/proxy/metrics"
    )
    return total(cluster, path, f"kubeleague_operator_{name}")


def await_rest(cluster, leagues):
    until(lambda: operators_figure(cluster, "leagues") == leagues, "a pass over each League")
    until(lambda: not operators_figure(cluster, "queue_depth"), "an empty queue")
    time.sleep(5)


def peak_mib(cluster):
    status = cluster.kubectl(
        "exec", "deployment/kubeleague-operator", "--", "cat", "/proc/1/status"
    )
    return int(re.search(r"VmHWM:\s*(\d+)", status.stdout)[1]) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--leagues", type=int, default=1000)
    leagues = parser.parse_args().leagues
    sections = dict.fromkeys(("coordinator", "learners", "actors"), NOWHERE)
    manifests = "\n".join(json.dumps(manifest(f"l{n}", **sections)) for n in range(leagues))
    with installed() as cluster:
        began = time.monotonic()
        cluster.kubectl("create", "-f", "-", stdin=manifests)
        until(lambda: pod_count(cluster) > 3 * leagues, "all pods")
        until(lambda: all(s.get("epoch", {}).get("attempt") for s in statuses(cluster)), "statuses")
        print(
            f"{leagues:,} Leagues had children and a status after {time.monotonic() - began:.0f} s."
        )
        for kind, each in CHILDREN.items():
            assert count(cluster, kind, "-l", "kubeleague.dev/league") == each * leagues, kind

        def reasons():
            return {status["conditions"][0]["reason"] for status in statuses(cluster)}

        until(lambda: reasons() == {"Unschedulable"}, "the scheduler's verdicts")
        await_rest(cluster, leagues)
        print(f"The operator's memory peaked at {peak_mib(cluster):.0f} MiB.")
        before = writes(cluster)
        cluster.kubectl("delete", "pod", "-l", OPERATOR)
        cluster.kubectl("rollout", "status", "deployment/kubeleague-operator")
        await_rest(cluster, leagues)
        print(
            f"A new operator looked at them all, made {writes(cluster) - before:.0f} writes, ",
            end="",
        )
        print(f"and peaked at {peak_mib(cluster):.0f} MiB.", flush=True)


if __name__ == "__main__":
    main()
