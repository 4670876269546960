"""A League or a Tournament on the cluster, handled as its user would."""

import json
from dataclasses import dataclass

from tests.e2e.cluster import Cluster, run, until

QUICK_END = {"ratings": {"share": 0, "minMatches": 10}}
"""Fields with which a League plays few matches after its training has ended."""


def manifest(name, /, **spec):
    return {
        "apiVersion": "kubeleague.dev/v1alpha1",
        "kind": "League",
        "metadata": {"name": name},
        "spec": {"game": {"name": "connect-four"}} | spec,
    }


def words_of_check(resource, folder):
    (folder / "league.yaml").write_text(json.dumps(resource))
    done = run("kubeleague", "check", folder / "league.yaml", check=False)
    assert done.returncode == 2
    return done.stderr


def condition(status, kind):
    return next((own for own in status["conditions"] if own["type"] == kind), None)


def ready(status):
    return condition(status, "Ready")


def rating(status, player):
    return next((row.get("rating") for row in status["leaderboard"] if row["name"] == player), None)


@dataclass(frozen=True)
class League:
    cluster: Cluster
    name: str
    kind: str = "league"

    def apply(self, **spec):
        self.cluster.apply(manifest(self.name, **spec) | {"kind": self.kind.title()})

    def edit(self, **spec):
        patch = json.dumps({"spec": spec})
        self.cluster.kubectl("patch", self.kind, self.name, "--type", "merge", "-p", patch)

    def delete(self):
        self.cluster.kubectl("delete", self.kind, self.name, "--ignore-not-found")
        until(lambda: not self.pods(), f"the pods of {self.name} to go")

    def status(self):
        """None until the operator has seen the last edit."""
        body = self.cluster.get(self.kind, self.name)
        status = body.get("status", {})
        return (
            status if status.get("observedGeneration") == body["metadata"]["generation"] else None
        )

    def await_status(self, holds, awaited):
        """Gives up at once if the League ends otherwise."""

        def probe():
            status = self.status()
            if status and holds(status):
                return status
            assert not status or status["phase"] not in ("Succeeded", "Failed"), ready(status)
            return None

        return until(probe, f"{self.name}: {awaited}")

    def await_phase(self, phase):
        return self.await_status(lambda status: status["phase"] == phase, phase)

    def await_reason(self, reason):
        return self.await_status(lambda status: ready(status)["reason"] == reason, reason)

    def children(self, kinds, role=None):
        selector = f"kubeleague.dev/{self.kind}={self.name}"
        selector += f",kubeleague.dev/role={role}" if role else ""
        return self.cluster.get(kinds, "-l", selector)["items"]

    def pods(self, role=None):
        return {pod["metadata"]["name"] for pod in self.children("pods", role)}

    def events(self):
        uid = self.cluster.get(self.kind, self.name)["metadata"]["uid"]
        events = self.cluster.get("events", "--field-selector", f"involvedObject.uid={uid}")
        return [event["reason"] for event in events["items"]]
