import json
import sys

import pytest

from kubeleague.store.folder import Folder
from kubeleague.store.record import WriterId
from kubeleague.store.writer import StoreWriter
from tests.support.leagues import own_game, train, write_manifest
from tests.support.pages import commands_of, write_files_of

AT = "spec.game: seat b, step 2 of the match with seed 0: "


@pytest.mark.parametrize(
    ("flaw", "message"),
    [
        ("range", AT + "the observation 'x' holds 7.5 at [1], outside its space Box(0.0, 1.0"),
        ("nan", AT + "the observation 'x' holds nan at [0], which is not finite"),
        ("shape", AT + "the observation 'x' has the shape (), but its space has (2,)"),
        ("wraps", AT + "the observation 'pixel' holds 300, which its space's uint8 cannot"),
        ("nesting", AT + "the observation or its mask is not nested as its space is"),
        ("mask", "the mask leaves no legal action: [0 0]"),
        ("reward", AT + "the reward holds inf, which is not finite"),
        ("info", AT + "the info 'n' is no number: 'x'"),
        ("stranger", "seat c, step 2 of the match with seed 0: it is not among"),
    ],
)
def test_check_names_the_seat_the_step_and_the_value(kubeleague, tmp_path, flaw, message):
    overrides = f"spec.game.params.flaw='{flaw}'", "spec.game.statistics=[{name: 'n'}]"
    lone = "spec.actors.matches=1"
    status, _, log = kubeleague(
        "check", write_manifest(tmp_path, own_game("Flawed"), lone, *overrides)
    )
    assert status == 2
    assert message in log


@pytest.mark.parametrize(
    ("overrides", "status", "message"),
    [
        (["game.params.flaw=endless"], 0, "warning: a match was not over after 2000 steps"),
        (["game.statistics=[{name: m}]"], 0, "warning: no info held 'm'"),
        (["game.outcome=info:score"], 2, "spec.game.outcome: no info held 'score'"),
    ],
)
def test_check_notices_what_never_comes(kubeleague, tmp_path, overrides, status, message):
    overrides = [f"spec.{override}" for override in overrides]
    result = kubeleague("check", write_manifest(tmp_path, own_game("Flawed"), *overrides))
    assert result[0] == status
    assert message in result[2]


@pytest.mark.parametrize("verb", ["check", "run"])
def test_a_model_with_the_wrong_output_is_named_before_a_store_is_made(kubeleague, tmp_path, verb):
    model = (
        "spec.players.0.model={type: 'python:tests.support.games:Features', params: {flat: true}}"
    )
    status, _, log = kubeleague(verb, write_manifest(tmp_path, own_game("Aim"), model))
    assert status == 2
    assert "for 3 rows it returned torch.float32 of shape (96,)" in log
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("arguments", "flaw", "expected"),
    [
        (["check"], "raises", 2),
        (["run"], "raises", 2),
        (["run", "--serial"], "raises later", 1),
        (["run"], "raises later", 1),
    ],
)
def test_an_exception_shows_the_users_traceback_alone(
    kubeleague, tmp_path, arguments, flaw, expected
):
    manifest = write_manifest(tmp_path, own_game("Flawed"), f"spec.game.params.flaw={flaw}")
    status, _, log = kubeleague(*arguments, manifest)
    assert status == expected
    assert log.count('File "') == 1
    assert 'games.py", line' in log
    assert "ZeroDivisionError: the user's own bug" in log


def test_a_game_gets_a_scratch_folder_an_instance_number_and_a_close(kubeleague, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "level.txt").write_text("a maze")
    overrides = f"spec.game.params.log={tmp_path / 'log'}", "spec.actors.matches=3"
    manifest = write_manifest(project, own_game("Untidy"), *overrides, "spec.stop.steps=300")
    assert kubeleague("run", manifest, "--serial")[0] == 0
    events = [line.split() for line in (tmp_path / "log").read_text().splitlines()]
    opened = sorted(name for event, name in events if event == "open")
    assert {name.partition("-")[2] for name in opened} == {"0", "1", "2"}
    assert opened == sorted(name for event, name in events if event == "close")
    assert not list(tmp_path.rglob("litter*"))


def test_a_config_map_in_the_same_file_is_importable(kubeleague, tmp_path):
    overrides = "spec.game.name=python:from_config_map:Aim", "spec.code.configMap=mine"
    manifest = write_manifest(tmp_path, *overrides)
    data = {"from_config_map.py": "from tests.support.games import Aim\nprint('chatter')"}
    config_map = {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": "mine"},
        "data": data,
    }
    manifest.write_text(f"{json.dumps(config_map)}\n---\n{manifest.read_text()}")
    status, output, log = kubeleague("check", manifest)
    assert (status, log) == (0, "chatter\n")
    assert "chatter" not in output


@pytest.mark.parametrize(
    "name", ["python:planted:make", "pettingzoo:planted", "gymnasium:planted:Game-v0", "script"]
)
def test_opening_a_strangers_store_runs_nothing(kubeleague, tmp_path, name):
    train(tmp_path / "store", "spec.stop.steps=100")
    writer = StoreWriter(Folder(str(tmp_path / "store")), WriterId.of_this_process())
    content = writer.previous.content
    if name == "script":
        content["state"]["frozen"]["random"]["script"] = "python:planted:Player"
    else:
        content["spec"]["game"]["name"] = name
    writer.commit(content, writer.previous.files, closed=True)
    (tmp_path / "planted.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")

    assert kubeleague("standings", "store")[0] == 0
    status, _, log = kubeleague("versus", "store", "main", "random")
    assert (status, (tmp_path / "ran").exists()) == (2, False)
    assert "--allow-code" in log
    kubeleague("versus", "store", "main", "random", "--allow-code")
    assert (tmp_path / "ran").exists()


@pytest.mark.filterwarnings("ignore:Overriding environment")
def test_a_store_cannot_stand_in_for_a_library(kubeleague, tmp_path, monkeypatch):
    train(
        tmp_path,
        "spec.game.name=pettingzoo:tictactoe_v3",
        "spec.stop.steps=10",
        "spec.ratings.minMatches=2",
        "spec.evaluation.matches=0",
    )
    (tmp_path / "mpe2.py").write_text("raise SystemExit(99)")
    monkeypatch.delitem(sys.modules, "mpe2")
    assert kubeleague("versus", ".", "main", "random", "--matches", 2)[0] == 0


def test_each_manifest_gets_the_module_beside_it(kubeleague, tmp_path):
    for seats in (2, 3):
        (folder := tmp_path / str(seats)).mkdir()
        source = f"from tests.support.games import Crowd\ndef make(): return Crowd({seats})"
        (folder / "twin.py").write_text(source)
        output = kubeleague("check", write_manifest(folder, "spec.game.name=python:twin:make"))[1]
        assert ("p2" in output) == (seats == 3)


def test_the_page_on_bringing_a_game_works_as_written(kubeleague, tmp_path):
    write_files_of("own-game.md", tmp_path)
    check, run, versus = commands_of("own-game.md", "kubeleague")
    assert kubeleague(*check)[::2] == (0, "")
    assert kubeleague(*run, "--serial")[0] == 0
    result = json.loads(kubeleague(*versus, "--json")[1])
    assert result["score"] > 0.4  # Random play gets about 0.02.
    assert result["statistics"]["blunders"] < 0.2
    assert set(result["actions"]) == {"one", "two", "three"}


def test_the_batched_game_in_the_docs_works_as_written(kubeleague, tmp_path):
    write_files_of("games.md", tmp_path)
    manifest = write_manifest(tmp_path, "spec.game.name=python:parity:Parity")
    status, output, _ = kubeleague("check", manifest)
    assert status == 0
    assert "with the sides even, odd" in output
