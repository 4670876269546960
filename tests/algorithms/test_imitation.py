import numpy as np
import pytest

from kubeleague import InputError, load, run
from kubeleague.algorithms.imitation import trainer as imitation_trainer
from kubeleague.algorithms.imitation.data_trainer import DataTrainer
from kubeleague.algorithms.ppo.trainer import PpoTrainer
from kubeleague.data.recorded import npz
from kubeleague.league.state import LeagueState
from tests.support.leagues import MANY_AT_ONCE, on_defaults, saved

QUICK = "spec.evaluation.matches=0", "spec.ratings={share: 0, minMatches: 2}", MANY_AT_ONCE
SMALL = "model: {hidden: [16]}"
FAST = "minibatchSize: 32, learningRate: 0.02"


class Contrarian:
    """Answers each cue wrongly, which no reward would teach."""

    def act(self, observation, mask):
        return 1 - observation


@pytest.fixture
def data(tmp_path):
    """The contrarian's play, as an `imitation` section."""
    cues = np.random.default_rng(0).integers(2, size=3000)
    arrays = {"returns": 5.0 * cues, "matches": np.arange(3000) // 5}
    np.savez(tmp_path / "games.npz", observations=cues, actions=1 - cues, **arrays)
    return f"imitation: {{data: {tmp_path / 'games.npz'}, samples: 5000, {FAST}}}"


def train(folder, *players, steps=1, game="Cue", more=()):
    listed = ", ".join(f"{{{player}}}" for player in players)
    league = on_defaults(game, steps, f"spec.players=[{listed}]", *QUICK, *more)
    return run(league, folder / "store", serial=True)


def answers(folder, player="main"):
    policy = load(folder / "store", player)
    return [policy.act(cue, greedy=True)[0] for cue in (0, 1)]


def state_of(folder):
    return saved(folder / "store").state


def test_a_player_that_only_clones_ends_its_league_and_can_go_on_with_ppo(tmp_path, data):
    result = train(tmp_path, f"name: main, {SMALL}, {data}", steps=500)
    assert (result.stop_reason, result.steps, result.best) == ("imitation", 0, "main@1")
    assert answers(tmp_path) == [1, 0]
    assert state_of(tmp_path).learning["main"].clone.accuracy == 1
    (network,) = load(tmp_path / "store")._networks
    assert float(network.value.mean) == pytest.approx(2.5, abs=0.3)

    (tmp_path / "games.npz").unlink()
    assert train(tmp_path, f"name: main, {SMALL}, {data}, ppo: {{}}", steps=500).steps >= 500
    with pytest.raises(InputError, match="main has finished cloning"):
        train(tmp_path, f"name: main, {SMALL}, imitation: {{teacher: random}}")


def test_ppo_fits_its_value_first_and_its_pull_toward_the_clone_fades(tmp_path, data, monkeypatch):
    step, metrics = PpoTrainer.step, []
    monkeypatch.setattr(
        PpoTrainer, "step", lambda *given: metrics.append(step(*given)) or metrics[-1]
    )
    pulled = data.replace("samples: 5000", "samples: 500, klWeight: 100, klSteps: 6000")
    ppo = "ppo: {batchSize: 128, minibatchSize: 64, epochs: 2, learningRate: 0.02}"
    train(tmp_path, f"name: main, {SMALL}, {pulled}, {ppo}", steps=10_000)
    divergences = [each["clone_kl"] for each in metrics if "clone_kl" in each]
    assert divergences[:12] == [0] * 12
    assert 0 < max(divergences[:30]) < 0.05
    assert "clone_kl" not in metrics[-1]
    assert (answers(tmp_path, "main@1"), answers(tmp_path)) == ([1, 0], [0, 1])


@pytest.mark.parametrize(
    "algorithm", ["dqn: {}", "cmaes: {populationSize: 4, matches: 1}", "ppo: {}, critic: {}"]
)
def test_any_algorithm_starts_from_a_teachers_clone(tmp_path, algorithm):
    teacher = f"imitation: {{teacher: 'python:{__name__}:Contrarian', samples: 256, {FAST}}}"
    assert train(tmp_path, f"name: main, {SMALL}, {teacher}, {algorithm}", steps=700).steps >= 700
    assert answers(tmp_path, "main@1") == [1, 0]
    assert state_of(tmp_path).learning["main"].steps_at_reset < 700


def test_a_snapshot_can_teach_a_new_player(tmp_path, data):
    main, student = (
        f"name: main, {SMALL}, {data}",
        f"name: student, imitation: {{teacher: main@1, samples: 128, {FAST}}}, {SMALL}",
    )
    with pytest.raises(InputError, match="the store has no main@1 yet"):
        train(tmp_path, main, student)
    train(tmp_path, main, steps=10_000)
    assert train(tmp_path, main, student, steps=10_000).stop_reason == "imitation"
    assert answers(tmp_path, "student") == [1, 0]


@pytest.mark.parametrize("algorithm", ["", ", sac: {}", ", ppo: {}"])
def test_a_continuous_action_is_cloned_in_the_games_units(tmp_path, algorithm):
    targets = np.random.default_rng(0).uniform(110, 190, (1000, 1))
    np.savez(tmp_path / "games.npz", observations=targets, actions=300 - targets)
    imitation = f"imitation: {{data: {tmp_path}, samples: 8000, {FAST}}}"
    train(
        tmp_path,
        f"name: main, {SMALL}, {imitation}{algorithm}",
        game="python:tests.support.games:Aim",
    )
    assert load(tmp_path / "store", "main@1").act([130], greedy=True)[0] == pytest.approx(
        [170], abs=3
    )
    (network,) = load(tmp_path / "store")._networks
    assert (network.distribution.mean_std() > 0.199) == bool(algorithm)


def test_an_exploiter_starts_from_the_main_players_clone_and_is_reset_to_it(tmp_path, monkeypatch):
    reset, resets = LeagueState.reset, []
    monkeypatch.setattr(
        LeagueState, "reset", lambda *given: resets.append(given[1:]) or reset(*given)
    )
    common = f"{SMALL}, ppo: {{batchSize: 128}}, snapshot: {{everySteps: 400}}"
    main = (
        f"name: main, {common}, critic: {{}}, imitation: {{teacher: 'mcts:2', samples: 64, {FAST}}}"
    )
    train(
        tmp_path,
        main,
        f"name: x, role: mainExploiter, {common}",
        steps=5000,
        game="openspiel:tic_tac_toe",
    )
    clone = state_of(tmp_path).frozen["main@1"].weights
    assert resets[0] == ("main", clone)
    assert len(resets) > 2
    assert set(resets[1:]) == {("x", clone)}


def test_data_that_does_not_fit_is_streamed_and_an_interrupted_clone_resumes(
    tmp_path, data, monkeypatch
):
    monkeypatch.setattr(imitation_trainer, "BUFFER_ROWS", 100)
    monkeypatch.setattr(npz, "_MAX_CHUNK_ROWS", 64)
    monkeypatch.setattr("kubeleague.runtime.learner.learner._SAVE_SECONDS", 0)
    step, starts = DataTrainer.step, []

    def failing_once(trainer, batch):
        starts.append(trainer.samples)
        assert all(len(buffer) <= 100 for buffer in trainer._buffers)
        if len(starts) == 7:
            raise OSError("the machine is lost")
        return step(trainer, batch)

    monkeypatch.setattr(DataTrainer, "step", failing_once)
    with pytest.raises(OSError, match="the machine is lost"):
        train(tmp_path, f"name: main, {SMALL}, {data}")
    train(tmp_path, f"name: main, {SMALL}, {data}")
    assert starts[7] >= starts[4]
    assert answers(tmp_path) == [1, 0]


def test_held_out_matches_are_not_trained_on(tmp_path):
    """Each match has its own observation and action, so only its own rows could teach them."""
    random, matches = np.random.default_rng(0), np.arange(4000) // 20
    seen, actions = random.normal(size=(200, 4)), random.integers(2, size=200)
    np.savez(
        tmp_path / "games.npz",
        observations=seen[matches],
        actions=actions[matches],
        matches=matches,
    )
    imitation = f"imitation: {{data: {tmp_path}, samples: 20000, heldOut: 0.5, {FAST}}}"
    train(
        tmp_path, f"name: main, model: {{hidden: [64]}}, {imitation}", game="gymnasium:CartPole-v1"
    )
    assert state_of(tmp_path).learning["main"].clone.accuracy == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize(
    ("imitation", "words"),
    [
        ("data: nowhere.npz", r"imitation\.data: nowhere\.npz does not exist"),
        ("teacher: main", "main learns, but a teacher must be frozen"),
        ("teacher: rnadom", "did you mean 'random'"),
        ("teacher: 'mcts:5'", "needs an OpenSpiel game"),
    ],
)
def test_a_source_that_cannot_work_is_refused_before_a_store_is_made(tmp_path, imitation, words):
    with pytest.raises(InputError, match=words):
        train(tmp_path, f"name: main, imitation: {{{imitation}}}")
    assert not (tmp_path / "store").exists()


def test_a_player_that_has_trained_cannot_begin_to_clone(tmp_path, data):
    train(tmp_path, f"name: main, {SMALL}")
    with pytest.raises(InputError, match="main has trained without it already"):
        train(tmp_path, f"name: main, {SMALL}, {data}")


def test_cloning_starts_again_if_its_source_is_edited(tmp_path):
    def clone(teacher, samples, steps):
        imitation = f"imitation: {{teacher: '{teacher}', samples: {samples}, {FAST}}}"
        return train(tmp_path, f"name: main, {SMALL}, {imitation}", steps=steps).stop_reason

    assert clone("constant:0", 10_000, steps=600) == "steps"
    assert clone("constant:1", 256, steps=10_000) == "imitation"
    assert answers(tmp_path) == [1, 1]


def test_check_needs_no_store_for_a_teaching_snapshot(tmp_path, kubeleague):
    players = "spec.players=[{name: a}, {name: b, imitation: {teacher: a@1}}]"
    (tmp_path / "league.yaml").write_text(on_defaults("connect-four", 1, players).model_dump_json())
    assert "It clones the teacher a@1." in kubeleague("check", "league.yaml")[1]
