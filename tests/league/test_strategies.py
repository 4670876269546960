"""Each strategy and role draws its opponents in the proportions that docs/opponents.md states."""

import math
from collections import Counter

import numpy as np
import pytest

from kubeleague.league.matchmaking.nash import maximin
from tests.support.simulation import Simulation, tally_of

DRAWS = 2000
FOUR_SIDES = ["a", "b", "c", "d"]
EXPLOITERS = "{name: mx, role: mainExploiter}, {name: lx, role: leagueExploiter}"


def league(players, *overrides, **options):
    return Simulation(f"spec.players=[{players}]", "spec.ratings.share=0", *overrides, **options)


def with_opponents(opponents, *overrides, others="", **options):
    return league(f"{{name: main, opponents: {opponents}}}, {others}", *overrides, **options)


def tickets(simulation, player, count=DRAWS):
    learners = simulation.state.learning
    drawn = (simulation.plan.next_ticket(learners) for _ in range(count * len(learners)))
    return [ticket for ticket in drawn if ticket.trainees[0] == player]


def assert_draws(simulation, weights, player="main"):
    """Self-play counts under the player's own name."""
    drawn = Counter(ticket.player_refs[-1].name for ticket in tickets(simulation, player))
    total = sum(weights.values())
    expected = {name: weight / total for name, weight in weights.items() if weight}
    assert {name: n / DRAWS for name, n in drawn.items()} == pytest.approx(expected, abs=0.033)


@pytest.mark.parametrize(
    ("opponents", "weights"),
    [
        ("{strategy: pfsp}", [0, 0, 0.64, 0.16]),
        ("{strategy: pfsp, weighting: variance}", [0, 0, 0.16, 0.24]),
        ("{strategy: pfsp, weighting: capped}", [0, 0, 0.5, 0.4]),
        ("{strategy: pfsp, weighting: linear}", [0, 0, 0.8, 0.4]),
        ("{strategy: pfsp, selfPlay: 0.5}", [0.8, 0, 0.64, 0.16]),
        ("{strategy: uniform}", [0, 1, 1, 1]),
        ("{strategy: self}", [1, 0, 0, 0]),
        ("{strategy: window}", [2, 0, 1, 1]),
        ("{strategy: window, window: 1}", [1, 0, 0, 1]),
        ("{strategy: quality}", [8, 0, 1, 1]),
        ("{strategy: fixed, fixed: [{name: main}, {name: main@2, probability: 3}]}", [1, 0, 0, 3]),
        ("{strategy: fixed, fixed: [{name: random}, {name: main@9}]}", [0, 1, 0, 0]),
    ],
)
def test_a_strategy_draws_in_its_stated_proportions(opponents, weights):
    simulation = with_opponents(opponents).freeze("main", 2)
    simulation.score("main", {"random": 1, "main@1": 0.2, "main@2": 0.6})
    assert_draws(
        simulation, dict(zip(["main", "random", "main@1", "main@2"], weights, strict=True))
    )


def test_pfsp_draws_evenly_once_all_are_beaten():
    simulation = with_opponents("{strategy: pfsp}").freeze("main")
    assert_draws(simulation.score("main", {"random": 1, "main@1": 1}), {"random": 1, "main@1": 1})


def test_an_opponents_tie_to_a_side_costs_it_no_chances():
    tied = "{name: bot, scripted: 'mcts:1', sides: [second]}"
    assert_draws(with_opponents("{strategy: uniform}", others=tied), {"bot": 1, "random": 1})


def test_a_win_lowers_a_quality_a_loss_does_not_and_a_new_snapshot_gets_the_highest():
    simulation = with_opponents("{strategy: quality, selfPlay: 0}").freeze("main", 2)
    won, lost = tally_of(["main", "main@1"], [[1, 0]] * 100), tally_of(["main", "main@2"], [[0, 1]])
    simulation.plan.record_training(1, {}, [won, lost], {})
    # Each of 100 wins takes 0.01 / (2 snapshots * a chance of 0.5).
    assert_draws(simulation.freeze("main"), {"main@1": math.exp(-1), "main@2": 1, "main@3": 1})


def test_a_main_player_with_no_weakness_plays_half_pfsp_and_half_itself():
    simulation = league("{name: main}").freeze("main", 2)
    simulation.score("main", {"random": 1, "main@1": 0.8, "main@2": 0.6})
    assert_draws(simulation, {"main": 0.5, "main@1": 0.1, "main@2": 0.4})


def test_a_main_player_goes_back_to_what_it_has_forgotten():
    simulation = league("{name: main, opponents: {selfPlay: 0, checks: 1}}").freeze("main", 4)
    simulation.score("main", {"main@1": 0.6, "main@2": 0.8, "main@3": 0.6, "main@4": 0.5})
    assert_draws(simulation, {"main@1": 0.16, "main@2": 0.04})


def test_a_main_player_goes_after_an_exploit():
    simulation = league(f"{{name: main}}, {EXPLOITERS}").freeze("mx").freeze("lx")
    simulation.score("main", {"random": 1, "mx@1": 0.2, "lx@1": 0.2})
    assert_draws(simulation, {"main": 0.35, "mx@1": 0.25 + 0.15, "lx@1": 0.25})


@pytest.mark.parametrize(("rate", "met"), [(0.31, "other"), (0.29, "other@1")])
def test_a_main_player_meets_another_live_unless_that_is_too_strong(rate, met):
    simulation = league("{name: main, opponents: {selfPlay: 1, checks: 0}}, {name: other}")
    simulation.freeze("other").score("main", {"other": rate})
    assert_draws(simulation, {"main": 1, met: 1})


@pytest.mark.parametrize(
    ("rates", "weights"),
    [
        ({"main": 0.11}, {"main": 1}),
        ({"main": 0.05, "main@1": 0.5, "main@2": 0.05}, {"main@1": 0.25, "main@2": 0.0475}),
        ({"main": 0.05, "main@2": 0.2}, {"main": 1}),
    ],
)
def test_a_main_exploiter_meets_the_live_main_player_once_it_stands_a_chance(rates, weights):
    simulation = league(f"{{name: main}}, {EXPLOITERS}").freeze("main", 2).score("mx", rates)
    assert {ticket.trainees for ticket in tickets(simulation, "mx", 9)} == {("mx",)}
    assert_draws(simulation, weights, "mx")


def test_a_league_exploiter_draws_by_capped_pfsp():
    simulation = league(f"{{name: main}}, {EXPLOITERS}").freeze("main").freeze("mx")
    simulation.score("lx", {"random": 0.9, "main@1": 0, "mx@1": 0.6})
    assert_draws(simulation, {"random": 0.1, "main@1": 0.5, "mx@1": 0.4}, "lx")


def test_no_ticket_names_a_live_player_that_the_actor_cannot_reach():
    plan = league("{name: main}, {name: mx, role: mainExploiter}").plan
    assert plan.next_ticket(["mx"]) is None
    assert {plan.next_ticket(["main"]).trainees for _ in range(9)} == {("main",)}


def test_live_players_share_the_sides_and_all_train_beside_a_tied_script():
    others = "{name: b}, {name: c}, {name: bank, scripted: 'mcts:1', sides: [d]}"
    simulation = with_opponents("{strategy: live}", others=others, sides=FOUR_SIDES)
    for ticket in tickets(simulation, "main", 50):
        assert set(ticket.trainees) == {"main", "b", "c"} & set(ticket.lineups[0])
        assert {"main", "b", "c"} & set(ticket.lineups[0]) > {"main"}
        assert all("random" not in lineup and "bank" not in lineup[:3] for lineup in ticket.lineups)
    full = [t for t in tickets(simulation, "main", 50) if len(set(t.lineups[0])) == 4]
    assert {ticket.lineups[0][3] for ticket in full} == {"bank"}


@pytest.mark.parametrize(
    ("opponents", "weights"),
    [
        ("{}", {"prey": 0.5, "random": 0.25, "prey@1": 0.25}),
        ("{strategy: pfsp}", {"random": 1, "prey@1": 1}),
        ("{strategy: uniform}", {"random": 1, "prey@1": 1}),
        ("{strategy: self}", {"prey": 1}),
        ("{strategy: live}", {"prey": 1}),
        ("{strategy: window}", {"prey": 1, "prey@1": 1}),
        ("{strategy: quality}", {"prey": 4, "prey@1": 1}),
        ("{strategy: nash}", {"prey@1": 1}),
        ("{strategy: fixed, fixed: [{name: prey@1}]}", {"prey@1": 1}),
        ("{strategy: ladder, ladder: {rungs: [random]}}", {"random": 1}),
    ],
)
def test_a_tied_player_draws_among_those_of_the_other_side(opponents, weights):
    players = (
        f"{{name: main, sides: [first], opponents: {opponents}}}, {{name: prey, sides: [second]}}"
    )
    simulation = league(players).freeze("main").freeze("prey").score("prey@1", {"main@1": 0.9})
    assert {ticket.lineups[0][0] for ticket in tickets(simulation, "main", 20)} == {"main"}
    assert_draws(simulation, weights)


@pytest.mark.parametrize("strategy", ["null", "pfsp", "uniform", "window", "quality", "fixed"])
def test_with_many_sides_distinct_opponents_share_the_rest(strategy):
    fixed = "[{name: main@1}, {name: main@2}, {name: random}]" if strategy == "fixed" else "null"
    opponents = f"{{strategy: {strategy}, fixed: {fixed}, share: 0.25, distinct: 3}}"
    simulation = with_opponents(opponents, sides=FOUR_SIDES).freeze("main", 3)
    company = {len(set(ticket.lineups[0])) for ticket in tickets(simulation, "main", 60)}
    assert company - {1} == {4}


def test_the_equilibrium_of_a_lopsided_cycle_is_the_known_one():
    assert maximin(np.array([[0, -1, 2], [1, 0, -1], [-2, 1, 0]])) == pytest.approx(
        [0.25, 0.5, 0.25]
    )


def test_nash_draws_the_known_mixture_from_rating_matches_of_a_cyclic_game():
    """Rock beats scissors twice as surely as the others beat their victims, and all beat random."""
    edges = {("paper", "rock"): 0.2, ("scissors", "paper"): 0.2, ("rock", "scissors"): 0.4}
    hands = ", ".join(f"{{name: {name}, scripted: {name}}}" for name, _ in edges)
    simulation = with_opponents("{strategy: nash}", "spec.ratings.share=1", others=hands)
    random = np.random.default_rng(0)

    def returns(lineup):
        first, second = (player.name for player in lineup)
        edge = edges.get((first, second), 0) - edges.get((second, first), 0)
        edge += 0.3 * ((second == "random") - (first == "random"))
        return [random.random() < 0.5 + edge, 0.5]

    simulation.returns = returns
    simulation.plan._ratings.add_budget(12_000)
    while (ticket := simulation.plan.next_ticket(["main"])).purpose == "rating":
        simulation.play(ticket)
    assert_draws(simulation, {"rock": 0.25, "paper": 0.5, "scissors": 0.25})


LADDER = "{strategy: ladder, ladder: {rungs: [easy, hard], winRate: 0.7}}"
RUNGS = "{name: easy, scripted: easy}, {name: hard, scripted: hard}"


def test_a_ladder_is_climbed_in_order_and_ends_at_its_pool_size():
    simulation = with_opponents(LADDER, "spec.stop={poolSize: 6}", others=RUNGS)
    by_steps = simulation.strength
    simulation.strength = lambda player: 2.5 if player.name == "hard" else by_steps(player)
    met = [ticket.player_refs[1].name for ticket in simulation.run().of_purpose("training")]
    assert sorted(set(met), key=met.index) == ["easy", "hard", "main@1", "main@2"]
    assert met == sorted(met, key=met.index)
    # Odds of 0.7 take a lead of 0.85, which the first evaluation after 33,500 steps shows.
    assert simulation.state.frozen["main@1"].steps == 40_000
    assert (simulation.state.stopped.reason, len(simulation.state.pool)) == ("poolSize", 6)
    assert simulation.state.learning["main"].evaluation.win_rate > 0.95  # Against random alone.


@pytest.mark.parametrize(("wins", "beaten"), [(20, ["easy"]), (19, [])])
def test_a_ladder_leaves_draws_out_but_needs_enough_decided_matches(wins, beaten):
    simulation = with_opponents(LADDER, "spec.stop.steps=15000", others=RUNGS)
    left = iter(range(wins))

    def returns(lineup):
        is_rung = simulation.tickets[-1].purpose == "evaluation" and "easy" in str(lineup)
        won = is_rung and next(left, None) is not None
        return [won and player.name == "main" for player in lineup]

    simulation.returns = returns
    assert simulation.run().state.learning["main"].beaten == beaten
