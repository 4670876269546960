import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

from kubeleague.league.ratings import Skill, rate, shown_rating, win_chance
from kubeleague.league.standings import standings
from kubeleague.league.state import Stopped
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


def test_400_points_are_odds_of_ten_to_one_and_sigma_keeps_shrinking():
    strong, anchor, random = Skill(), Skill(), np.random.default_rng(0)
    ratings = []
    for won in random.random(12_000) < 10 / 11:
        rate([strong, anchor], [int(won), int(not won)])
        ratings.append(shown_rating(strong, anchor))
    assert shown_rating(anchor, anchor) == 1500
    assert np.mean(ratings[2000:]) == pytest.approx(1900, abs=20)
    assert win_chance(strong, anchor) == pytest.approx(10 / 11, abs=0.03)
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
