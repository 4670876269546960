"""A person's matches: the terminal, and the rules that the browser shares with it."""

import io
from contextlib import closing, contextmanager

import numpy as np
import pytest

from kubeleague.games.description import GameDescription
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.probe.hidden_information import may_hide_information
from kubeleague.reports.play.boards import board_for
from kubeleague.reports.play.human_match import HumanMatch, human_game
from kubeleague.reports.replays.single_match import TEXT, SingleMatch
from kubeleague.saved.league import open_league
from kubeleague.spec.sections.game import GameSpec
from tests.support.leagues import BRIEFLY, train
from tests.support.turn_games import name_of


@contextmanager
def built(name, **params):
    spec = GameSpec.model_validate({"name": name, "params": params})
    with closing(build_game(spec, 1, Trust(everything=True))) as game:
        yield game, GameDescription.of(game, spec), spec


def test_a_person_plays_and_is_asked_again_after_an_illegal_move(
    kubeleague, trained_store, monkeypatch
):
    monkeypatch.setattr("sys.stdin", io.StringIO("nonsense\n0\n4\n O(1,2) \n3\n"))
    status, shown, _ = kubeleague(
        "play", trained_store, "constant:0", "--side=player_1", "-o", "m.json"
    )
    assert (status, shown.count("is not a legal move")) == (0, 2)
    assert "player_0 plays x(0,0)." in shown
    assert shown.splitlines()[-2:] == [
        "constant:0 (player_0) won. Your return is -1.",
        "Returns: constant:0 (player_0) 1, (you) (player_1) -1",
    ]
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


@pytest.mark.parametrize(
    ("name", "params", "hides_information"),
    [
        ("connect-four", {}, False),
        ("openspiel:backgammon", {}, False),
        ("openspiel:phantom_ttt", {}, True),
        ("pettingzoo:tictactoe_v3", {}, False),
        ("pettingzoo:leduc_holdem_v4", {}, True),
        ("pettingzoo:texas_holdem_v4", {}, True),
        (name_of("Count"), {}, False),
        (name_of("Count"), {"secret": "move 1"}, True),
        (name_of("Count"), {"secret": "move 35", "length": 50}, True),
        (name_of("Count"), {"secret": "move 75", "length": 80}, True),
        (name_of("Count"), {"secret": "move 150", "length": 200}, True),
        (name_of("Count"), {"length": 60}, False),
        ("pettingzoo:chess_v6", {}, False),
        (name_of("Count"), {"secret": "declared"}, True),
        (name_of("Count"), {"secret": "card"}, True),
        (name_of("Count"), {"secret": "hand"}, True),
        (name_of("Count"), {"secret": "prize"}, True),
    ],
)
def test_a_game_counts_as_open_only_if_it_says_or_shows_so(name, params, hides_information):
    with built(name, **params) as parts:
        assert may_hide_information(*parts) == hides_information


def test_a_rendering_with_a_secret_is_shown_only_on_request(kubeleague, tmp_path, monkeypatch):
    train(
        tmp_path / "store",
        f"spec.game={{name: '{name_of('Count')}', params: {{secret: card}}}}",
        *BRIEFLY,
    )
    monkeypatch.setattr("builtins.input", lambda prompt: "0")
    status, shown, _ = kubeleague("play", "store", "--allow-code")
    assert (status, "Cards" in shown, " plays " in shown, "Returns" in shown) == (0, *[False] * 3)
    assert "Your return is " in shown
    assert "Cards" in kubeleague("play", "store", "--allow-code", "--reveal")[1]


@pytest.mark.parametrize(
    ("name", "plane"),
    [
        ("connect-four", lambda seen: seen[2, ::-1] == 0),
        ("openspiel:tic_tac_toe", lambda seen: seen[0] == 0),
        ("pettingzoo:connect_four_v3", lambda seen: seen.any(2)),
        ("pettingzoo:tictactoe_v3", lambda seen: seen.any(2).T),
    ],
)
def test_a_board_has_its_stones_where_the_game_has_them(name, plane):
    with built(name) as (game, description, spec):
        match, moves = SingleMatch(game, description, spec, 0), [1, 2, 5, 6]
        for move in moves:
            match.advance({game.seats[match.movers[0]].name: {"": move}})
        (seen,) = next(iter(game.observe(0, np.array(match.movers)).observations.values()))
    stones = board_for(spec).stones(moves)
    assert [stone is not None for stone in stones] == plane(seen).ravel().tolist()


def test_taking_back_restores_an_opponents_memory(tmp_path):
    memory = "spec.players.0.model={hidden: [8], memory: lstm}", "spec.stop.steps=3000"
    train(tmp_path, *BRIEFLY, *memory)
    with human_game(*open_league(tmp_path), [TEXT], Trust(), greedy=True, reveal=False) as game:
        match = HumanMatch(game, "main", None, 0)

        def play_first_legal():
            match.play(min(match.legal_actions()))
            match.let_others_move()
            return match.moves, match.picture()

        first, second = play_first_legal(), play_first_legal()
        match.take_back()
        assert (match.moves, match.picture()) == first
        assert play_first_legal() == second
