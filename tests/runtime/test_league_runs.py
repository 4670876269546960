"""Whole leagues in one process."""

import pytest

import kubeleague
from kubeleague import InputError
from kubeleague.evaluation.versus import versus
from kubeleague.saved.league import Segment, open_league
from kubeleague.store.folder import Folder
from kubeleague.store.record import WriterId
from kubeleague.store.writer import StoreWriter
from tests.support.leagues import MANY_AT_ONCE, cli, saved, small, train, write_manifest


def test_a_league_learns_and_rates_its_snapshots_above_the_anchor(trained_store):
    ratings = {row.name: row.rating for row in saved(trained_store).standings()}
    assert ratings["random"] == 1500
    assert ratings["main@3"] > 1650
    assert versus(trained_store, "main", "random", 400, greedy=True, seed=0).score > 0.8


def test_the_history_holds_every_training_match_once(trained_store):
    store, league = open_league(trained_store)
    name, tallies = league.history, []
    while name:
        segment = Segment.model_validate_json(store.file(name))
        name, tallies = segment.previous, tallies + segment.tallies
    assert sum(t.matches for t in tallies if t.purpose == "training") == league.state.matches
    assert sum(t.matches for t in tallies if t.purpose == "rating") == league.state.rating_matches


@pytest.mark.parametrize("place", ["folder", pytest.param("bucket", marks=pytest.mark.s3)])
def test_a_second_run_resumes_with_its_pool(place, tmp_path, request):
    store = request.getfixturevalue("bucket") if place == "bucket" else tmp_path
    first = train(store)
    before = saved(store).state
    second = train(store, "spec.stop.steps=40000")
    after = saved(store).state

    assert 20_000 <= first.steps < 21_000
    assert 40_000 <= second.steps < 41_000
    assert len(after.frozen) > len(before.frozen)
    for name, player in before.frozen.items():
        assert after.frozen[name].weights == player.weights
        assert after.frozen[name].matches >= player.matches
    assert kubeleague.load(store, "main@1").act([0] * 27)[0] in range(9)


def test_running_a_finished_league_changes_nothing(tmp_path):
    first = train(tmp_path)
    files = sorted(tmp_path.rglob("*"))
    assert train(tmp_path) == first
    assert sorted(tmp_path.rglob("*")) == files


def test_a_seed_gives_the_same_bits_in_every_process(tmp_path, monkeypatch):
    def outcome(store):
        return saved(store).state.model_dump(exclude={"seconds"})

    train(tmp_path / "here")
    train(tmp_path / "other-seed", "spec.seed=1")
    monkeypatch.setenv("PYTHONHASHSEED", "123")
    cli("run", write_manifest(tmp_path), "--serial", "--store", tmp_path / "there", check=True)
    assert outcome(tmp_path / "there") == outcome(tmp_path / "here")
    assert outcome(tmp_path / "other-seed") != outcome(tmp_path / "here")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("metadata.name=other", "metadata.name: .* was made with small, not other"),
        ("spec.game.name=connect-four", "spec.game.name: "),
        (
            "spec.players.0.model.hidden=[8]",
            r"players\[0\].model.hidden: .* with \[64\], not \[8\]",
        ),
        ("spec.players=[{name: a}, {name: main, scripted: random}]", r"players\[1\].scripted: "),
    ],
)
def test_a_change_that_would_break_the_store_is_refused(trained_store, override, message):
    with pytest.raises(InputError, match=message):
        train(trained_store, override)


def test_a_store_in_use_is_refused_unless_it_is_taken_over(tmp_path):
    train(tmp_path)
    elsewhere = WriterId.of_this_process().model_copy(update={"host": "elsewhere"})
    rival = StoreWriter(Folder(str(tmp_path)), elsewhere)
    rival.commit(rival.previous.content, rival.previous.files, closed=False)
    longer = small("spec.stop.steps=25000")
    with pytest.raises(InputError, match=r"is in use by process .* --take-over"):
        kubeleague.run(longer, tmp_path, serial=True)
    assert kubeleague.run(longer, tmp_path, serial=True, take_over=True).steps >= 25_000


def test_a_run_that_could_not_close_does_not_lock_its_own_process_out(tmp_path):
    train(tmp_path, "spec.stop.steps=1000")
    earlier = StoreWriter(Folder(str(tmp_path)), WriterId.of_this_process())
    earlier.commit(earlier.previous.content, earlier.previous.files, closed=False)
    assert train(tmp_path, "spec.stop.steps=5000").steps >= 5000


def test_a_one_sided_game_is_learnt_and_compared_by_return(tmp_path):
    result = train(tmp_path, "spec.game.name=openspiel:catch", "spec.stop.steps=100000")
    returns = {row.name: row.mean_return for row in result.standings}
    assert returns["main"] > 0.5 > 0 > returns["random"]
    assert result.evaluation.win_rate is None


@pytest.mark.parametrize("game", ["kuhn_poker(players=3)", "tiny_hanabi", "blackjack", "euchre"])
def test_games_of_any_number_of_seats_run_to_the_end(tmp_path, game):
    result = train(tmp_path, f"spec.game.name=openspiel:{game}", "spec.stop={matches: 1000}")
    assert result.matches >= 1000
    assert min(row.matches for row in result.standings) >= 100


def test_two_learning_players_train_side_by_side(tmp_path):
    settings = "model: {hidden: [8]}, ppo: {batchSize: 512}"
    result = train(tmp_path, f"spec.players=[{{name: a, {settings}}}, {{name: b, {settings}}}]")
    assert {row.name for row in result.standings} == {"a", "a@1", "b", "b@1", "random"}
    own_steps = [player.steps for player in saved(tmp_path).state.learning.values()]
    assert sum(own_steps) == result.steps
    assert own_steps[0] == pytest.approx(own_steps[1], rel=0.1)


def test_a_league_of_three_roles_resets_its_exploiter_and_keeps_its_pool_bounded(tmp_path):
    own = "model: {hidden: [8]}, ppo: {batchSize: 512}, snapshot: {everySteps: 3000}"
    roles = {"main": "main", "mx": "mainExploiter", "lx": "leagueExploiter"}
    players = ", ".join(f"{{name: {name}, role: {role}, {own}}}" for name, role in roles.items())
    pool = "spec.pool={maxSize: 6, retainWeights: false}"
    train(tmp_path, f"spec.players=[{players}]", pool, MANY_AT_ONCE, "spec.stop.steps=45000")
    store, league = open_league(tmp_path)
    main, exploiter, _ = league.state.learning.values()
    assert (main.incarnation, len(league.state.pool)) == (1, 6)
    assert exploiter.incarnation >= exploiter.snapshots >= 4
    learners = Segment.model_validate_json(store.file(league.history)).learners
    assert min(learner.samples for learner in learners) > 4000  # Counted on across resets.
    retired = next(row.name for row in league.standings() if row.retired)
    with pytest.raises(InputError, match=r"was retired, and pool\.retainWeights is false"):
        kubeleague.load(tmp_path, retired)


def test_live_players_learn_from_the_same_matches(tmp_path):
    own = "model: {hidden: [8]}, ppo: {batchSize: 512}, opponents: {strategy: live}"
    result = train(tmp_path, f"spec.players=[{{name: a, {own}}}, {{name: b, {own}}}]")
    store, league = open_league(tmp_path)
    assert [player.steps for player in league.state.learning.values()] == [result.steps] * 2
    learners = Segment.model_validate_json(store.file(league.history)).learners
    assert [each.samples for each in learners] == pytest.approx([result.steps / 2] * 2, rel=0.15)


def test_nobody_learns_from_the_opening_moves(tmp_path):
    settings = "spec.game.openingMoves=4", "spec.players.0.opponents.strategy=self"
    result = train(tmp_path, *settings, "spec.players.0.ppo.batchSize=512")
    store, league = open_league(tmp_path)
    (learner,) = Segment.model_validate_json(store.file(league.history)).learners
    assert learner.samples == pytest.approx(result.steps - 4 * result.matches, abs=1000)


def test_the_tightest_lag_cap_still_makes_progress(tmp_path):
    train(tmp_path, "spec.players.0.ppo.maxLag=0", "spec.stop.steps=40000")
    store, league = open_league(tmp_path)
    (learner,) = Segment.model_validate_json(store.file(league.history)).learners
    assert learner.updates >= 5
    assert learner.dropped_samples > 0
    assert learner.metrics["policy_lag"] == 0


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["game.name=openspiel:kuhn_poker", "evaluation.opponents=['mcts:5']"], "would see what"),
        (["game.name=openspiel:catch", "stop.winRate=0.5"], "spec.stop.winRate: nobody wins"),
        (
            ["game.outcome=none", "players.0.snapshot.winRate=0.6"],
            "winRate: this goes by win rates",
        ),
        (["players.0.opponents.strategy=live"], "live needs another learning player"),
        (["game.name=openspiel:hearts", "players.0.opponents.strategy=nash"], "two sides, not 4"),
        (["pool.pinned=[mian@2]"], r"pinned\[0\]: no learning player is 'mian'; did you mean"),
    ],
)
def test_what_the_game_cannot_do_is_refused_before_a_store_is_made(tmp_path, overrides, message):
    with pytest.raises(InputError, match=message):
        train(tmp_path / "store", *(f"spec.{override}" for override in overrides))
    assert not (tmp_path / "store").exists()
