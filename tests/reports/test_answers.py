"""What a report says of results that are known."""

import itertools
import json
import re

import numpy as np
import pytest

from kubeleague import versus
from kubeleague.games.user_code import Trust
from kubeleague.league.ratings.bradley_terry import PairCounts
from kubeleague.league.ratings.cycles import ClearWin, clear_wins, find_cycles
from kubeleague.league.rules import GameRules
from kubeleague.league.state import FrozenPlayer, LeagueState, LearningPlayer
from kubeleague.reports.answers import RATING, Measured, describe_best, describe_gain
from kubeleague.reports.comparison import comparison_report
from kubeleague.reports.league import league_report
from kubeleague.reports.sweep_conclusion import conclusion
from kubeleague.saved.league import open_league
from tests.support.leagues import BRIEFLY, own_game, train
from tests.support.sweeps import sweep_result


def report_of(store, matches=50, trust=Trust()):  # noqa: B008
    report = league_report(*open_league(store), matches, 0, trust)
    return report, {section.title: section for section in report.sections}


@pytest.mark.parametrize(
    ("others", "doubt"),
    [
        ({"a": 1579, "b": 1500}, "It is clearly ahead of the next best, a."),
        (
            {"a": 1581, "b": 1610, "c": 9},
            "b and a cannot be told apart from it, since the intervals overlap.",
        ),
        ({"a": 1621}, "a has a clearly higher rating."),
    ],
)
def test_the_best_is_named_with_those_as_strong(others, doubt):
    best, *everyone = (Measured(n, v, (v - 10, v + 10)) for n, v in ({"x": 1600} | others).items())
    assert describe_best("The best", best, [best, *everyone], RATING) == [
        "The best is x, with a rating of 1600 (95% interval: 1590 to 1610).",
        doubt,
    ]


def test_a_clear_win_counts_for_more_than_an_overlap():
    everyone = [Measured(name, 1600, (1500, 1700)) for name in "xabc"]
    wins = [ClearWin("a", "x", 0.9), ClearWin("x", "b", 0.9)]
    doubt = describe_best("The best", everyone[0], everyone, RATING, wins)[1]
    assert doubt.startswith("It clearly loses to a. c cannot be told apart")


def gain_of(scores, steps=400):
    """`scores` are those of each snapshot against the one before it, in 200 matches."""
    pairs = {(f"m@{n + 1}", f"m@{n}"): score for n, score in enumerate(scores, 1)}
    state = LeagueState(counts=counts_of(pairs, 200))
    state.learning["m"] = LearningPlayer(name="m", steps=steps)
    for number in range(1, len(scores) + 2):
        name = f"m@{number}"
        state.frozen[name] = FrozenPlayer(name=name, steps=100 * number, matches=200)
    state.refit(sides=3)
    return describe_gain("m", state, GameRules([*"abc"], has_winner=True))


@pytest.mark.parametrize(
    ("scores", "steps", "words"),
    [
        ([0.5, 0.5, 0.6], 400, "was still improving in the last 25% of its steps: from m@3 to m@4"),
        ([0.5, 0.5, 0.6], 500, "in the last 40% of its steps"),
        ([0.5, 0.5, 0.6], 600, "too few recent snapshots"),
        ([0.9, 0.9, 0.55], 400, "made no clear gain"),
        ([0.9, 0.9, 0.4], 400, "got worse"),
        ([], 100, "too few recent snapshots"),
    ],
)
def test_only_the_last_part_of_training_decides_whether_it_gains(scores, steps, words):
    assert words in gain_of(scores, steps)


def test_equal_snapshots_seem_to_differ_in_one_report_of_twenty():
    scores = np.random.default_rng(0).binomial(200, 0.5, 300) / 200
    assert 5 <= sum("no clear gain" not in gain_of([score], 200) for score in scores) <= 25


def counts_of(scores, matches):
    counts = PairCounts()
    for pair, score in scores.items():
        counts.add_pair(*pair, score * matches, matches, matches)
    return counts


def test_cycles_of_any_length_are_found_once_each():
    wins = ["ab", "bc", "ca", "de", "ef", "fg", "gd", "ad", "az"]
    cycles = find_cycles(clear_wins(counts_of(dict.fromkeys(wins, 0.8), 100)))
    assert [sorted(w.winner + w.loser for w in cycle) for cycle in cycles] == [wins[:3], wins[3:7]]
    assert all(a.loser == b.winner for cycle in cycles for a, b in itertools.pairwise(cycle))
    assert find_cycles(clear_wins(counts_of(dict.fromkeys(wins, 0.8), 10))) == []


def test_luck_among_equal_players_makes_no_cycle():
    random, pairs = np.random.default_rng(0), itertools.combinations(map(str, range(80)), 2)
    assert (
        find_cycles(clear_wins(counts_of({p: random.binomial(50, 0.5) / 50 for p in pairs}, 50)))
        == []
    )


def test_a_tournament_of_rock_paper_and_scissors_shows_its_cycle(kubeleague, tmp_path):
    hands = "rock=constant:0", "paper=constant:1", "scissors=constant:2"
    game = "--game=openspiel:matrix_rps", "--store=t", "--serial", "--matches=300"
    assert kubeleague("rank", "random", *hands, *game)[0] == 0
    assert kubeleague("report", "t", "-o", "t.html")[0] == 0
    assert "rock beats scissors (1.00)" in (tmp_path / "t.html").read_text()


def test_missing_matches_are_played_and_the_store_stays_as_it_is(trained_store):
    files = sorted(trained_store.rglob("*"))
    _, sections = report_of(trained_store, matches=2000)
    rows = sections["The newest snapshot"].table.rows
    assert [row[:3] for row in rows] == [
        ["main@3", "main@1", "the first snapshot"],
        ["main@3", "main@2", "an earlier snapshot"],
        ["main@3", "random", "scripted"],
    ]
    for player, opponent, _, score, _, matches in rows:
        assert int(matches.replace(",", "")) >= 2000
        expected = versus(trained_store, player, opponent, 2000, seed=9999).score
        assert float(score) == pytest.approx(expected, abs=0.04)
    assert sorted(trained_store.rglob("*")) == files


def test_a_slow_game_gets_fewer_matches(trained_store, monkeypatch):
    def first_row_matches(matches):
        row = report_of(trained_store, matches)[1]["The newest snapshot"].table.rows[0]
        return int(row[-1].replace(",", ""))

    monkeypatch.setattr("kubeleague.evaluation.head_to_head._SECONDS_TO_BEGIN_A_ROUND", 0)
    assert first_row_matches(100_000) == first_row_matches(0) + 2


def test_an_evaluation_fills_its_cell_without_new_matches(tmp_path):
    evaluation = "spec.evaluation={matches: 30, opponents: ['mcts:5']}"
    result = train(tmp_path, *BRIEFLY, evaluation)
    _, sections = report_of(tmp_path, matches=0)
    score = f"{result.evaluation.opponents[0].score:.2f}"
    *_, row = sections["The newest snapshot"].table.rows
    assert (row[1], row[3], row[5]) == ("mcts:5", score, "30")
    *_, payoffs = sections["Strength"].charts.values()
    assert ["main@1", "mcts:5", score] in payoffs.values.rows


def test_matches_that_need_the_stores_code_are_not_played_unasked(tmp_path):
    train(tmp_path, own_game("higher_wins"), *BRIEFLY)
    (warning,) = (own for own in report_of(tmp_path)[0].warnings if "missing" in own)
    assert "--allow-code" in warning
    assert not any(
        "missing" in w for w in report_of(tmp_path, trust=Trust(everything=True))[0].warnings
    )


def test_leagues_are_compared_by_return_or_told_that_they_cannot_meet(trained_store, tmp_path):
    stores = {}
    for seed in "12":
        train(
            tmp_path / seed, "spec.game.name=gymnasium:CartPole-v1", f"spec.seed={seed}", *BRIEFLY
        )
        stores[seed] = open_league(tmp_path / seed)
    first, doubt, *_ = comparison_report(stores, 50, Trust()).answers
    assert ("with a mean return of" in first, "cannot be told apart" in doubt) == (True, True)
    mixed = comparison_report(stores | {"3": open_league(trained_store)}, 50, Trust())
    assert "have not met: 1 and 3 have different games" in mixed.warnings[0]


def test_a_sides_advantage_is_not_taken_for_a_leagues_strength(tmp_path):
    def league(name, *players):
        fields = [{"name": n, "sides": [f"player_{s}"], **more} for n, s, more in players]
        train(
            tmp_path / name,
            f"spec.players={json.dumps(fields)}",
            *BRIEFLY,
            "spec.ratings.minMatches=8",
        )
        return {name: open_league(tmp_path / name)}

    both = league("a", ("x", 0, {}), ("o", 1, {}))
    other = league("b", ("x", 0, {}), ("o", 1, {"ppo": {"discount": 0.5}}))
    report = comparison_report(both | other, 200, Trust())
    assert re.match(r"x@1 and o@1 of . cannot be told apart from x@1 and o@1", report.answers[0])
    one_sided = comparison_report(both | league("c", ("o", 1, {"dqn": {}})), 200, Trust())
    assert one_sided.warnings[0].endswith("c has no rated snapshot for the side player_0")
    rows = one_sided.sections[2].table.rows
    assert ["players.o", "ppo", "dqn"] in rows
    assert not [row for row in rows if ".dqn." in row[0] or ".ppo." in row[0]]


@pytest.mark.parametrize(
    ("scores", "options", "words"),
    [
        ({1: [9, 0.1, 0.2], 2: [0.5] * 3}, {}, "is field=2. It is no clear winner"),
        ({1: [9, 0.1, 0.2], 2: [0.5] * 3}, {"goal": "minimize"}, "0.2, is field=1. It is no clear"),
        (
            {1: [0.1, 0.2], 2: [0.5, 0.6]},
            {},
            "is field=2. All its trials, at 0.5 to 0.6, are ahead",
        ),
        ({1: [0.1], 2: [0.5]}, {}, "runner-up, field=1, may be luck"),
        ({1: [1], 2: [1]}, {}, "the best score, 1, which 1 more trial reached too"),
        ({1: [0.1], 2: [0.5]}, {"ratings": [9, 5]}, "tournament is trial-0, with a rating of 9 "),
        ({1: [0.1], 2: [0.5]}, {"ratings": [9, 8]}, "trial-1 cannot be told apart from it"),
        ({1: [0.1] * 2, 2: [0.5] * 2}, {"ratings": [9, 9, 1, 1]}, "median rating, 9, is field=1"),
        ({1: [0.1] * 2, 2: [0.5] * 2}, {"ratings": [9]}, "median score, 0.5, is field=2"),
        ({1: [0.1], 2: [0.5]}, {"ratings": [9, 5], "measure": "mean_return"}, "mean return of 9"),
    ],
)
def test_a_sweep_says_how_sure_its_winner_is(scores, options, words):
    assert words in " ".join(conclusion(sweep_result(scores, **options)))
