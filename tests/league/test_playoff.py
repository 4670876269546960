"""Which player is `best`, and which matches decide that."""

from collections import Counter

import numpy as np
import pytest

from kubeleague.league.ratings.standings import leaderboard
from kubeleague.league.state import FrozenPlayer, LeagueState, PlayoffState
from tests.support.simulation import Simulation

# Six snapshots, and a playoff of up to 4,000 matches.
SIX = (
    "spec.stop.steps=6000",
    "spec.players.0.snapshot.everySteps=1000",
    "spec.evaluation.matches=0",
)


def six_snapshots(strengths, seed=0, *more, **options):
    league = Simulation(*SIX, f"spec.seed={seed}", *more, **options)
    league.strength = lambda p: strengths[int(p.weights) // 1000 - 1] if p.weights else 0
    league.state.matches = 100_000
    return league


def test_the_playoff_finds_the_best_of_close_snapshots():
    """The best scores 0.56 against the next, which their first 100 matches cannot show."""
    leagues = [six_snapshots([1, 2, 3, 3.25, 3, 3], seed).run() for seed in range(4)]
    assert [league.state.best(True).name for league in leagues] == ["main@4"] * 4


def test_the_winner_is_the_one_that_no_finalist_beats_although_another_is_rated_higher():
    league = six_snapshots([0] * 6)
    # main@5 crushes the older ones, but main@6 has a small edge on everybody.
    leads = {("main@5", f"main@{n}"): 2 for n in range(1, 5)}
    leads |= {("main@6", f"main@{n}"): 0.4 for n in range(1, 6)}
    random = np.random.default_rng(0)

    def returns(lineup):
        a, b = (player.name for player in lineup)
        return random.gumbel(size=2) + np.array([leads.get((a, b), 0), leads.get((b, a), 0)])

    league.returns = returns
    state = league.run().state
    assert state.frozen["main@5"].rating > state.frozen["main@6"].rating
    assert state.best(True).name == "main@6"


def test_a_clear_winner_needs_few_matches_and_equals_keep_to_the_budget():
    clear, equal = (six_snapshots(own).run().state for own in ([0] * 5 + [4], [1] * 6))
    assert clear.playoff.matches <= 1000 < 3000 < equal.playoff.matches <= 0.04 * equal.matches
    assert six_snapshots([1] * 6, 0, "spec.ratings.share=0").run().state.playoff.matches == 0


def test_where_nobody_wins_the_close_ones_play_further_seeds():
    state = six_snapshots([1, 2, 3, 3.15, 3, 3], 1, has_winner=False).run().state
    assert state.best(False).name == "main@4"
    assert state.frozen["main@4"].matches > 300 > state.frozen["main@1"].matches


def test_players_that_are_tied_to_a_side_are_told_apart_by_their_rivals():
    players = "spec.players=[{name: main, sides: [first], snapshot: {everySteps: 1000}}]"
    state = six_snapshots([-1, -1, 0, 0.3, 0, 0], 1, players).run().state
    assert (state.best(True).name, state.playoff.matches > 0) == ("main@4", True)


def test_a_lucky_newcomer_is_not_the_best_until_it_has_shown_it():
    state = Simulation().freeze("main", 12).state
    for number, player in enumerate(state.pool[1:]):
        player.matches, player.rating, player.interval = 16, 2100 + number, (1800, 2400)
    proven = state.frozen["main@1"]
    proven.matches, proven.rating, proven.interval = 900, 2000, (1975, 2025)
    assert state.best(True) is proven
    assert "main@1" in [row.name for row in leaderboard(state, Simulation().rules)]


def test_during_training_spare_matches_go_to_the_top():
    league = Simulation("spec.stop.steps=60000", "spec.ratings={share: 0.5, minMatches: 16}")
    league.strength = lambda player: 2.0 * (player.name in ("main@2", "main@3"))
    league.freeze("main", 10)
    while not league.state.stopped:
        league.play(league.plan.next_ticket(["main"]))
    pairs = Counter(frozenset(ticket.lineups[0]) for ticket in league.of_purpose("rating"))
    assert pairs[frozenset(["main@2", "main@3"])] > 0.25 * pairs.total()


def test_a_playoff_resumes_and_is_played_again_for_a_newcomer_or_after_more_training():
    league = six_snapshots([1, 2, 3, 3.3, 3, 3])
    play, saves = league.play, []

    def play_and_save(ticket):
        if league.state.playoff and league.state.playoff.finalists and not saves:
            saves.append(league.state.model_dump_json())
        play(ticket)

    league.play = play_and_save
    league.run()
    resumed = six_snapshots([1, 2, 3, 3.3, 3, 3], state=LeagueState.model_validate_json(saves[0]))
    state = resumed.run().state
    assert state.playoff.winner == "main@4"

    state.add_frozen(FrozenPlayer(name="guest", weights="7000", added=True))
    assert state.playoff == PlayoffState()
    assert six_snapshots([1, 2, 3, 3.3, 3, 3, 6], state=state).run().state.playoff.winner == "guest"
    assert Simulation(state=state).state.playoff is None


@pytest.mark.parametrize("opponent", ["random", "mcts:5"])
def test_an_evaluation_counts_for_the_snapshot_of_the_same_weights(opponent):
    def last(*more):
        settings = f"spec.evaluation={{matches: 600, everySteps: 10000, opponents: ['{opponent}']}}"
        return Simulation(settings, *more).run().state.frozen["main@2"]

    counted, greedy = last(), last("spec.evaluation.greedy=true")
    assert (counted.evaluation_matches, greedy.evaluation_matches) == (600, 0)
    assert counted.rating_matches >= 100
    assert np.ptp(counted.interval) < np.ptp(greedy.interval)
