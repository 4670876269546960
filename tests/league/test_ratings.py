import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from kubeleague.league.ratings.bradley_terry import PairCounts
from kubeleague.league.ratings.skill import Skill, rate, win_chance
from kubeleague.league.ratings.standings import standings
from kubeleague.league.state import LeagueState, Stopped
from kubeleague.saved.upgrade import upgrade_ratings
from tests.support.simulation import Simulation

SKILLS = st.builds(Skill, mu=st.floats(0, 60), sigma=st.floats(0.3, 8))


@given(st.lists(st.tuples(SKILLS, st.integers(0, 3)), min_size=2, max_size=5))
def test_a_match_never_adds_doubt_nor_lowers_its_sole_winner(entries):
    skills, results = zip(*entries, strict=True)
    before = [skill.model_copy() for skill in skills]
    rate(skills, results)
    for old, new, result in zip(before, skills, results, strict=True):
        assert 0 < new.sigma <= old.sigma
        if result == max(results) and results.count(result) == 1:
            assert new.mu >= old.mu


@given(SKILLS, st.integers(2, 4))
def test_equals_who_always_draw_stay_equal(skill, count):
    skills = [skill.model_copy() for _ in range(count)]
    for _ in range(20):
        rate(skills, [0] * count)
    assert [other.mu for other in skills] == pytest.approx([skill.mu] * count, abs=1e-9)


def test_sides_tied_for_first_end_above_the_third():
    skills = [Skill(), Skill(), Skill()]
    for _ in range(200):
        rate(skills, [1, 1, 0])
    assert skills[0].mu == pytest.approx(skills[1].mu)
    assert skills[1].mu > skills[2].mu


def test_openskill_finds_the_chance_of_a_win_and_sigma_keeps_shrinking():
    strong, weak, random = Skill(), Skill(), np.random.default_rng(0)
    for won in random.random(12_000) < 10 / 11:
        rate([strong, weak], [int(won), int(not won)])
    assert win_chance(strong, weak) == pytest.approx(10 / 11, abs=0.03)
    assert strong.sigma < 0.8


@pytest.mark.parametrize("seed", range(3))
def test_50_players_of_known_strength_are_ranked_and_the_anchor_never_moves(seed):
    """They span 1,000 points, and each has the 100 matches that a league gives it by default."""
    truth = {
        f"p{n}": 1000 / 400 * np.log(10) * n / 49
        for n in np.random.default_rng(seed).permutation(50)
    }
    listed = ", ".join(
        f"{{name: {name}, scripted: {name}, anchor: {name == 'p9'}}}" for name in truth
    )
    simulation = Simulation(f"spec.players=[{{name: main}}, {listed}]", f"spec.seed={seed}")
    simulation.strength = lambda player: truth[player.name]
    simulation.state.stopped = Stopped(reason="steps", under=simulation.spec.stop)
    while ticket := simulation.plan.next_ticket([]):
        simulation.play(ticket)
        ratings = {row.name: row.rating for row in standings(simulation.state, simulation.rules)}
        assert ratings["p9"] == 1500
    assert spearmanr([*truth.values()], [ratings[name] for name in truth]).statistic >= 0.95


DRAWN = "spec.game.drawnParams=[{name: size, values: [3, 4]}]"


@pytest.mark.parametrize("edit", [DRAWN, "spec.game.maxSteps=5", "spec.game.openingMoves=2"])
def test_an_edit_of_the_game_starts_the_ratings_over(edit):
    before = Simulation().run()
    assert before.state.best(True).name == "main@2"
    # In the edited game, training has made the player worse.
    after = Simulation(edit, state=LeagueState.model_validate(before.state.model_dump()))
    assert after.state.best(True) is None
    after.strength = lambda player: -before.strength(player)
    state = after.run().state
    assert state.best(True).name == "main@1"
    assert state.frozen["main@2"].rating == pytest.approx(1500 - 347, abs=80)
    assert state.learning["main"].evaluation.win_rate < 0.5


def test_an_edit_that_leaves_the_matches_as_they_are_keeps_the_ratings():
    state = Simulation(DRAWN).run().state
    stored = state.model_dump_json()
    edited = Simulation(DRAWN, "spec.game.statistics=[{name: moves}]", state=state)
    assert edited.plan.done
    assert edited.state.model_dump_json() == stored


def test_a_new_anchor_reads_1500_at_once():
    players = "spec.players=[{name: main}, {name: old, scripted: 'mcts:1'}]"
    first = Simulation(players)
    first.strength = lambda player: 2 * (player.name == "old")
    frozen = first.run().state.frozen
    lead = frozen["old"].rating - frozen["random"].rating
    Simulation(players, "spec.players.old.anchor=true", state=first.state)
    assert (frozen["old"].rating, frozen["random"].rating) == pytest.approx(
        (1500, 1500 - lead), abs=2
    )


def test_a_retired_player_of_a_store_without_fitted_ratings_keeps_its_place():
    league = Simulation("spec.stop.steps=30000").run()
    state, fitted = league.state, league.state.frozen["main@1"].rating
    state.counts = PairCounts()
    state.payoffs.forget(["main@1"])
    upgrade_ratings(state, league.spec.game, league.rules)
    assert state.frozen["main@1"].rating == pytest.approx(fitted, abs=80)
    assert state.frozen["main@1"].rating != fitted
