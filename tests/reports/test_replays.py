import json
import re

import av
import pyspiel
import pytest
from selenium.webdriver import Keys

from kubeleague import load
from kubeleague.reports.replays.single_match import Ending
from tests.support.browser import MARKUP, SCREENS
from tests.support.leagues import BRIEFLY, own_game, train
from tests.support.turn_games import name_of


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


def test_a_file_of_the_last_release_has_no_predictions(kubeleague, match):
    (record := json.loads(match.read_text())).pop("predictions")
    match.write_text(json.dumps(record))
    assert kubeleague("replay", match, "--page", "match.html")[0] == 0


def test_the_predictions_are_the_networks_own_with_its_memory(kubeleague, tmp_path):
    memory = "spec.players.0.model={hidden: [8], memory: gru}", "spec.stop.steps=3000"
    train(tmp_path / "store", *BRIEFLY, *memory)
    assert kubeleague("replay", "store", "main", "random", "-o", "m.json")[0] == 0
    record, policy = json.loads((tmp_path / "m.json").read_text()), load(tmp_path / "store")
    board, state = pyspiel.load_game("tic_tac_toe").new_initial_state(), None
    for step, predicted in zip(record["steps"], record["predictions"], strict=True):
        ((seat, action),) = step.items()
        assert [*predicted] == [seat] * (seat == "player_0")
        for shown in predicted.values():
            view = [board.observation_tensor()], [board.legal_actions_mask()]
            output = policy.evaluate(*view, seat=0, state=state)
            expected = {choice: output.probabilities[0][choice] for choice in board.legal_actions()}
            options, state = shown["options"], output.state
            assert {o["choice"]: o["probability"] for o in options} == pytest.approx(
                expected, abs=1e-3
            )
            assert [o["choice"] for o in options if o["isChosen"]] == [action[""]]
            assert shown["value"] == pytest.approx(output.value[0], rel=1e-3)
        board.apply_action(action[""])


@pytest.mark.parametrize(
    ("first", "timed_out", "words"),
    [
        ("a", False, "A won."),
        ("a", True, "Time ran out. A won."),
        ("ab", False, "A and B shared first place."),
        ("abc", False, "The match was a draw."),
        ("abc", True, "Time ran out. Nobody won."),
        ("", False, "The match is over. This game has no winner."),
    ],
)
def test_an_ending_is_told_in_words(first, timed_out, words):
    ending = Ending(dict.fromkeys("abc", 0), [*first], timed_out)
    assert ending.verdict({side: side.upper() for side in "abc"}) == words


def test_the_winner_follows_the_games_outcome_and_not_the_returns(kubeleague, tmp_path):
    game = own_game("Auction"), "spec.game.params={bidders: 2, prize: -1}"
    train(tmp_path / "store", *game, "spec.game.outcome=info:bid", *BRIEFLY)
    shown = kubeleague("replay", "store", "constant:0", "constant:2", "--allow-code")[1]
    assert shown.endswith("constant:2 (2) won.\nReturns: constant:0 (1) 0, constant:2 (2) -2\n")


@pytest.mark.needs("chromedriver")
def test_the_page_steps_through_the_match(kubeleague, match, tmp_path, page, screen):
    record = json.loads(match.read_text())
    record["lineup"]["player_1"] = record["predictions"][1]["player_1"]["options"][0]["name"] = (
        MARKUP
    )
    match.write_text("\ufeff" + json.dumps(record, indent=1), newline="\r\n")
    assert kubeleague("replay", match, "--page", "match.html")[0] == 0
    verdict = kubeleague("replay", match)[1].splitlines()[-2]
    page.open(tmp_path / "match.html", screen)
    page.find("input").send_keys(Keys.RIGHT)
    page.find(".next").click()
    assert (page.text("pre").count("x"), page.text("pre").count("o")) == (1, 1)
    assert page.text("figcaption").startswith(f"Step 2. {MARKUP} (player_1)")
    assert page.text(".predictions p").startswith(f"{MARKUP} (player_1) expected a return of ")
    shares = [float(share[:-1]) for share in page.texts(".predictions span:last-child")]
    assert (len(shares), sum(shares)) == (8, pytest.approx(100, abs=0.5))
    assert (MARKUP in page.text(".predictions ul"), page.texts("img")) == (True, [])
    page.assert_fits()

    page.find(".previous").send_keys(Keys.ENTER)
    assert page.text("figcaption").startswith("Step 1. ")
    page.find("input").send_keys(Keys.END, Keys.LEFT)
    page.find(".play").click()
    page.until(lambda: page.texts("figcaption strong"))
    assert page.text("figcaption strong") == verdict
    assert verdict.endswith((" won.", " a draw."))


@pytest.mark.needs("chromedriver")
def test_slider_and_board_agree_after_back(kubeleague, match, tmp_path, page):
    assert kubeleague("replay", match, "--page", "match.html")[0] == 0
    page.open(tmp_path / "match.html")
    page.find("input").send_keys(Keys.RIGHT * 3)
    page.driver.get(match.as_uri())
    page.driver.back()
    page.until(lambda: page.text("figcaption").startswith("Step 3. "))
    assert (page.find("input").get_property("value"), page.text("pre").count(".")) == ("3", 6)


@pytest.mark.needs("chromedriver")
def test_a_long_replay_is_whole_or_says_where_the_rest_is(kubeleague, tmp_path, page, monkeypatch):
    game = f"spec.game={{name: '{name_of('Count')}', params: {{length: 999}}, maxSteps: 400}}"
    train(tmp_path / "store", game, "spec.actors.matches=1", "spec.game.outcome=return", *BRIEFLY)
    report = "report", "store", "--replays=1", "--matches=0", "--allow-code", "-o", "report.html"
    assert kubeleague(*report)[0] == 0
    page.open(tmp_path / "report.html").find(".replay input").send_keys(Keys.END)
    assert re.match(r"Step 400\. .*Time ran out\.", page.text("figcaption"))

    monkeypatch.setattr("kubeleague.reports.league._MAX_BYTES_OF_A_REPLAY", 20_000)
    assert kubeleague(*report)[0] == 0
    page.open(tmp_path / "report.html").find(".replay input").send_keys(Keys.END)
    assert page.text("figcaption").endswith("The match goes on, but this page ends here.")
    assert "of the match's 400 steps" in page.text(".replay .warning")
    assert page.text(".replay .note").startswith("Time ran out.")
    command = page.text(".replay code").replace("STORE", "store").split()
    assert kubeleague(*command[1:])[0] == 0
    assert 'max="400"' in (tmp_path / "FILE").read_text()


@pytest.mark.needs("chromedriver")
def test_a_game_that_renders_frames_makes_a_video_and_a_page(kubeleague, match, tmp_path, page):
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
    for screen in SCREENS:
        page.open(tmp_path / "m.html", screen)
        pictures = set()
        for _ in frames:
            pictures.add(page.find("img").get_attribute("src"))
            page.find(".next").click()
        assert (len(pictures), page.find("img").size["height"] > 100) == (len(frames), True)
        page.assert_fits()


def test_a_game_that_writes_replays_of_its_own_gets_a_folder(kubeleague, tmp_path):
    train(tmp_path / "store", own_game("Diarist"), *BRIEFLY)
    assert kubeleague("replay", "store", "-o", "match.json", "--seed=3", "--allow-code")[0] == 0
    assert [file.name for file in (tmp_path / "match-game").iterdir()] == ["3.log"]
