import numpy as np
import pytest
import torch

import kubeleague
from kubeleague import InputError
from kubeleague.algorithms.cmaes.collector import CandidateController
from kubeleague.algorithms.cmaes.generation import Generation, Scores
from kubeleague.algorithms.cmaes.genome import by_network, genome_of, set_genome
from kubeleague.algorithms.cmaes.strategy import CmaesStrategy
from kubeleague.evaluation.versus import versus
from kubeleague.games.interface import View
from kubeleague.league.tickets import Ticket
from kubeleague.networks.weights import Networks
from kubeleague.players.network_controller import NetworkController
from kubeleague.spec.algorithms.cmaes import CmaesSpec
from tests.operator.world import World
from tests.support.leagues import config_of, own_game, saved, train


def evolving(cmaes="{}", model="{hidden: []}", more=""):
    return f"spec.players=[{{name: main, model: {model}, cmaes: {cmaes}, {more}}}]"


def networks_of(*overrides):
    config = config_of(*overrides)
    return Networks(config.architecture("main"), config.trust, seed=0)


@pytest.mark.parametrize(
    "overrides",
    [
        [evolving(model="{type: cnn, hidden: [8]}")],
        [evolving(), own_game("Order")],
        [evolving(model="{hidden: [4]}"), "spec.game.name=gymnasium:Pendulum-v1"],
    ],
    ids=["cnn", "nested", "continuous"],
)
def test_one_pass_gives_each_row_the_action_of_its_own_candidate(overrides):
    networks, random = networks_of(*overrides), np.random.default_rng(0)
    (network,), rows = networks, np.arange(12)
    genomes = random.normal(size=(5, len(genome_of(networks))))
    seen = network.architecture.observation.zeros(len(rows))
    for path, leaf in network.architecture.observation.leaves.items():
        seen[path][:] = (
            np.reshape(leaf.starts, leaf.shape) if leaf.sizes else random.random(seen[path].shape)
        )
    controller = CandidateController(network, *by_network(networks, genomes), len(rows), 2)
    controller.set_match_numbers(rows, 2 * (rows % 5) + 1)
    together = controller.act(rows, View(seen))
    for row in rows:
        set_genome(networks, genomes[row % 5])
        alone = NetworkController(network, len(rows), seed=int(row)).act(rows, View(seen))
        for path, actions in together.items():
            np.testing.assert_allclose(actions[row], alone[path][row], atol=1e-4)


@pytest.mark.parametrize("covariance", ["full", "diagonal"])
def test_it_resumes_with_its_whole_distribution(covariance):
    def begin(seed):
        spec = CmaesSpec(populationSize=12, covariance=covariance)
        networks = networks_of(evolving(), "spec.game.name=gymnasium:CartPole-v1")
        return CmaesStrategy(networks, spec, np.random.default_rng(seed), from_zero=True)

    def evolve(strategy, generations):
        for _ in range(generations):
            metrics = strategy.tell(-((strategy.ask() * np.arange(1, 11) - 1) ** 2).sum(1))
        return metrics

    first, second = begin(0), begin(1)
    start = evolve(first, 15)
    second.restore(state := first.state_before_asking)
    shape = {"covariance", "eigenvectors", "axis_lengths", "covariance_updates", "decomposed_at"}
    assert state.tensors.keys() == {
        *("mean", "sigma", "scales", "generations", "candidates", "best"),
        *("sigma_path", "covariance_path", "scales_path"),
        *(shape if covariance == "full" else ()),
    }, "these names are part of the store's format"
    assert evolve(second, 60) == pytest.approx(end := evolve(first, 60))
    assert end["cmaes_score_mean"] > start["cmaes_score_mean"] / 10
    assert second.best_weights() == first.best_weights() != first._networks.to_bytes()


def test_every_candidate_gets_its_own_score_once_although_actors_fail():
    ticket = Ticket("training", (), (("main",),), count=2, first_seed=7)
    generation = Generation(0, np.arange(10.0)[:, None], [ticket], actors=3, slots=64)

    def exchange(actor, now, done=(), held=()):
        totals = {assignment.key: 2 * assignment.genomes[:, 0] for assignment in done}
        return generation.exchange(Scores(actor, totals, [t.key for t in held]), now)

    (a,), (b,), (c,) = (exchange(actor, 0) for actor in "abc")
    assert {(t.ticket.first_seed, t.ticket.period) for t in (a, b, c)} == {(7, 2)}
    assert exchange("a", 1, done=[a]) == []
    assert [assignment.key for assignment in exchange("b", 2)] == [b.key], (
        "it has dropped its assignment"
    )
    exchange("b", 19, held=[b])
    assert [assignment.key for assignment in exchange("a", 21)] == [c.key], "c has fallen silent"
    exchange("c", 22, done=[c])
    assert generation.scores is None
    exchange("a", 23, done=[b, c])
    assert generation.scores.tolist() == list(range(10))


def test_it_balances_the_pole_and_acts_without_chance(tmp_path):
    overrides = "spec.game.name=gymnasium:CartPole-v1", evolving("{populationSize: 32, matches: 2}")
    few = "spec.evaluation.matches=10", "spec.ratings.minMatches=2"
    result = train(tmp_path, *overrides, *few, "spec.stop.steps=30000")
    assert result.evaluation.mean_return > 100
    assert versus(tmp_path, "main@best", None, 10).mean_return > 100
    policy = kubeleague.load(tmp_path)
    assert len({policy.act([0, 0, 0, 0])[0] for _ in range(30)}) == 1


def test_it_meets_a_ppo_player_is_rated_and_trains_on_in_a_second_run(tmp_path):
    ppo = "{name: ppo, model: {hidden: [8]}, ppo: {batchSize: 512}, opponents: {strategy: live}}"
    players = evolving("{matches: 8}", more="snapshot: {everySteps: 15000}")[:-1] + f", {ppo}]"
    train(tmp_path, players, "spec.evaluation.matches=0", "spec.stop.steps=20000")
    train(tmp_path, players, "spec.evaluation.matches=0", "spec.stop.steps=50000")
    assert versus(tmp_path, "main", "random", 2000, greedy=False, seed=0).interval[0] > 0.53
    assert next(row for row in saved(tmp_path).standings() if row.name == "main").rating
    assert saved(tmp_path).state.payoffs.matches("main", "ppo") > 100
    with pytest.raises(InputError, match=r"players\[0\].cmaes: .* made with CMA-ES"):
        train(tmp_path, "spec.players.0.model={hidden: []}")


def test_a_warm_start_keeps_the_strength_and_the_normaliser(trained_store, tmp_path):
    warm = evolving(
        "{populationSize: 8}", "{hidden: [64]}", f"checkpoint: {{store: {trained_store}}}"
    )
    assert train(tmp_path, warm, "spec.stop.steps=500").evaluation.win_rate > 0.8
    before, after = (next(iter(kubeleague.load(s)._networks)) for s in (trained_store, tmp_path))
    assert not torch.equal(before.policy.weight, after.policy.weight)


@pytest.mark.parametrize(
    ("player", "message"),
    [
        (evolving("{covariance: full}", "{}"), "`full` takes at most 3,000 weights"),
        (evolving("{}", f"{{hidden: {[16384] * 16}}}"), "the model's 4,027,383,817 weights"),
        (
            evolving("{populationSize: 1000}", "{}"),
            "populationSize: times the model's 75,273 weights",
        ),
        (evolving(model="{memory: gru}"), "cannot train a model with memory"),
        (evolving(more="ppo: {}"), "either ppo or cmaes"),
    ],
)
def test_what_it_cannot_do_is_refused(tmp_path, player, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path / "store", player)
    assert not (tmp_path / "store").exists()


def test_its_learner_pod_requests_no_gpu_and_an_edit_that_needs_one_there_starts_an_epoch():
    players = [{"name": "a"}, {"name": "b", "cmaes": {}}]
    world = World(players=players, learners={"gpus": 1}).train()
    learners = (pod for name, pod in sorted(world.pods.items()) if "learner" in name)
    limits = [pod["spec"]["containers"][0]["resources"]["limits"] for pod in learners]
    assert limits == [{"nvidia.com/gpu": "1"}, {}]
    assert world.edit(players=players[::-1]).settle().status.epoch.number == 2
