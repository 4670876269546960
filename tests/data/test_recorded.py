"""Recorded play, as `imitation.data` reads it."""

import json

import gymnasium
import minari
import numpy as np
import pytest
from minari.data_collector import EpisodeBuffer

from kubeleague import InputError
from kubeleague.data.recorded import npz
from kubeleague.data.samples import concatenate
from kubeleague.store.bucket import Bucket
from tests.support.leagues import config_of, own_game

ROWS = 50


def arrays():
    random = np.random.default_rng(0)
    masks = random.random((ROWS, 9)) < 0.7
    masks[:, 4] = True
    return {
        "observations": random.integers(2, size=(ROWS, 3, 3, 3)).astype(np.float32),
        "actions": np.full(ROWS, 4),
        "masks": masks,
        "seats": np.arange(ROWS) % 2,
        "returns": random.normal(size=ROWS),
        "matches": np.arange(ROWS) // 7,
    }


def read(data, *overrides, **fields):
    imitation = json.dumps({"data": str(data)} | fields)
    config = config_of(f"spec.players.main.imitation={imitation}", *overrides)
    algorithm = config.algorithm("main", is_cloning=True)
    dataset = algorithm._dataset(config.spec.players[0].imitation, config.architecture("main"))
    return concatenate([samples[0] for samples in dataset])


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(npz, "_MAX_CHUNK_ROWS", 16)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    np.savez(file := tmp_path_factory.mktemp("clean") / "games.npz", **arrays())
    return read(file)


def assert_same(samples, others):
    assert samples.keys() == others.keys()
    for name, values in samples.items():
        np.testing.assert_array_equal(values, others[name], name)


def test_the_rows_arrive_in_order(clean):
    np.testing.assert_array_equal(clean["observation/"], arrays()["observations"])
    np.testing.assert_array_equal(clean["return"], arrays()["returns"])


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("observations", lambda a: a.reshape(ROWS, 27).astype(">f8")),
        ("observations", np.asfortranarray),
        ("actions", lambda a: a[:, None].astype(float)),
        ("masks", lambda a: a.astype(np.int8)),
        ("seats", lambda a: np.array(["player_0", "player_1"])[a]),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_samples(tmp_path, clean, name, change):
    given = arrays() | {name: change(arrays()[name]), "infos": np.array([{}])}
    np.savez_compressed(tmp_path / "games.npz", **given)
    assert_same(read(tmp_path / "games.npz"), clean)


def test_a_folder_of_files_is_read_in_order(tmp_path, clean):
    for number, rows in enumerate([slice(20), slice(20, None)]):
        np.savez(tmp_path / f"{number}.npz", **{name: a[rows] for name, a in arrays().items()})
    (tmp_path / "._0.npz").write_text("macOS")
    assert_same(read(tmp_path), clean)
    assert len(read(tmp_path / "1*.npz")["seat"]) == ROWS - 20


@pytest.mark.s3
def test_a_bucket_gives_the_same_samples(tmp_path, bucket, clean):
    np.savez_compressed(tmp_path / "games.npz", **arrays())
    Bucket(bucket).create("games.npz", (tmp_path / "games.npz").read_bytes())
    assert_same(read(f"{bucket}/games.npz"), clean)
    with pytest.raises(InputError, match=r"other\.npz does not exist"):
        read(f"{bucket}/other.npz")


def with_value(name, value):
    changed = arrays()[name].astype(np.result_type(arrays()[name], value))
    changed[37] = value
    return {name: changed}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"observations": np.zeros((ROWS, 9))}, r"'observations', row 0: it has the shape \[9\]"),
        (with_value("observations", np.nan), "'observations', row 37: it holds nan"),
        (with_value("returns", np.inf), "'returns', row 37: it holds inf"),
        (with_value("actions", 9), "'actions', row 37: it holds 9, which is illegal"),
        (with_value("actions", 4.5), "'actions', row 37: it holds 4.5"),
        (with_value("masks", False), "'actions', row 37: the action 4 is illegal by its mask"),
        (with_value("seats", 2), "'seats', row 37"),
        ({"actions": np.array([{}] * ROWS)}, "'actions' holds pickled objects"),
        ({"actions": np.zeros(ROWS - 1)}, "each array needs one row for each decision"),
        ({"masks": None, "mask": arrays()["masks"]}, "did you mean 'masks'"),
        ({"observations": None}, "it has no array 'observations'"),
    ],
)
def test_bad_data_is_refused_with_its_array_and_row(tmp_path, changes, words):
    given = {name: values for name, values in (arrays() | changes).items() if values is not None}
    np.savez(tmp_path / "games.npz", **given)
    with pytest.raises(InputError, match=rf"imitation\.data: .*games\.npz: .*{words}"):
        read(tmp_path / "games.npz")


def test_a_damaged_file_is_refused(tmp_path):
    np.savez(file := tmp_path / "games.npz", **arrays())
    file.write_bytes(file.read_bytes()[:3000])
    with pytest.raises(InputError, match=r"cannot read .* as an \.npz file"):
        read(file)


def test_a_nested_space_has_an_array_for_each_path(tmp_path):
    given = {
        "observations/menu/0": np.ones((3, 4)),
        "observations/menu/1": np.full((3, 2), 2),
        "actions/dish": np.arange(3),
        "actions/extras/0": np.ones((3, 2)),
    }
    np.savez(tmp_path / "games.npz", **given)
    samples = read(tmp_path / "games.npz", own_game("Order"))
    assert samples["action/dish"].tolist() == [0, 1, 2]
    assert np.isnan(samples["return"]).all()


def test_replays_give_one_players_moves_and_returns(kubeleague, trained_store, tmp_path):
    kubeleague("replay", trained_store, "mcts:100", "random", "-o", "match.json")
    replay = json.loads((tmp_path / "match.json").read_text())
    samples = read(tmp_path / "match.json", players=["mcts:100"])
    assert samples["action/"].tolist() == [step["player_0"][""] for step in replay["steps"][::2]]
    assert samples["return"][-1] == replay["returns"]["player_0"] == 1
    assert samples["mask/"].sum(1).tolist() == [9, 7, 5, 3, 1][: len(samples["seat"])]
    with pytest.raises(InputError, match="holds no decision by human"):
        read(tmp_path / "match.json", players=["human"])
    with pytest.raises(InputError, match="a match of another game"):
        read(tmp_path / "match.json", "spec.game.name=connect-four")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_minari_dataset(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    seen, ends = np.arange(12, dtype=np.float32).reshape(3, 4) / 100, [False, True]
    episode = EpisodeBuffer(
        observations=seen, actions=[1, 0], rewards=[1, 2], terminations=ends, truncations=ends
    )
    minari.create_dataset_from_buffers("pole/test-v0", [episode], gymnasium.make("CartPole-v1"))
    samples = read("minari:pole/test-v0", "spec.game.name=gymnasium:CartPole-v1")
    np.testing.assert_array_equal(samples["observation/"], seen[:2])
    assert samples["return"] == pytest.approx([1 + 0.99 * 2, 2])
    with pytest.raises(InputError, match="run `minari download pole/other-v0`"):
        read("minari:pole/other-v0", "spec.game.name=gymnasium:CartPole-v1")
