"""Kills, evicts and freezes the pods of one League and the operator's, on any cluster."""

import json
from typing import NamedTuple

from tests.e2e.cluster import until
from tests.e2e.installation import OPERATOR

ROLES = "actor", "learner", "coordinator", "operator"
WAYS = "killed", "evicted", "frozen"
# A container's first process takes no SIGKILL or SIGSTOP from within, so ours must not be that.
_REACHABLE = {"spec": {"shareProcessNamespace": True}}
_SECTIONS = "actors", "learners", "coordinator"


class Fault(NamedTuple):
    role: str
    way: str
    index: int = 0


class Saboteur:
    def __init__(self, league, command):
        self._league, self._cluster, self._command = league, league.cluster, command
        self._victims = set()
        self._recorded = {}

    def apply(self, **spec):
        patch = json.dumps({"spec": {"template": _REACHABLE}})
        self._cluster.kubectl("patch", "deployment", "kubeleague-operator", "-p", patch)
        self._cluster.kubectl("rollout", "status", "deployment/kubeleague-operator")
        sections = {role: spec.get(role, {}) | {"podTemplate": _REACHABLE} for role in _SECTIONS}
        self._league.apply(**spec | sections)

    def strike(self, *faults):
        """Returns the names of the victims."""
        pods, names = self._cluster.get("pods")["items"], []
        for role, way, index in faults:
            pod = self.at_work(pods, role)[index]
            self._victims.add(_life_of(pod))
            names.append(name := pod["metadata"]["name"])
            if way == "evicted":
                self._evict(name)
            else:
                self._signal(name, "KILL" if way == "killed" else "STOP")
        return names

    def are_replaced(self, pods):
        return all(self.at_work(pods, role) for role in ROLES)

    def await_training(self):
        until(lambda: self.are_replaced(self._cluster.get("pods")["items"]), "new pods")
        before = self._league.await_reason("Training")
        self._league.await_status(lambda now: now["updates"] > before["updates"], "more updates")

    def check_the_store(self):
        """Each frozen player that an earlier look found is there, with no fewer rating matches."""
        shown = self._command("standings", f"league/{self._league.name}", "--json")
        players = [row for row in json.loads(shown.stdout)["players"] if row["kind"] != "learning"]
        now = {row["name"]: row["matches"] for row in players}
        lost = [name for name, matches in self._recorded.items() if now.get(name, -1) < matches]
        assert not lost, f"the store has lost {lost}"
        self._recorded = now
        return now

    def at_work(self, pods, role):
        own = f"kubeleague.dev/league={self._league.name}", f"kubeleague.dev/role={role}"
        wanted = {OPERATOR} if role == "operator" else set(own)
        return [
            pod
            for pod in pods
            if wanted <= {f"{k}={value}" for k, value in pod["metadata"].get("labels", {}).items()}
            and "deletionTimestamp" not in pod["metadata"]
            and all(own["ready"] for own in pod["status"].get("containerStatuses", [{"ready": 0}]))
            and _life_of(pod) not in self._victims
        ]

    def _evict(self, pod):
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
        path = f"/api/v1/namespaces/{self._cluster.namespace}/pods/{pod}/eviction"
        self._cluster.kubectl("create", "--raw", path, "-f", "-", stdin=json.dumps(eviction))

    def _signal(self, pod, signal):
        listed = self._cluster.kubectl("exec", pod, "--", "ls", "/proc").stdout.split()
        ids = [name for name in listed if name.isdigit() and name != "1"]
        # `ls` is among them and has ended, and the shell may die with the container.
        order = f"kill -{signal} {' '.join(ids)}"
        self._cluster.kubectl("exec", pod, "--", "sh", "-c", order, check=False)


def _life_of(pod):
    return pod["metadata"]["uid"], pod["status"]["containerStatuses"][0]["restartCount"]
