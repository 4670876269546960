"""Players from another store or a weights file."""

import os
import shutil

import pytest
import safetensors.torch
import torch

import kubeleague
from kubeleague import InputError
from kubeleague.evaluation.versus import versus
from kubeleague.saved.league import open_league
from kubeleague.spec.wire.addresses import secret_prefix
from tests.support.leagues import saved, train, write_manifest

BRIEFLY = "spec.stop.steps=5000"


def with_guest(fields):
    return f"spec.players=[{{name: main, model: {{hidden: [8]}}}}, {{name: guest, {fields}}}]"


def tensors_of(store, player="main"):
    reader, league = open_league(store)
    return safetensors.torch.load(reader.file(league.find(player).weights))


def test_a_frozen_guest_is_copied_once_and_is_trained_against_rated_and_measured(
    trained_store, tmp_path
):
    source, store = shutil.copytree(trained_store, tmp_path / "old"), tmp_path / "new"
    guest = with_guest(f"anchor: true, checkpoint: {{store: {source}, player: main@2}}")
    train(store, guest, BRIEFLY)
    shutil.rmtree(source)
    result = train(store, guest)

    rows = {row.name: row for row in result.standings}
    assert (rows["guest"].kind, rows["guest"].rating) == ("imported", 1500)
    assert rows["main"].rating < 1500
    assert result.evaluation.opponents[0].opponent == "guest"
    assert saved(store).state.payoffs.matches("main", "guest") > 400
    torch.testing.assert_close(tensors_of(store, "guest"), tensors_of(trained_store, "main@2"))
    with pytest.raises(InputError, match=r"players\[1\].checkpoint: .* main@2 of .*, not main@3"):
        train(store, guest.replace("main@2", "main@3"))


def test_a_warm_start_plays_well_from_its_first_step_and_learns_on(trained_store, tmp_path):
    train(tmp_path, f"spec.players.0.checkpoint.store={trained_store}", BRIEFLY)
    assert versus(tmp_path, "main", "random", 400, greedy=True, seed=0).score > 0.8
    name = "networks.0.policy.weight"
    assert not tensors_of(tmp_path)[name].equal(tensors_of(trained_store)[name])


def test_a_plain_file_beside_the_manifest_needs_no_value_head(trained_store, tmp_path):
    tensors = {name: t for name, t in tensors_of(trained_store).items() if ".value." not in name}
    safetensors.torch.save_file(tensors, tmp_path / "cloned.safetensors")
    (folder := tmp_path / "manifests").mkdir()
    guest = with_guest("model: {hidden: [64]}, checkpoint: {weights: ../cloned.safetensors}")
    kubeleague.run(write_manifest(folder, guest, BRIEFLY), tmp_path / "store", serial=True)
    assert versus(tmp_path / "store", "guest", "random", 400, greedy=True, seed=0).score > 0.8


def test_a_guest_may_be_tied_to_one_of_its_sides(trained_store, tmp_path):
    train(
        tmp_path, with_guest(f"sides: [player_1], checkpoint: {{store: {trained_store}}}"), BRIEFLY
    )
    (side,) = versus(tmp_path, "guest", "random", 400, greedy=True, seed=0).sides
    assert (side.side, side.score > 0.7) == ("player_1", True)


@pytest.mark.s3
def test_a_bucket_is_read_with_the_keys_of_the_players_own_secret(bucket, tmp_path, monkeypatch):
    train(bucket, BRIEFLY)
    for name in ("AWS_ENDPOINT", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(secret_prefix("s") + name, os.environ[name])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "that of another bucket")
    train(tmp_path, with_guest(f"checkpoint: {{store: '{bucket}', secretName: s}}"), BRIEFLY)
    assert "guest" in saved(tmp_path).state.frozen


@pytest.mark.parametrize(
    ("fields", "game", "message"),
    [
        (
            "checkpoint: {store: OLD}",
            "connect_four",
            r"its observation space is .*, but the game's is",
        ),
        (
            "checkpoint: {store: OLD}, model: {hidden: [32]}",
            None,
            r"shape \[64, 27\], but the model needs \[32, 27\]",
        ),
        (
            "checkpoint: {store: OLD}, model: {hidden: [64, 64]}",
            None,
            "it lacks the model's tensor",
        ),
        (
            "checkpoint: {store: OLD, player: main@33}",
            None,
            "has no player 'main@33'; did you mean",
        ),
        ("checkpoint: {store: OLD, player: random}", None, "random is scripted"),
        ("checkpoint: {store: OLD}, role: main", None, r'made with `model: {"hidden":\[64\]}`'),
        ("checkpoint: {weights: OLD}", None, "is a folder; name a store with `store`"),
        ("checkpoint: {store: nowhere}", None, "there is no store at"),
        (
            "checkpoint: {weights: nothing.safetensors}",
            None,
            "there is no file nothing.safetensors",
        ),
        ("checkpoint: {weights: pyproject.toml}", None, "this is no safetensors file"),
    ],
)
def test_a_mismatch_is_named_before_a_store_is_made(trained_store, tmp_path, fields, game, message):
    guest = with_guest(fields.replace("OLD", str(trained_store)))
    with pytest.raises(InputError, match=rf"^spec.players\[1\].checkpoint: .*{message}"):
        train(tmp_path / "store", guest, f"spec.game.name=openspiel:{game or 'tic_tac_toe'}")
    assert not (tmp_path / "store").exists()
