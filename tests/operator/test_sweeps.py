from datetime import UTC, datetime

from kubeleague_operator.sweeps.reconcile import reconcile_sweep

NOW = datetime(2030, 1, 1, tzinfo=UTC)


class SweepWorld:
    def __init__(self, **spec):
        template = {"game": {"name": "duel"}, "stop": {"steps": 10}, "store": {"url": "s3://b/p"}}
        usual = {"template": template, "parameters": [{"path": "stop.steps", "values": [1, 2, 3]}]}
        metadata = {"name": "s", "namespace": "n", "uid": "u", "generation": 1}
        self.body, self.children = {"kind": "Sweep", "metadata": metadata, "spec": usual | spec}, []

    def step(self):
        plan = reconcile_sweep(self.body, self.children, NOW)
        self.children = [
            child for child in self.children if child not in plan.deletes
        ] + plan.creates
        self.body["status"] = plan.status.model_dump(mode="json", exclude_none=True)
        return plan.status

    def end(self, index, score=None):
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
            {"phase": "Succeeded", "evaluation": last} if score else failed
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
    assert status.conditions[0].reason == "EditRefused"
    assert status.conditions[0].message.endswith("got -1 (with stop.steps=-1)")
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
