"""`play --browser`, with a real server and a real browser."""

import json
import re
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager

import numpy as np
import psutil
import pytest
import urllib3
import uvicorn
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from kubeleague.games.user_code import Trust
from kubeleague.reports.play.human_match import human_game
from kubeleague.reports.play.session import BrowserSession
from kubeleague.reports.play.web import build_app
from kubeleague.reports.replays.single_match import FRAMES, TEXT
from kubeleague.saved.league import open_league
from tests.support.browser import DESKTOP, MARKUP, PHONE
from tests.support.leagues import BRIEFLY, command, train
from tests.support.turn_games import name_of

in_a_browser = pytest.mark.needs("chromedriver")


@contextmanager
def session_of(store, opponent="main", side=None, seed=0):
    trust = Trust(everything=True)
    with human_game(*open_league(store), [FRAMES, TEXT], trust, greedy=False, reveal=False) as game:
        yield BrowserSession(game, opponent, side, seed, lambda replay: "a file")


@contextmanager
def served(store, *arguments):
    with session_of(store, *arguments) as session, socket.create_server(("127.0.0.1", 0)) as own:
        server = uvicorn.Server(uvicorn.Config(build_app(session, "/key"), log_level="warning"))
        (thread := threading.Thread(target=server.run, args=[[own]])).start()
        try:
            yield f"http://127.0.0.1:{own.getsockname()[1]}/key/"
        finally:
            server.should_exit = True
            thread.join()


def status_after(page, moves):
    """Waits until the page lists at least this many moves and needs the person again."""
    return page.until(
        lambda: (
            not page.run("return isBusy")
            and len(page.texts("#moves li")) >= moves
            and page.text("#status")
        )
    )


@pytest.fixture(scope="module")
def connect_four(tmp_path_factory):
    game = (
        "spec.game.name=connect-four",
        "spec.players=[{name: main}, {name: left, scripted: 'constant:0'}]",
    )
    train(store := tmp_path_factory.mktemp("c4"), *game, *BRIEFLY)
    return store


@in_a_browser
def test_the_command_serves_a_match_of_clicks_and_saves_it(
    kubeleague, trained_store, tmp_path, page
):
    play = command("play", trained_store, "best", "--browser")
    with subprocess.Popen(play, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stderr.readline())[0]
            listening = psutil.Process(server.pid).net_connections()
            assert [own.laddr.ip for own in listening] == ["127.0.0.1"]
            assert status_after(page.open(address), 0) == "Your move as player_0 (X)."
            assert page.find("[name=opponent]").get_property("value") == "best"

            Select(page.find("[name=side]")).select_by_value("player_1")
            Select(page.find("[name=opponent]")).select_by_value("random")
            assert not page.find("[name=simulations]").is_enabled()
            Select(page.find("[name=opponent]")).select_by_value("main@2")
            page.find("[name=simulations]").send_keys("20", Keys.ENTER)
            assert status_after(page, 1) == "Your move as player_1 (O)."
            assert page.text("#predictions") == ""
            page.find("#explain").click()
            assert page.text("#predictions").startswith("main@2+search:20 (player_0) expected ")
            assert page.text(".chosen").startswith("row ")

            page.find("#board [aria-disabled=false]").click()
            status_after(page, 3)
            page.find("#take-back").click()
            page.until(lambda: len(page.texts("#board .first, #board .second")) == 1)
            while (status := status_after(page, 1)).startswith("Your move"):
                page.find("#board [aria-disabled=false]").click()
            assert status.endswith(("won. Your return is -1.", "draw. Your return is 0."))

            for name in ("small-you.json", "small-you-2.json"):
                page.find("#save").click()
                page.until(lambda: page.text("#message").endswith(f"replays/{name}."))  # noqa: B023
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    status, shown, _ = kubeleague("replay", "replays/small-you.json")
    assert (status, shown.count("Step ")) == (0, len(page.texts("#moves li")))


@in_a_browser
def test_connect_four_is_won_by_keys_on_a_desktop_and_by_taps_on_a_phone(connect_four, page):
    with served(connect_four, "left") as address:
        status_after(page.open(address, DESKTOP), 0)
        page.tab_to("#board button").send_keys(Keys.RIGHT * 4, Keys.LEFT)
        for move in range(4):
            page.driver.switch_to.active_element.send_keys(Keys.ENTER)
            status = status_after(page, 2 * move + 1)
        assert status == "You won. Your return is 1."
        assert page.find("#board :nth-child(4 of button)").accessible_name.count("yours") == 4

        status_after(page.open(address, PHONE), 7)
        page.find("#new button").click()
        page.until(lambda: not page.texts("#moves li"))
        for move, column in enumerate([2, 2, 3, 7]):
            page.find(f"#board > :nth-child({column})").click()
            status = status_after(page, 2 * move + 2)
        assert status == "left (second) won. Your return is -1."
        lowest, highest = (page.find(f"#board > :first-child > :nth-child({n})") for n in (1, 6))
        assert "second" in lowest.get_attribute("class")
        assert lowest.rect["y"] > highest.rect["y"]
        page.assert_fits()


@in_a_browser
def test_another_game_shows_its_rendering_and_a_button_for_each_action(tmp_path, page, screen):
    train(tmp_path, f"spec.game.name={name_of('Count')}", *BRIEFLY)
    with served(tmp_path) as address:
        status_after(page.open(address, screen), 0)
        assert page.texts("#actions button") == ["one", MARKUP]
        assert page.text("#picture").startswith("<b>Total ")
        page.assert_fits()
        page.tab_to("#actions button:last-child")
        for move in range(5):
            page.driver.switch_to.active_element.send_keys(Keys.SPACE)
            status = status_after(page, 2 * move + 2)
        assert " won. " in status
        assert (page.texts("#moves li")[0], page.texts("img, b")) == (f"You (even): {MARKUP}", [])


@pytest.mark.parametrize("game", ["openspiel:leduc_poker", "pettingzoo:leduc_holdem_v4"])
def test_what_the_page_gets_does_not_depend_on_the_opponents_card(tmp_path, game):
    """With the same card and the same moves, all that the server sends must be the same."""
    train(tmp_path, f"spec.game.name={game}", *BRIEFLY)
    sent = {}
    with session_of(tmp_path) as session:
        assert "main@1" in session.choices()["opponents"]
        for _ in range(60):
            session.start("main", None, session.choices()["sides"][1])
            waiting = session.state()
            session.match.let_others_move()
            state, match = session.state(), session.match._match
            assert (state["predictions"], state["moves"], state["canTakeBack"]) == ({}, [], False)
            assert str(match.seed) not in json.dumps([waiting, state])
            if not match.ending:
                seen = match.game.observe(0, np.array(match.movers))
                key = str(match.steps), next(iter(seen.observations.values())).tobytes()
                sent.setdefault(key, []).append(state)
    assert max(map(len, sent.values())) > 3
    assert all(state == states[0] for states in sent.values() for state in states)


def test_other_sites_and_stale_or_bad_orders_change_nothing(connect_four):
    with served(connect_four) as address:

        def post(path="move", body=None, at=address, **headers):
            version = str(urllib3.request("GET", address + "state").json()["version"])
            headers = {"State-Version": version} | headers
            return urllib3.request("POST", at + path, json=body or {"action": 3}, headers=headers)

        new = {"side": "first", "opponent": "main"}
        for status, response in [
            (404, post(at=address.replace("key", "guess"))),
            (403, post(Origin="http://other.example")),
            (403, post(Origin="http://127.0.0.1:1")),
            (403, post(Origin="null")),
            (400, post(Host="other.example", Origin="http://other.example")),
            (409, post(**{"State-Version": "99"})),
            (422, urllib3.request("POST", address + "move", json={"action": 3})),
            (422, post(body={"action": 7})),
            (422, post("take-back")),
            (422, post("save")),
            (422, post("new", new | {"opponent": "python:os:abort"})),
            (422, post("new", new | {"side": "third"})),
            (422, post("new", new | {"opponent": "left", "simulations": 5})),
        ]:
            assert response.status == status, response.data
        headers = urllib3.request("GET", address).headers
        assert headers["Content-Security-Policy"] == "frame-ancestors 'none'"
        assert post(Origin=address.removesuffix("/key/")).json()["moves"] == [
            "You (first): column 4"
        ]
