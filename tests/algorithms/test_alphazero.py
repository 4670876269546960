import json

import numpy as np
import pytest
import torch

from kubeleague import load, run
from kubeleague.algorithms.alphazero.trajectory import Position, Trajectory
from kubeleague.data import replay_buffer
from kubeleague.data.replay_buffer import ReplayBuffer
from kubeleague.errors import InputError
from kubeleague.evaluation.versus import versus
from kubeleague.games.builtin.connect_four import ConnectFour
from kubeleague.games.user_code import Trust
from kubeleague.networks.network import ValueHead
from kubeleague.networks.weights import Networks, unpack_tensors
from kubeleague.reports.league import league_report
from kubeleague.saved.league import open_league
from tests.support.algorithms import trainer_for
from tests.support.leagues import config_of, on_defaults
from tests.support.tree_games import RandomTree

QUICK = "spec.evaluation.matches=0", "spec.ratings={share: 0, minMatches: 2}"
SMALL = "{name: main, alphazero: {simulations: 4, minibatchSize: 32}, model: {hidden: [32]}}"


def train(store, game, steps, *overrides, player=SMALL, **params):
    league = on_defaults(game, steps, f"spec.players=[{player}]", *QUICK, *overrides, **params)
    return run(league, store, serial=True)


def networks_of(store, player="main"):
    reader, league = open_league(store)
    return Networks.from_bytes(reader.file(league.weights_of(player)), None)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alphazero")
    train(folder, "openspiel:tic_tac_toe", 20_000, player="{name: main, alphazero: {}}")
    return folder


def test_the_defaults_learn_tic_tac_toe(store):
    bare, searching = (versus(store, p, "random", 400) for p in ("main+search:0", "main"))
    assert 0.75 < bare.score < searching.score
    assert searching.losses <= 4
    assert (bare.simulations, searching.simulations) == ({}, {"main": 16})


def test_a_board_gets_a_resnet_and_the_tables_say_that_it_searches(store, kubeleague):
    (network,) = networks_of(store)
    assert network.architecture.model.type == "resnet"
    assert all("Simulations" in kubeleague(command, store)[1] for command in ("standings", "pool"))
    rows = json.loads(kubeleague("standings", store, "--json")[1])["players"]
    assert {(row["kind"], row["simulations"]) for row in rows} == {
        ("learning", 16),
        ("snapshot", 16),
        ("scripted", 0),
    }


def test_a_call_with_only_an_observation_gets_the_bare_network(store, kubeleague, tmp_path):
    empty_board = [1] * 9 + [0] * 18
    assert load(store).act(empty_board, [0] * 8 + [1], seat=0)[0] == 8
    status, _, errors = kubeleague("export", store, "--seat=player_0", "-o", "main.onnx")
    assert status == 0, errors
    assert (tmp_path / "main.onnx").stat().st_size > 100_000


def test_a_resumed_player_keeps_its_optimiser_and_takes_the_manifests_simulations(tmp_path):
    def counts():
        reader, league = open_league(tmp_path)
        tensors, note = unpack_tensors(
            reader.file(league.state.learning["main"].checkpoint.training)
        )
        return json.loads(note)["updates"], int(tensors["0/0/step"])

    train(tmp_path, "openspiel:tic_tac_toe", 5000)
    updates, steps = counts()
    train(tmp_path, "openspiel:tic_tac_toe", 10_000, "spec.players.0.alphazero.simulations=6")
    assert counts()[0] > updates > 0
    assert counts()[1] == steps * counts()[0] // updates
    assert networks_of(tmp_path).architecture.simulations == 6


@pytest.mark.parametrize(
    "params",
    [{"turns": [0, 0], "chance": True}, {"turns": [1, 2, 0], "pays_early": True}],
    ids=["one seat with chance", "three seats with early rewards"],
)
def test_the_bare_network_learns_the_best_first_move(tmp_path, params):
    game, random_moves = "python:tests.support.tree_games:RandomTree", "alphazero.randomMoves=1"
    train(tmp_path, game, 8000, f"spec.players.0.{random_moves}", **params)
    mover = params["turns"][0]
    best = RandomTree(1, **params).action_values(1)[:, mover].argmax()
    assert load(tmp_path).act(0, seat=mover, greedy=True)[0] == best


@pytest.mark.parametrize(
    ("game", "override"),
    [
        ("connect-four", "spec.game.maxSteps=12"),
        ("pgx:tic_tac_toe", "spec.seed=0"),
        ("pettingzoo:pettingzoo.classic.tictactoe_v3", "spec.game.perfectInformation=true"),
    ],
)
def test_every_adapter_trains(tmp_path, game, override):
    train(tmp_path, game, 300, override, "spec.actors.matches=8")
    (network,) = networks_of(tmp_path)
    assert not network.value.is_blank


def test_the_first_updates_on_a_large_board_leave_the_units_working():
    config = config_of(
        "spec.game.name=openspiel:othello", "spec.players=[{name: main, alphazero: {}}]"
    )
    trainer, random = trainer_for(config), np.random.default_rng(0)
    cells = np.pad(random.integers(3, size=(1024, 4, 4)), ((0, 0), (2, 2), (2, 2)))
    boards = np.eye(3, dtype=np.uint8)[cells].transpose(0, 3, 1, 2)
    samples = {
        "observation/": boards.copy(),
        "seat": np.zeros(1024, np.int16),
        "policy": np.full((1024, 65), 1 / 65, np.float16),
        "returns": random.normal(size=(1024, 2)).astype(np.float32),
    }
    for _ in range(8):
        trainer.step({0: samples})
    (network,) = trainer.networks
    features = network.features({"": torch.from_numpy(samples["observation/"])})
    assert (features > 0).any(0).float().mean() > 0.95


def test_a_time_limit_bootstraps_the_value(tmp_path, monkeypatch):
    """A match pays at most 4, and the network values every position at 100."""
    monkeypatch.setattr(ValueHead, "to_returns", lambda _, values: torch.full_like(values, 100))
    game = "python:tests.support.tree_games:Endless"
    train(tmp_path, game, 200, "spec.game.perfectInformation=true")
    (network,) = networks_of(tmp_path)
    assert 100 < network.value.mean < 103


def test_self_play_with_a_network_for_each_seat_starts_with_random_moves(tmp_path):
    player = {
        "name": "main",
        "alphazero": {"simulations": 2, "minibatchSize": 1, "randomMoves": 10_000},
        "networks": [{"name": "own", "seats": ["first"]}],
        "opponents": {"strategy": "self"},
    }
    assert train(tmp_path, "connect-four", 200, "spec.actors.matches=4", player=player).matches
    assert all(network.value.is_blank for network in networks_of(tmp_path))


def test_ppo_goes_on_from_alphazeros_weights_without_its_search(store, tmp_path):
    player = f"{{name: main, ppo: {{}}, model: {{type: resnet}}, checkpoint: {{store: {store}}}}}"
    train(tmp_path, "openspiel:tic_tac_toe", 100, player=player)
    assert networks_of(tmp_path).architecture.simulations == 0


def test_the_error_for_ppos_weights_names_the_model_that_takes_them(tmp_path):
    train(tmp_path / "ppo", "connect-four", 100, player="{name: main}")
    player = f"{{name: main, alphazero: {{}}, checkpoint: {{store: {tmp_path / 'ppo'}}}}}"
    with pytest.raises(InputError, match=r'made with `model: {"type":"mlp"}`'):
        train(tmp_path / "new", "connect-four", 100, player=player)
    train(tmp_path / "new", "connect-four", 100, "spec.players.0.model={type: mlp}", player=player)


def test_a_long_match_is_trained_on_before_it_ends(tmp_path):
    settings = "spec.players.0.alphazero={valueLambda: 0, randomMoves: 0, minibatchSize: 1}"
    assert train(tmp_path, "connect-four", 16, "spec.actors.matches=4", settings).matches == 0
    (network,) = networks_of(tmp_path)
    assert network.body.inputs[0].normaliser.mean.any()


def test_the_oldest_positions_of_a_running_match_bootstrap_from_the_newest_search():
    match = Trajectory()
    for value in (0, 0, 8):
        match.positions.append(Position(0, {}, np.array([value])))
        match.add_step(np.array([1]), discount=1)
    ((_, row),) = match.take_oldest(1, trace_decay=0.5)
    assert (row["returns"], len(match.positions)) == (0.5 * (1 + 0.5 * (1 + 8)), 2)


def test_value_targets_are_lambda_returns():
    match = Trajectory()
    for values, steps in (([0.2, -0.2], [[1, 0], [0, 2]]), ([0.6, -0.6], [[4, -4]])):
        match.positions.append(Position(0, {}, np.array(values)))
        for rewards in steps:
            match.add_step(np.array(rewards), discount=0.5)
    first, last = (row["returns"] for _, row in match.samples(np.array([2, 0]), trace_decay=0.75))
    assert last == pytest.approx([0.15 + 0.75 * 5, -0.15 - 0.75 * 4])
    assert first == pytest.approx([0.05 + 0.75 * (1 + 3.9 / 4), -0.05 + 0.75 * (1 - 3.15 / 4)])


def test_connect_fours_symmetry_is_the_mirrored_match():
    game, slots, ((cells, columns),) = ConnectFour(2), np.arange(2), ConnectFour.symmetries
    game.reset(slots, slots, [{}, {}])
    for column in (0, 0, 1, 5, 2):
        game.step(slots, [{"": np.repeat([column, columns[column]], 2)}])
    seen, mirrored = game.observe(0, game.movers(slots)).observations[""].reshape(2, -1)
    assert seen[cells].tolist() == mirrored.tolist() != seen.tolist()


def test_the_replay_buffer_draws_from_its_newest_samples_and_widens_its_types():
    buffer, random = ReplayBuffer(5), np.random.default_rng(0)
    buffer.add({"seat": np.arange(4, dtype=np.uint8)})
    buffer.add({"seat": np.array([4.5, 5, 6], np.float32)})
    assert set(buffer.draw(200, 100, random)["seat"]) == {2, 3, 4.5, 5, 6}
    assert set(buffer.draw(200, 2, random)["seat"]) == {5, 6}


def test_a_replay_buffer_that_widens_its_types_keeps_to_its_bytes(monkeypatch):
    monkeypatch.setattr(replay_buffer, "_MAX_BYTES", 16)
    buffer = ReplayBuffer(100)
    buffer.add({"seat": np.arange(19, dtype=np.uint8)})
    buffer.add({"seat": np.array([0.5], np.float32)})
    assert set(buffer.draw(200, 100, np.random.default_rng(0))["seat"]) == {16, 17, 18, 0.5}


def test_the_report_shows_what_search_is_worth(store):
    report = league_report(*open_league(store), 16, 1, Trust())
    sections = {section.title: section for section in report.sections}
    bare, deeper = sections["Search"].table.rows
    assert (bare[1], deeper[1]) == ("main@1+search:0", "main@1+search:64")
    assert float(bare[3]) >= 0.5
    assert "Samples in the replay buffer" in sections["Training: alphazero"].charts
    (first_move,) = sections["Replays"].replays[0]["scenes"][1]["predictions"].values()
    assert sum(own["probability"] for own in first_move["options"]) == pytest.approx(1, abs=0.01)
