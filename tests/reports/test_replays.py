import io
import json

import av
import pytest
from selenium.webdriver import Keys

from tests.support.leagues import own_game, train

BRIEFLY = "spec.stop.steps=200", "spec.evaluation.matches=0", "spec.ratings.minMatches=1"


@pytest.mark.parametrize(
    "overrides",
    [
        ["spec.game={name: 'openspiel:leduc_poker', openingMoves: 1}"],
        ["spec.game={name: duel, maxSteps: 30, drawnParams: [{name: health, values: [1, 2]}]}"],
        ["spec.game={name: 'gymnasium:Pendulum-v1', maxSteps: 20}"],
        [own_game("Order")],
        ["spec.game.name=pgx:kuhn_poker"],
        ["spec.game={name: 'envpool:Pendulum-v1', maxSteps: 20}"],
    ],
    ids=["chance", "simultaneous", "continuous", "nested", "pgx", "envpool"],
)
def test_a_record_plays_back_exactly_with_no_store(kubeleague, tmp_path, overrides):
    train(tmp_path / "store", *overrides, *BRIEFLY)
    recorded = kubeleague("replay", "store", "--seed=7", "-o", "match.json", "--allow-code")
    (tmp_path / "store").rename(tmp_path / "away")
    assert kubeleague("replay", "match.json", "--allow-code")[:2] == (0, recorded[1])
    assert "Step 1. " in recorded[1]


@pytest.fixture
def match(kubeleague, trained_store, tmp_path):
    status, shown, _ = kubeleague("replay", trained_store, "mcts:10", "main@2")
    assert (status, shown.splitlines()[0]) == (0, "mcts:10 as player_0, main@2 as player_1")
    (file,) = (tmp_path / "replays").iterdir()
    return file


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda r: r["steps"].pop(), "the match goes on"),
        (lambda r: r["steps"].append({}), "the match is over before step"),
        (lambda r: r["steps"][1].update(player_1=r["steps"][0]["player_0"]), "not legal"),
        (lambda r: r["steps"].pop(0), "at step 1 it is the turn of player_0"),
        (lambda r: r["returns"].update(player_0=5), "it ends with the returns"),
        (lambda r: r.pop("seed"), "is no replay: seed: Field required"),
        (lambda r: r["game"].update(name="python:this:s"), "--allow-code"),
    ],
)
def test_a_changed_record_is_refused(kubeleague, match, change, cause):
    change(record := json.loads(match.read_text()))
    match.write_text(json.dumps(record))
    status, shown, error = kubeleague("replay", match)
    assert (status, shown, cause in error) == (2, "", True), error


@pytest.mark.needs("chromedriver")
def test_the_pages_slider_steps_through_the_match(kubeleague, match, tmp_path, visit):
    record = json.loads(match.read_text())
    record["lineup"]["player_0"] = name = "</script><img src=x onerror=alert(1)>'\""
    match.write_text("\ufeff" + json.dumps(record, indent=1), newline="\r\n")
    assert kubeleague("replay", match, "--page", "match.html")[0] == 0
    page = visit(tmp_path / "match.html")
    page.find_element("tag name", "input").send_keys(Keys.RIGHT)
    assert page.find_element("tag name", "pre").text.count("x") == 1
    assert page.find_element("tag name", "figcaption").text.startswith(f"Step 1. {name} (player_0)")


def test_a_game_that_renders_frames_makes_a_video_and_another_says_so(kubeleague, match, tmp_path):
    assert "renders no frames" in kubeleague("replay", match, "--video", "no.mp4")[2]
    assert not (tmp_path / "no.mp4").exists()
    train(tmp_path / "store", "spec.game.name=pettingzoo:tictactoe_v3", *BRIEFLY)
    assert (
        kubeleague("replay", "store", "-o", "m.json", "--video", "m.mp4", "--page", "m.html")[0]
        == 0
    )
    with av.open(tmp_path / "m.mp4") as video:
        frames = [frame.to_ndarray() for frame in video.decode()]
    assert len(frames) == 1 + len(json.loads((tmp_path / "m.json").read_text())["steps"])
    assert (frames[0] != frames[-1]).any()
    assert (tmp_path / "m.html").read_text().count("data:image/webp") == len(frames)


def test_a_game_that_writes_replays_of_its_own_gets_a_folder(kubeleague, tmp_path):
    train(tmp_path / "store", own_game("Diarist"), *BRIEFLY)
    assert kubeleague("replay", "store", "-o", "match.json", "--seed=3", "--allow-code")[0] == 0
    assert [file.name for file in (tmp_path / "match-game").iterdir()] == ["3.log"]


def test_a_person_plays_and_is_asked_again_after_an_illegal_move(
    kubeleague, trained_store, monkeypatch
):
    monkeypatch.setattr("sys.stdin", io.StringIO("nonsense\n0\n4\n O(1,2) \n3\n"))
    status, shown, _ = kubeleague(
        "play", trained_store, "constant:0", "--side=player_1", "-o", "m.json"
    )
    assert (status, shown.count("is not a legal move")) == (0, 2)
    assert "player_0 plays x(0,0)." in shown
    assert shown.endswith("Returns: constant:0 (player_0) 1, (you) (player_1) -1\n")
    assert kubeleague("replay", "m.json")[0] == 0


def test_a_person_sees_only_their_own_card_and_may_leave(kubeleague, tmp_path, monkeypatch):
    train(tmp_path / "poker", "spec.game.name=openspiel:leduc_poker", *BRIEFLY)
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    status, shown, _ = kubeleague("play", "poker")
    assert (status, shown.count("Private"), "Cards" in shown) == (0, 1, False)
    assert shown.endswith("You have left the match.\n")


def test_a_game_that_is_not_turn_based_is_refused(kubeleague, tmp_path):
    train(tmp_path / "duel", "spec.game.name=duel", *BRIEFLY)
    assert kubeleague("play", "duel")[::2] == (
        2,
        "error: duel is not turn-based; watch it with `kubeleague replay`\n",
    )
