"""Random sequences of edits, pod losses, deletions and suspensions, against a simulated store."""

import copy
import json
import random

import pytest

from kubeleague.spec.pods import SETTINGS_VARIABLE
from kubeleague.spec.progress import Refusal
from kubeleague_operator.children.live_pod import LivePod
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
    "store": [{"retain": True}, {"retain": False}],
    "ttlSecondsAfterFinished": [0, 10**9],
}
# The first is invalid, the store refuses the second, and the pods of the third cannot run.
BAD = {"evaluation": {"opponents": ["mcst:9"]}, "game": {"name": "duel"}, "image": "broken:1"}
FIRST = {field: values[0] for field, values in GOOD.items()}


def is_good(spec):
    return all(spec[field] != value for field, value in BAD.items())


class Cluster(World):
    """Plays the kubelet, the garbage collector and the coordinators too."""

    def __init__(self, dice):
        super().__init__(**FIRST)
        self.dice, self.coordinators, self.store_maker = dice, {}, None
        self.calm()
        self.good_specs = [dict(FIRST)]
        """Those that the present League has been given."""

    def answer(self, league, pod):
        accepted, edit = settings_of(league.accepted), live_edit(league)
        if pod.name not in self.coordinators:
            if not is_good(league.status.epoch.spec):
                self.exit(pod.name, 2, "the store or the image is wrong")
            else:
                self.coordinators[pod.name] = progress(), accepted
            return NoProgress.STARTING
        told = json.loads(self.variable(pod, SETTINGS_VARIABLE)).get("expectedStore")
        assert told in (None, self.store_maker), "it would train from 0 in another store"
        report, running = self.coordinators[pod.name]
        report.settings, report.store_id = running.digest, self.store_maker
        report.stage = "finished" if running.spec["stop"] else "training"
        later = report.model_copy(update={"refusal": None})
        if wanted := next_settings(report, accepted, edit and settings_of(edit)):
            if wanted.spec["game"] == BAD["game"]:
                later.refusal = Refusal(settings=wanted.digest, message="another game")
            else:
                running = wanted
        self.coordinators[pod.name] = later, running
        return report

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
        for name in self.let_deleted_pods_go().wait(1).live_pods:
            if not self.pods[name]["status"]:
                self.set_state(name, running={"startedAt": timestamp(self.now)})
                self.pods[name]["status"]["containerStatuses"][0]["ready"] = True

    def calm(self):
        for _ in range(14):
            self.tick()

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
        self.coordinators = {}
        metadata |= {"uid": metadata["uid"] + "+", "generation": 1}
        self.league.pop("status", None)
        self.league["spec"] = FIRST | {"store": self.dice.choice(GOOD["store"])}
        self.good_specs = [dict(self.league["spec"])]
        self.calm()

    def disturb(self):
        dice = self.dice
        deed = dice.choices(["good", "bad", "pod", "suspend", "delete"], [8, 3, 3, 1, 1])[0]
        if deed == "good":
            self.edit(**{field: dice.choice(GOOD[field]) for field in dice.sample([*GOOD], 3)})
        elif deed == "bad":
            self.edit(**dict([dice.choice([*BAD.items()])]))
        elif deed == "suspend":
            self.edit(suspend=not self.league["spec"].get("suspend"))
        elif deed == "delete":
            self.tick()  # The operator must have seen the last edit.
            self.delete_and_apply()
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
        assert status.phase == ("Succeeded" if spec["stop"] else "Running")
        pods = [LivePod(world.pods[name]) for name in world.live_pods]
        assert len(pods) == (0 if spec["stop"] else 2 + spec["actors"]["replicas"])
        assert {pod.body["spec"]["containers"][0]["image"] for pod in pods} <= {spec["image"]}
        for pod in (pod for pod in pods if pod.role == "coordinator"):
            running = world.coordinators[pod.name][1].spec
            assert (running["game"], running["evaluation"]) == (spec["game"], spec["evaluation"])
