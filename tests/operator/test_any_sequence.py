"""Random sequences of edits, pod losses, crashes, deletions and suspensions."""

import copy
import json
import random

import pytest

from kubeleague.spec.wire.pods import SETTINGS_VARIABLE
from kubeleague.spec.wire.progress import Refusal
from kubeleague_operator.children.observed_pod import ObservedPod
from kubeleague_operator.coordinator import NoProgress, next_settings
from kubeleague_operator.events import timestamp
from kubeleague_operator.reconciling.edits import live_edit, settings_of
from kubeleague_operator.reconciling.expiry import seconds_to_live
from tests.operator.test_ownership import CLAIM, owners_of
from tests.operator.world import World, progress

GOOD = {
    "game": [{"name": "connect-four"}],
    "evaluation": [{}, {"matches": 7}],
    "image": ["trainer:1", "trainer:2"],
    "stop": [{}, {}, {"steps": 1}],
    "actors": [{"replicas": 1}, {"replicas": 3}],
    "learners": [{}, {"resources": {"limits": {"memory": "2Gi"}}}],
    "seed": [0, 1],
    "backoffLimit": [1],
    "store": [{"retain": True}, {"retain": False}],
    "ttlSecondsAfterFinished": [0, 10**9],
}
TOO_SMALL, TOO_LARGE = ({"resources": {"limits": {"memory": size}}} for size in ("1Mi", "9Ti"))
BAD = [
    ("evaluation", {"opponents": ["mcst:9"]}),  # It is invalid.
    ("game", OTHER_GAME := {"name": "duel"}),  # The store refuses it.
    ("image", "broken:1"),  # Its coordinator exits.
    ("seed", FATAL_SEED := 13),  # The coordinator takes it live, and then the actors crash.
    ("learners", TOO_SMALL),  # They run out of memory.
    ("learners", TOO_LARGE),  # They fit no node.
]
FIRST = {field: values[0] for field, values in GOOD.items()}


def is_good(spec):
    """A League that has finished needs no workers, so it can accept an edit that breaks them."""
    checked = BAD[:3] if spec["stop"] else BAD
    return all(spec[field] != value for field, value in checked)


def memory_of(pod):
    return pod.body["spec"]["containers"][0]["resources"]["limits"].get("memory")


class Cluster(World):
    """Plays the kubelet, the garbage collector and the coordinators too."""

    def __init__(self, dice):
        super().__init__(**FIRST)
        self.dice, self.coordinators, self.store_maker = dice, {}, None
        self.crashing = []
        self.calm()
        self.good_specs = [dict(FIRST)]
        """Those that the present League has been given."""

    def answer(self, league, pod):
        accepted, edit = settings_of(league.accepted), live_edit(league)
        if pod.name not in self.coordinators:
            if any(league.status.epoch.spec[field] == value for field, value in BAD[:3]):
                self.exit(pod.name, 2, "the store or the image is wrong")
            else:
                self.coordinators[pod.name] = progress(), accepted
            return NoProgress.STARTING
        told = json.loads(self.variable(pod, SETTINGS_VARIABLE)).get("expectedStore")
        assert told in (None, self.store_maker), "it would train from 0 in another store"
        report, running = self.coordinators[pod.name]
        report.settings, report.store_id = running.digest, self.store_maker
        report.stage = "finished" if running.spec["stop"] else "training"
        self.run_workers(league, running)
        workers = [
            ObservedPod(self.pods[name]) for name in self.live_pods if name not in self.crashing
        ]
        if {"learner", "actor"} <= {own.role for own in workers if own.is_ready}:
            report.learners[0].updates += 1
        later = report.model_copy(update={"refusal": None})
        if wanted := next_settings(report, accepted, edit and settings_of(edit)):
            if wanted.spec["game"] == OTHER_GAME:
                later.refusal = Refusal(settings=wanted.digest, message="another game")
            else:
                running = wanted
        self.coordinators[pod.name] = later, running
        return report

    def run_workers(self, league, running):
        """Workers that have started crash here, so the operator has seen them ready once."""
        for pod in league.pods_of_epoch([ObservedPod(body) for body in self.pods.values()]):
            is_fatal = pod.role == "actor" and running.spec["seed"] == FATAL_SEED
            if pod.is_ready and (is_fatal or memory_of(pod) == "1Mi"):
                self.crashing.append(pod.name)

    def variable(self, pod, name):
        return next(
            e["value"] for e in pod.body["spec"]["containers"][0]["env"] if e["name"] == name
        )

    def tick(self):
        """One pass of the operator, and then the rest of the cluster."""
        self.step()
        if CLAIM in self.others:
            self.store_maker = self.store_maker or self.league["metadata"]["uid"]
        if not seconds_to_live(self.league, self.status, self.now):
            assert is_good(self.league["spec"]) or not self.has_trained
            self.delete_and_apply()
            return
        while self.crashing:
            self.exit(self.crashing.pop(), 137)
        for name in self.let_deleted_pods_go().wait(1).live_pods:
            if self.pods[name]["status"]:
                continue
            if memory_of(ObservedPod(self.pods[name])) == "9Ti":
                no_node = {"type": "PodScheduled", "status": "False", "message": "no memory"}
                self.pods[name]["status"] = {"conditions": [no_node]}
            else:
                self.set_state(name, running={"startedAt": timestamp(self.now)})
                self.pods[name]["status"]["containerStatuses"][0]["ready"] = True

    def calm(self):
        """Ticks until nothing but the count of updates has changed for a while."""
        quiet = 0
        for _ in range(100):
            before = self.status
            self.wait(16 * 60 if before.conditions and self.ready.reason == "Unschedulable" else 0)
            self.tick()
            is_same = (self.status.epoch, self.status.conditions) == (
                before.epoch,
                before.conditions,
            )
            if (quiet := quiet + 1 if is_same else 0) == 3:
                return
        raise AssertionError("the League never comes to rest")

    @property
    def has_trained(self):
        return self.status.applied_generation is not None

    def delete_and_apply(self):
        metadata, spec = self.league["metadata"], self.league["spec"]
        claim = self.others.get(CLAIM)
        if claim and metadata["uid"] in owners_of(claim):
            assert (self.store_maker, spec["store"]) == (metadata["uid"], {"retain": False})
            claim = self.store_maker = None
        self.others, self.pods = {CLAIM: claim} if claim else {}, {}
        self.coordinators, self.crashing = {}, []
        metadata |= {"uid": metadata["uid"] + "+", "generation": 1}
        self.league.pop("status", None)
        self.league["spec"] = FIRST | {"store": self.dice.choice(GOOD["store"])}
        self.good_specs = [dict(self.league["spec"])]
        self.calm()

    def disturb(self):
        dice = self.dice
        weights = {"good": 8, "bad": 4, "pod": 3, "crash": 1, "suspend": 1, "delete": 1}
        deed = dice.choices([*weights], weights.values())[0]
        if deed == "good":
            self.edit(**{field: dice.choice(GOOD[field]) for field in dice.sample([*GOOD], 3)})
        elif deed == "bad":
            self.edit(**dict([dice.choice(BAD)]))
        elif deed == "suspend":
            self.edit(suspend=not self.league["spec"].get("suspend"))
        elif deed == "delete":
            self.tick()  # The operator must have seen the last edit.
            self.delete_and_apply()
        elif deed == "crash":
            # One crash is within the limit, unless an edit has caused others.
            if self.live_pods and self.ready.reason == "Training" and not self.status.failures:
                self.exit(dice.choice(self.live_pods), 1, "a bug")
        elif self.live_pods:
            self.delete(dice.choice(self.live_pods))
        if is_good(spec := copy.deepcopy(self.league["spec"])):
            spec.pop("suspend", None)
            self.good_specs.append(spec)


@pytest.mark.parametrize("seed", range(30))
def test_a_league_ends_up_under_its_last_accepted_spec_and_deletes_only_its_own_store(seed):
    dice = random.Random(seed)
    world = Cluster(dice)
    for _ in range(8):
        last_accepted = world.status.epoch.spec
        for _ in range(dice.randint(1, 4)):
            world.disturb()
            for _ in range(dice.choice([0, 1, 2, 3])):
                world.tick()
                assert world.status.phase != "Failed"
        if world.league["spec"].get("suspend"):
            world.edit(suspend=False)
        world.calm()

        status, spec = world.status, world.status.epoch.spec
        is_refused = not is_good(world.league["spec"])
        assert ("EditRefused" in world.conditions) == is_refused
        if is_refused:
            since = [i for i, own in enumerate(world.good_specs) if own == last_accepted] or [0]
            assert spec in world.good_specs[since[0] :]
        else:
            assert spec == world.good_specs[-1]
        assert status.epoch.fallback is None
        assert status.phase == ("Succeeded" if spec["stop"] else "Running")
        pods = [ObservedPod(world.pods[name]) for name in world.live_pods]
        assert len(pods) == (0 if spec["stop"] else 2 + spec["actors"]["replicas"])
        assert {pod.body["spec"]["containers"][0]["image"] for pod in pods} <= {spec["image"]}
        for pod in (pod for pod in pods if pod.role == "coordinator"):
            running = world.coordinators[pod.name][1].spec
            assert all(running[field] == spec[field] for field in ("game", "evaluation", "seed"))
        for pod in (pod for pod in pods if pod.role == "learner"):
            assert memory_of(pod) == ("2Gi" if spec["learners"] else None)
