import copy
from datetime import UTC, datetime
from functools import reduce
from operator import getitem

import pytest

from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.resources.sweep import SweepSpec
from kubeleague.spec.resources.trials import expand
from kubeleague.spec.wire.pods import TAKE_STORE_ANNOTATION
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.sweeps.reconcile import ObservedSweep, config_maps_of, reconcile_sweep

NOW = datetime(2030, 1, 1, tzinfo=UTC)
GIB = 2**30
ON_A_VOLUME = {"game": {"name": "duel"}, "stop": {"steps": 10}}
OWN_GAME = ON_A_VOLUME | {"game": {"name": "python:game:make"}, "code": {"configMap": "game"}}


class SweepWorld:
    def __init__(self, **spec):
        template = {"game": {"name": "duel"}, "stop": {"steps": 10}, "store": {"url": "s3://b/p"}}
        usual = {"template": template, "parameters": [{"path": "stop.steps", "values": [1, 2, 3]}]}
        metadata = {"name": "s", "namespace": "n", "uid": "u", "generation": 1}
        self.body, self.children = {"kind": "Sweep", "metadata": metadata, "spec": usual | spec}, []
        self.body, self.claims, self.config_maps = copy.deepcopy(self.body), {}, {}

    def write_code(self, text):
        self.config_maps["game"] = {"metadata": {"name": "game"}, "data": {"game.py": text}}

    def code_of(self, child):
        return self.config_maps[child["spec"]["code"]["configMap"]]["data"]["game.py"]

    def step(self):
        asked = {n: own for n, own in self.config_maps.items() if n in config_maps_of(self.body)}
        plan = reconcile_sweep(
            self.body, ObservedSweep(self.children, [*self.claims.values()], asked), NOW
        )
        self.children = [child for child in self.children if child not in plan.deletes]
        for change in plan.patches + plan.resizes:
            *path, key = (part.replace("~1", "/") for part in change.pointer.split("/")[1:])
            reduce(getitem, path, self.claims[change.child["metadata"]["name"]])[key] = change.value
        for child in plan.creates:
            others = {"PersistentVolumeClaim": self.claims, "ConfigMap": self.config_maps}
            if child["kind"] in others:
                others[child["kind"]].setdefault(child["metadata"]["name"], child)
            else:
                self.children.append(child)
        self.body["status"] = plan.status.model_dump(mode="json", exclude_none=True)
        return plan.status

    def end(self, index, score=None, size=None):
        last = {"player": "main", "steps": 1, "matches": 1, "meanReturn": 0, "winRate": score}
        ready = {
            "type": "Ready",
            "status": "False",
            "reason": "BadInput",
            "message": "no",
            "lastTransitionTime": "",
        }
        failed = {"phase": "Failed", "conditions": [ready]}
        self.children[index]["status"] = (
            {"phase": "Succeeded", "evaluation": last, "steps": 1, "storeBytes": size}
            if score
            else failed
        )
        return self.step()


def test_a_failed_trial_makes_room_and_a_deleted_one_is_remembered():
    world = SweepWorld()
    assert (world.step().phase, world.step().total, len(world.children)) == ("Running", 3, 2)
    assert len({child["spec"]["store"]["url"] for child in world.children}) == 2
    assert (world.end(0).trials[0].message, len(world.children)) == ("no", 3)
    world.end(1, score=0.9)
    del world.children[:2]
    status = world.end(0, score=0.6)
    assert (status.phase, status.succeeded, status.failed, len(world.children)) == (
        "Succeeded",
        2,
        1,
        1,
    )
    assert (status.best.settings, status.best.score) == ({"stop.steps": 2}, 0.9)


def test_an_edit_keeps_the_trials_that_it_leaves_be_and_a_slip_deletes_none():
    world = SweepWorld()
    world.step()
    kept = world.children[1]
    world.body["spec"]["parameters"][0]["values"] = [2, -1]
    status = world.step()
    assert (status.phase, len(world.children)) == ("Running", 2)
    assert status.conditions[-1].reason == "EditRefused"
    assert status.conditions[-1].message.endswith("got -1 (with stop.steps=-1)")
    world.body["spec"]["parameters"][0]["values"] = [2]
    assert (world.step().phase, world.children) == ("Running", [kept])


def test_a_tournament_rates_the_trials_that_succeeded():
    world = SweepWorld(parallelism=3, tournament={})
    world.step()
    for index, score in enumerate([0.5, None, 0.7]):
        status = world.end(index, score)
    first, _, third, tournament = world.children
    stores = [entrant["store"] for entrant in tournament["spec"]["entrants"]]
    assert (status.phase, stores) == (
        "Running",
        [f"league/{own['metadata']['name']}" for own in (first, third)],
    )
    row = {"name": f"{third['metadata']['name']}/main", "kind": "imported", "rating": 1600}
    tournament["status"] = {"phase": "Succeeded", "leaderboard": [row]}
    status = world.step()
    assert (status.phase, status.best.rating) == ("Succeeded", 1600)


def test_trials_whose_leagues_are_gone_are_relabelled_but_cannot_be_ranked():
    world = SweepWorld(parameters=[])
    world.step()
    world.end(0, score=0.5)
    world.children.clear()
    world.body["spec"] |= {"parameters": [{"path": "stop.steps", "values": [10]}], "tournament": {}}
    status = world.step()
    assert (status.best.settings, world.children) == ({"stop.steps": 10}, [])
    assert status.conditions[0].message == "the Leagues to be ranked were deleted"


def test_under_an_invalid_edit_trials_go_on_and_one_that_is_left_out_keeps_its_store():
    world = SweepWorld()
    world.step()
    world.body["spec"]["parameters"][0]["values"] = [-1]
    assert (world.end(0, score=0.5).succeeded, len(world.children)) == (1, 3)
    world.body["spec"]["parameters"][0]["values"] = [3]
    assert world.step().total == 1
    assert [child["spec"]["stop"]["steps"] for child in world.children] == [1, 3]


@pytest.mark.parametrize(
    ("edit", "score"), [({"seed": 7}, None), ({"actors": {"replicas": 3}}, 0.5)]
)
def test_a_league_that_was_edited_to_train_otherwise_gets_no_score(edit, score):
    world = SweepWorld()
    world.step()
    world.children[0]["spec"] |= edit
    world.children[0]["metadata"]["generation"] = 2
    assert world.end(0, score=0.5).trials[0].score == score


@pytest.mark.parametrize("is_adopted", [False, True])
@pytest.mark.parametrize(
    ("edit", "score"),
    [
        ({"code": {"configMap": "other"}}, None),
        ({"image": "mine:2"}, None),
        ({"actors": {"image": "mine:2"}}, None),
        ({"actors": {"replicas": 3}}, 0.5),
    ],
)
def test_a_league_that_was_given_other_code_gets_no_score(edit, score, is_adopted):
    world = SweepWorld(template=OWN_GAME, parameters=[])
    if is_adopted:  # The last release put no digest in a name, and made no copy of the ConfigMap.
        (trial,) = expand("s", SweepSpec.model_validate(world.body["spec"]))
        metadata = Owner.of(world.body).child_metadata(trial.name)
        world.children = [{"kind": "League", "metadata": metadata, "spec": trial.fields}]
        row = {"name": trial.name, "settings": {}, "repeat": 0, "phase": "Running"}
        world.body["status"] = {"trials": [row]}
    world.write_code("old")
    world.step()
    (league,) = world.children
    league["spec"] |= edit
    league["metadata"]["generation"] = 2
    assert world.end(0, score=0.5).trials[0].score == score


def test_a_league_that_was_pointed_from_the_copy_to_the_config_map_gets_no_score():
    world = SweepWorld(template=OWN_GAME)
    world.write_code("old")
    world.step()
    world.children[0]["spec"]["code"] = {"configMap": "game"}
    world.children[0]["metadata"]["generation"] = 2
    assert world.end(0, score=0.5).trials[0].score is None


def test_a_sweep_that_is_moved_lets_its_trials_take_their_stores():
    world = SweepWorld(parameters=[])
    world.body["metadata"]["annotations"] = {TAKE_STORE_ANNOTATION: "team-a", "other": "x"}
    world.step()
    assert world.children[0]["metadata"]["annotations"] == {TAKE_STORE_ANNOTATION: "team-a"}


def test_all_trials_of_a_table_run_the_same_code():
    world = SweepWorld(template=OWN_GAME, tournament={})
    assert (world.step().conditions[0].reason, world.children) == ("ConfigMapMissing", [])
    world.write_code("old")
    old = world.step().trials[0]
    world.end(0, score=0.9)
    world.write_code("new")
    world.end(1, score=0.8)
    status = world.end(2, score=0.7)
    assert [world.code_of(child) for child in world.children] == ["old"] * 4
    assert "ConfigMap game has changed" in status.conditions[0].message

    world.body["spec"]["parameters"][0]["values"].append(4)
    status = world.step()
    assert (status.succeeded, status.best, status.trials[0].code != old.code) == (0, None, True)
    assert [world.code_of(child) for child in world.children] == ["old"] * 3 + ["new"] * 2


def test_fixed_code_starts_a_sweep_that_has_only_failed_over_and_so_does_another_image():
    world = SweepWorld(template=OWN_GAME, parameters=[])
    world.write_code("broken")
    world.step()
    assert world.end(0).phase == "Failed"
    world.write_code("fixed")
    assert (world.step().phase, [*map(world.code_of, world.children)]) == ("Running", ["fixed"])
    assert world.end(0, score=0.5).phase == "Succeeded"
    world.body["spec"]["template"]["image"] = "mine:2"
    assert (world.step().phase, len(world.children)) == ("Running", 2)


def test_a_sweep_whose_trials_have_no_digest_keeps_them():
    world = SweepWorld(template=OWN_GAME)
    names = [trial.name for trial in expand("s", SweepSpec.model_validate(world.body["spec"]))]
    row = {"settings": {}, "repeat": 0, "phase": "Succeeded", "winRate": 0.5}
    world.body["status"] = {"trials": [row | {"name": name} for name in names]}
    world.write_code("old")
    for _ in range(2):
        status = world.step()
        assert (status.phase, [trial.name for trial in status.trials]) == ("Succeeded", names)


def claims_of(world):
    return [int(own["spec"]["store"]["volume"]["claimName"][-1]) for own in world.children]


@pytest.mark.parametrize(
    ("size", "claims"),
    [(2**20, [1, 2] * 4), (3 * GIB, [1, 2, 1, 2, 3, 4, 3, 4]), (None, [*range(1, 9)])],
)
def test_trials_share_claims_one_after_another_while_there_is_room(size, claims):
    world = SweepWorld(template=ON_A_VOLUME, parameters=[], repeats=8)
    world.step()
    for index in range(8):
        status = world.end(index, score=0.5, size=size)
    assert (status.succeeded, claims_of(world), len(world.claims)) == (8, claims, max(claims))
    pods = LeagueSpec.model_validate(world.children[0]["spec"]).coordinator.pod_template
    ((term,),) = pods.spec["affinity"]["podAffinity"].values()
    assert term["labelSelector"]["matchLabels"] == pods.metadata.labels != {}

    # Deleted and applied again, it finds each trial's store, and never deletes those claims.
    world.children, world.body["status"], world.body["metadata"]["uid"] = [], {}, "another"
    world.body["spec"] |= {"parallelism": 8, "template": ON_A_VOLUME | {"store": {"retain": False}}}
    world.step()
    assert claims_of(world) == claims
    assert not any(own["metadata"].get("ownerReferences") for own in world.claims.values())


def test_shared_claims_follow_the_templates_retain_and_size():
    world = SweepWorld(template=ON_A_VOLUME | {"store": {"retain": False}}, parameters=[])
    world.step()
    (claim,) = world.claims.values()
    assert claim["metadata"]["ownerReferences"][0]["uid"] == "u"
    world.body["spec"]["template"]["store"] = {"volume": {"size": "20Gi"}}
    world.step()
    assert claim["metadata"]["ownerReferences"] == []
    assert claim["spec"]["resources"]["requests"] == {"storage": "20Gi"}
