import numpy as np
import pytest

from kubeleague.league.ratings.standings import leaderboard, standings
from kubeleague.league.rules import GameRules
from kubeleague.league.state import LeagueState
from tests.support.simulation import SIDES, TICKET_SIZE, Simulation


def test_snapshots_come_on_schedule_and_at_the_end_and_all_get_rated():
    league = Simulation("spec.stop.steps=35000", "spec.ratings.minMatches=400").run()
    taken_at = {player.name: player.steps for player in league.state.pool if player.weights}
    assert taken_at == {"main@1": 10_000, "main@2": 20_000, "main@3": 30_000, "main@4": 35_000}

    rows = {row.name: row for row in standings(league.state, GameRules(SIDES, True))}
    assert rows["random"].rating == 1500
    assert rows["main"].rating == rows["main@4"].rating
    assert min(row.matches for row in rows.values()) >= 400
    assert rows["main@3"].rating > rows["main@2"].rating > rows["main@1"].rating > 1500
    assert league.state.learning["main"].evaluation.steps == 35_000


def test_a_line_of_snapshots_is_not_inflated():
    errors = []
    for seed in range(8):
        settings = f"spec.seed={seed}", "spec.stop.steps=30000", "spec.evaluation.matches=0"
        league = Simulation(*settings, "spec.ratings.minMatches=200").run()
        ratings = {row.name: row.rating for row in standings(league.state, league.rules)}
        errors.append(ratings["main@3"] - (1500 + 3 * 400 / np.log(10)))
    assert np.mean(errors) == pytest.approx(0, abs=65)


def test_only_training_counts_and_ratings_keep_to_their_share():
    league = Simulation("spec.stop.steps=200000", "spec.ratings={share: 0.1, minMatches: 1}").run()
    training = league.of_purpose("training")
    assert {ticket.count for ticket in training} == {TICKET_SIZE}
    assert league.state.matches == len(training) * TICKET_SIZE == 20_000
    playoff = league.state.playoff.matches
    assert league.state.rating_matches - playoff == pytest.approx(2000, abs=20)
    assert 0 < playoff <= 4000
    assert not any(ticket.trainees for ticket in league.tickets if ticket not in training)


@pytest.mark.parametrize(
    ("stop", "reason", "steps"),
    [
        ("{steps: 1200}", "steps", 1500),
        ("{matches: 200, steps: 9000}", "matches", 2000),
        ("{seconds: 3}", "seconds", 1500),
        ("{poolSize: 3}", "poolSize", 20_000),
        ("{winRate: 0.82}", "winRate", 20_000),
        ("{meanReturn: 2.1}", "meanReturn", 20_000),
    ],
)
def test_the_first_condition_met_ends_training(stop, reason, steps):
    state = Simulation(f"spec.stop={stop}").run().state
    assert (state.stopped.reason, state.steps) == (reason, steps)
    assert len(state.pool) <= 3


def test_a_finished_league_stays_finished_until_its_stop_changes():
    stored = Simulation().run().state.model_dump_json()
    assert Simulation(state=LeagueState.model_validate_json(stored)).plan.done
    more = Simulation("spec.stop.steps=30000", state=LeagueState.model_validate_json(stored)).run()
    assert [player.name for player in more.state.pool] == ["random", "main@1", "main@2", "main@3"]


def test_a_score_against_other_opponents_meets_no_stop_condition():
    state = Simulation("spec.stop={winRate: 0.6}").run().state
    harder = Simulation(
        "spec.stop={winRate: 0.6}", "spec.evaluation.opponents=['mcts:9']", state=state
    )
    assert harder.state.stopped is None
    assert harder.run().state.learning["main"].evaluation.opponents[0].opponent == "mcts:9"


def test_an_evaluation_opponent_stays_out_of_the_pool():
    league = Simulation("spec.evaluation.opponents=[random, 'mcts:5']").run()
    evaluation = league.state.learning["main"].evaluation
    assert [(r.opponent, r.wins + r.draws + r.losses) for r in evaluation.opponents] == [
        ("random", 200),
        ("mcts:5", 200),
    ]
    assert evaluation.win_rate == min(result.score for result in evaluation.opponents)
    assert "mcts:5" not in league.state.frozen


def test_where_nobody_wins_players_are_compared_by_return_on_the_same_seeds():
    league = Simulation(has_winner=False).run()
    seeds = {}
    for ticket in league.of_purpose("rating"):
        own = seeds.setdefault(ticket.player_refs[0].name, [])
        own += range(ticket.first_seed, ticket.first_seed + ticket.count)
    assert all(own == [*range(max(100, len(own)))] for own in seeds.values())
    rows = standings(league.state, league.rules)
    assert [row.name for row in rows] == ["main", "main@2", "main@1", "random"]
    assert {row.rating for row in rows} == {None}


def test_learning_players_take_turns_and_a_dropped_player_is_kept():
    both = "spec.players=[{name: a}, {name: b}, {name: old, scripted: 'mcts:1'}]"
    state = Simulation(both).run().state
    assert [player.steps for player in state.learning.values()] == [10_000, 10_000]
    state = Simulation("spec.players=[{name: a}]", state=state).state
    assert [player.name for player in state.pool] == ["random", "a@1", "b@1"]
    assert {"b", "old"} <= {row.name for row in standings(state, GameRules(SIDES, True))}


def test_the_leaderboard_is_bounded():
    state = (
        Simulation("spec.players.0.snapshot.everySteps=500", "spec.ratings.minMatches=2")
        .run()
        .state
    )
    names = [row.name for row in leaderboard(state, GameRules(SIDES, True))]
    assert len(state.pool) == 41
    assert len(names) <= 12
    assert {"main", "random", "main@40"} <= set(names)
