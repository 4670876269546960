"""A League and its children in memory, with the test in the part of the kubelet and the clock."""

import copy
from datetime import UTC, datetime, timedelta

from kubeleague.spec.wire.pods import CONTAINER
from kubeleague.spec.wire.progress import LearnerProgress, Progress, Standing
from kubeleague_operator.children.observed_pod import ObservedPod
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.coordinator import NoProgress
from kubeleague_operator.events import timestamp
from kubeleague_operator.reconciling.conditions import transition_events
from kubeleague_operator.reconciling.context import ObservedState, Run
from kubeleague_operator.reconciling.edits import live_edit, settings_of
from kubeleague_operator.reconciling.reconcile import (
    after_failed_request,
    coordinator_to_poll,
    reconcile,
)


def progress(steps=1000, updates=1, **fields):
    learner = LearnerProgress(
        player="main", updates=updates, samples=steps, dropped_samples=0, metrics={}
    )
    usual = {
        "league": "c4",
        "stage": "training",
        "steps": steps,
        "matches": steps // 20,
        "seconds": 1,
        "steps_per_second": 999.6,
        "pool_size": 2,
        "leaderboard": [Standing(name="random", kind="scripted", rating=1500)],
        "evaluations": [],
        "win_rates": {},
        "learners": [learner],
        "actor_steps": {},
        "saved_at": 0,
        "store_id": "store-1",
    }
    return Progress(**usual | fields)


class World:
    def __init__(self, **spec):
        self.league = {
            "kind": "League",
            "metadata": {"name": "c4", "namespace": "games", "uid": "uid-1", "generation": 1},
            "spec": {"game": {"name": "connect-four"}} | spec,
        }
        self.pods = {}
        self.others = {}
        self.consumer_pods = []
        self.code = None
        self.report = NoProgress.STARTING
        self.takes_edits = True
        self.defaults = PodDefaults("trainer:1")
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.events = []
        self.created = []

    @property
    def status(self):
        return Run.of(self.league).status

    @property
    def settings(self):
        return settings_of(Run.of(self.league).spec).digest

    @property
    def ready(self):
        return self.status.conditions[0]

    @property
    def conditions(self):
        """The reasons of those that are true, by type."""
        return {own.type: own.reason for own in self.status.conditions if own.status == "True"}

    @property
    def live_pods(self):
        return sorted(name for name, pod in self.pods.items() if not ObservedPod(pod).is_deleted)

    def answer(self, league, pod):
        if isinstance(self.report, Progress) and self.takes_edits:
            spec = live_edit(league) or league.accepted
            self.report.settings = settings_of(spec).digest
            self.report.learner_pods = spec.learner_pods
        return self.report

    def plan(self):
        league, pods = Run.of(self.league), [ObservedPod(pod) for pod in self.pods.values()]
        pod = coordinator_to_poll(league, pods)
        report = self.answer(league, pod) if pod else NoProgress.STARTING
        seen = ObservedState(
            pods,
            service=self.others.get("Service"),
            secret=self.others.get("Secret"),
            claim=self.others.get("PersistentVolumeClaim"),
            user_claim=self.others.get("the user's claim"),
            code=self.code,
            token="token",
            lacks_network_policy="NetworkPolicy" not in self.others,
            report=report,
            consumer_pods=self.consumer_pods,
        )
        return reconcile(league, seen, self.defaults, self.now)

    def step(self, refuse_pods=None):
        """One pass. `refuse_pods` is the server's message where it is to refuse new pods."""
        league, plan = Run.of(self.league), self.plan()
        for name in plan.deletes:
            self.delete(name, grace=1 if name in plan.force_deletes else 30)
        for change in plan.patches:
            *parents, field = change.pointer.split("/")[1:]
            parent = change.child
            for key in parents:
                parent = parent[key]
            parent[field] = change.value
        for child in copy.deepcopy(plan.creates):
            if child["kind"] != "Pod":
                self.others[child["kind"]] = child
            elif refuse_pods:
                plan = after_failed_request(league, plan, refuse_pods, self.now)
                break
            else:
                child["metadata"]["creationTimestamp"] = timestamp(self.now)
                self.pods.setdefault(child["metadata"]["name"], child | {"status": {}})
                self.created.append(child["metadata"]["name"])
        self.league["status"] = plan.status.model_dump(mode="json", exclude_none=True)
        self.events += [*plan.events, *transition_events(league.status, plan.status)]
        return plan

    def settle(self):
        """Passes until one changes nothing."""
        for _ in range(10):
            before = self.status
            plan = self.step()
            if not (plan.creates or plan.deletes or plan.patches) and plan.status == before:
                return self
        raise AssertionError("the League never comes to rest")

    def train(self, report=None):
        """Lets deleted pods go, starts all others, and has the coordinator report progress."""
        self.settle().let_deleted_pods_go()
        for name in self.settle().live_pods:
            self.set_state(name, running={"startedAt": timestamp(self.now)})
            self.pods[name]["status"]["containerStatuses"][0]["ready"] = True
        self.report = report or progress()
        return self.settle()

    def edit(self, **fields):
        self.league["spec"] |= fields
        self.league["metadata"]["generation"] += 1
        return self

    def wait(self, seconds):
        self.now += timedelta(seconds=seconds)
        return self

    def set_state(self, name, **state):
        self.pods[name]["status"] = {"containerStatuses": [{"name": CONTAINER, "state": state}]}
        return self

    def exit(self, name, code, message="", **more):
        ended = {"exitCode": code, "message": message, "finishedAt": timestamp(self.now)}
        return self.set_state(name, terminated=ended | more)

    def delete(self, name, grace=30):
        grace_ends = self.now + timedelta(seconds=grace)
        self.pods[name]["metadata"]["deletionTimestamp"] = timestamp(grace_ends)
        return self

    def let_deleted_pods_go(self):
        self.pods = {name: self.pods[name] for name in self.live_pods}
        return self

    def pod_of(self, role):
        return next(name for name in self.live_pods if f"-{role}-" in name)
