import pytest

from kubeleague import InputError, KubeLeagueError
from kubeleague.runtime.local.run import prepare
from tests.support.leagues import MANY_AT_ONCE, saved, small, train
from tests.support.simulation import Simulation

SETTINGS = "[{name: learningRate, high: 0.45}, {name: discount}]"
TUNED = f"spec.population={{settings: {SETTINGS}, probability: 1}}"


def members(*rates):
    each = "{{name: p{}, model: {{hidden: [8]}}, ppo: {{batchSize: 256, learningRate: {}}}}}"
    return f"spec.players=[{', '.join(each.format(*own) for own in enumerate(rates))}]"


@pytest.mark.parametrize("by", ["evaluation", "rating"])
def test_the_weak_copy_the_strong_and_perturb_within_the_bounds(by):
    often = [f"spec.players.{i}.snapshot.everySteps=2000" for i in range(4)]
    more = (
        f"spec.population.by={by}",
        "spec.evaluation.everySteps=2000",
        "spec.ratings={share: 1, minMatches: 30}",
    )
    simulation = Simulation(
        members(0.1, 0.2, 0.3, 0.4), TUNED, *often, *more, "spec.stop.steps=60000"
    )
    simulation.strength = lambda player: 0 if player.script else 2 * int(player.name[1]) - 3
    successions = simulation.run().plan.take_events().successions
    assert {(own.player, own.parent) for own in successions} == {("p0", "p3")}
    assert simulation.state.learning["p0"].incarnation == len(successions) > 1
    for own in successions:
        assert 0.4 / 1.5 <= own.settings["learningRate"] <= 0.45
        assert not 0.4 / 1.1 < own.settings["learningRate"] < 0.44
        assert own.settings["discount"] <= 1
    state = Simulation(members(0.1, 0.2), state=simulation.state).state
    assert state.learning["p0"].tuned == {}


def test_an_heir_trains_on_with_its_parents_rate(tmp_path):
    league = small(
        members(1e-9, 0.01),
        MANY_AT_ONCE,
        "spec.population={settings: [{name: learningRate}], probability: 0}",
        "spec.evaluation.everySteps=15000",
        "spec.stop.steps=60000",
    )
    seen = []
    prepare(league, tmp_path / "store", False).train(
        serial=True, metrics_port=None, watch=seen.append
    )
    assert [learner.metrics["learning_rate"] for learner in seen[-1].learners] == pytest.approx(
        [0.01] * 2
    )
    assert saved(tmp_path / "store").state.learning["p0"].evaluation.win_rate > 0.6


def test_a_member_that_diverges_goes_on_from_a_sound_one(tmp_path):
    tuned = "spec.population={settings: [{name: learningRate}], probability: 0}"
    quick = tuned, MANY_AT_ONCE, "spec.stop.steps=6000", "spec.ratings.minMatches=1"
    quick += ("spec.evaluation.matches=2",)
    assert train(tmp_path / "a", members(1e30, 1e30, 0.01), *quick).stop_reason == "steps"
    learning = saved(tmp_path / "a").state.learning
    assert [own.tuned for own in learning.values()] == [{"learningRate": 0.01}] * 2 + [{}]
    with pytest.raises(KubeLeagueError, match=r"p\d: training has diverged"):
        train(tmp_path / "b", members(1e30, 1e30), *quick)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ([], "at least two learning players"),
        ([members(1, 1), "spec.players.p1.model.hidden=[9]"], "p1 and p0 differ in model"),
        (
            [members(1, 1), "spec.population.players=[p0, q1]"],
            "can be tuned is 'q1'",
        ),
        ([members(1, 1), "spec.evaluation.matches=0"], "must be above 0 to judge"),
    ],
)
def test_a_population_that_cannot_work_is_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        small(TUNED, *overrides)
