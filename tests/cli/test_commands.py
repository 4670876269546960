import json
import os
import pty
import subprocess
import sys

import pytest

from kubeleague.evaluation.versus import wilson_interval
from tests.support.leagues import command, saved, write_manifest


def test_run_logs_to_stderr_and_ends_with_the_leaderboard_on_stdout(kubeleague, tmp_path):
    arguments = "run", write_manifest(tmp_path), "--serial", "--set", "spec.stop.steps=5e3"
    status, output, log = kubeleague(*arguments)
    assert status == 0
    assert f"small: {saved('runs/small').state.steps:,} steps" in output
    assert ["random", "scripted", "1500"] in [line.split()[:3] for line in output.splitlines()]
    assert "small finished: 5," in log
    status, again, log = kubeleague(*arguments)
    assert (status, again) == (0, output)
    assert "has met its stop condition already" in log


def test_on_a_terminal_progress_is_drawn_live(tmp_path):
    terminal, device = pty.openpty()
    manifest = write_manifest(tmp_path, "spec.stop={seconds: 1}")
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    options = {"cwd": tmp_path, "stderr": device, "stdout": subprocess.DEVNULL, "env": environment}
    with subprocess.Popen(command("run", manifest, "--serial"), **options):
        os.close(device)
        shown = b""
        with pytest.raises(OSError, match="Input/output"):  # noqa: PT012
            while True:
                shown += os.read(terminal, 65536)
    assert all(text in shown for text in (b"\x1b[", b"steps/s", b" left", b"Rating", b"random"))


@pytest.mark.parametrize("verb", ["run", "check"])
@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("spec.game.name=openspiel:tic_tac_to", "did you mean 'openspiel:tic_tac_toe'?"),
        ("spec.stop.stepz=1", "error: spec.stop.stepz: unknown field; did you mean 'steps'?"),
    ],
)
def test_bad_input_gets_status_2_and_makes_no_store(kubeleague, tmp_path, verb, override, message):
    status, output, log = kubeleague(verb, write_manifest(tmp_path), "--set", override)
    assert (status, output) == (2, "")
    assert message in log
    assert not (tmp_path / "runs").exists()


def test_check_builds_the_models_and_plays(kubeleague, tmp_path):
    status, output, _ = kubeleague("check", write_manifest(tmp_path))
    assert status == 0
    assert f"{28 * 64 + 65 * 9 + 65 * 2:,} parameters" in output
    assert "Played 4 matches" in output


def test_standings_as_json(kubeleague, trained_store):
    standings = json.loads(kubeleague("standings", trained_store, "--json")[1])
    assert list(standings) == [
        "league",
        "steps",
        "matches",
        "variedMatches",
        "best",
        "warnings",
        "players",
        "training",
    ]
    assert (standings["best"], standings["warnings"]) == (
        saved(trained_store).find("best").name,
        [],
    )
    assert all(p["interval"][0] < p["rating"] < p["interval"][1] for p in standings["players"])
    players = {player["name"]: player for player in standings["players"]}
    assert {"name", "kind", "rating", "mu", "sigma", "matches"} <= set(players["main"])
    kinds = [players[name]["kind"] for name in ("main", "main@1", "random")]
    assert kinds == ["learning", "snapshot", "scripted"]
    ratings = [player["rating"] for player in standings["players"]]
    assert ratings == sorted(ratings, reverse=True)


def test_standings_imports_neither_torch_nor_ray(trained_store):
    arguments = [sys.executable, "-X", "importtime", *command("standings", trained_store)[1:]]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "pydantic" in imported
    assert not imported & {"torch", "ray", "scipy"}


def test_versus_swaps_sides_and_takes_scripted_players(kubeleague, trained_store):
    arguments = "versus", trained_store, "mcts:200", "random", "--matches", 60
    result = json.loads(kubeleague(*arguments, "--json")[1])
    assert result["score"] == (result["wins"] + result["draws"] / 2) / 60 > 0.85
    assert result["meanReturn"] == pytest.approx(2 * result["score"] - 1)
    assert result["interval"][0] < result["score"] <= result["interval"][1]
    assert [(side["side"], side["matches"]) for side in result["sides"]] == [
        ("player_0", 30),
        ("player_1", 30),
    ]
    assert f"mcts:200 against random: {result['score']:.3f} (95%" in kubeleague(*arguments)[1]


def test_a_player_can_meet_itself_and_moving_first_shows(kubeleague, trained_store):
    arguments = "versus", trained_store, "random", "random", "--matches", 4000, "--json"
    result = json.loads(kubeleague(*arguments)[1])
    assert result["score"] == pytest.approx(0.5, abs=0.03)
    # Random tic-tac-toe: the first player wins 737 of 1,260 and draws 160.
    assert result["sides"][0]["score"] == pytest.approx((737 + 80) / 1260, abs=0.03)


def test_the_interval_is_wilsons():
    assert wilson_interval(0.8, 100) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    assert wilson_interval(1, 10) == pytest.approx((0.7225, 1), abs=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["standings", "nowhere"], "there is no store at nowhere"),
        (["standings", "ftp://host/x"], "a store is a folder, league/NAME, or"),
        (["run", "missing.yaml"], "cannot read missing.yaml: No such file"),
        (
            ["versus", "STORE", "main@33", "random"],
            "has no player 'main@33'; did you mean 'main@3'",
        ),
        (["versus", "STORE", "main"], "has 2 sides; name an opponent too"),
    ],
)
def test_a_wrong_argument_gets_status_2(kubeleague, trained_store, arguments, message):
    status, _, log = kubeleague(*(trained_store if word == "STORE" else word for word in arguments))
    assert status == 2
    assert message in log
