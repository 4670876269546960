"""`Game.copy` in every adapter, and the checks of a user's own."""

import pytest

from kubeleague import InputError, run
from kubeleague.games.registry import build_game
from kubeleague.games.symmetries import checked_symmetries
from kubeleague.games.user_code import Trust
from kubeleague.probe.copies import check_copies, has_chance
from kubeleague.spec.sections.game import GameSpec
from tests.support.leagues import on_defaults, write_manifest

OWN = "python:tests.support.tree_games:"


def built(name, **params):
    spec = GameSpec(name=name, params=params, perfectInformation=True)
    return build_game(spec, 1, Trust(everything=True)), spec


@pytest.mark.parametrize(
    ("name", "is_random"),
    [
        ("connect-four", False),
        ("openspiel:tic_tac_toe", False),
        ("openspiel:backgammon", True),
        ("pgx:tic_tac_toe", False),
        ("pgx:2048", True),
        ("pettingzoo:pettingzoo.classic.connect_four_v3", False),
        (f"{OWN}Dice", True),
    ],
)
def test_a_copy_plays_as_its_source_but_has_chance_of_its_own(name, is_random):
    game, spec = built(name)
    check_copies(game, spec)
    assert has_chance(game, spec) == is_random


@pytest.mark.parametrize(
    ("game", "params", "problem"),
    [
        ("Clairvoyant", {"chance": True}, "a copy knows its source's future chance"),
        ("KnowsTheNextRoll", {}, "a copy knows its source's future chance"),
        ("CopiesNothing", {}, "a copy's mover, observation or mask is not its source's"),
        ("MovesItsSource", {}, "playing on in a copy changes the match"),
        ("ForgetsWhatIsNotSeen", {}, "a copy plays on differently from its source"),
    ],
)
def test_check_names_what_a_copy_gets_wrong(kubeleague, tmp_path, game, params, problem):
    manifest = write_manifest(tmp_path, f"spec.game={ {'name': OWN + game, 'params': params} }")
    status, _, errors = kubeleague("check", manifest)
    assert status == 2
    assert problem in errors


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("openspiel:kuhn_poker", "it hides information"),
        ("duel", "its seats move at the same time"),
        ("gymnasium:Pendulum-v1", "not one discrete choice"),
        ("pettingzoo:pettingzoo.classic.tictactoe_v3", "set game.perfectInformation: true"),
    ],
)
def test_a_game_that_cannot_be_searched_is_refused_before_a_store_is_made(tmp_path, game, reason):
    league = on_defaults(game, 100, "spec.players=[{name: main, alphazero: {}}]")
    with pytest.raises(InputError, match=rf"players\[0\].alphazero: .*{reason}"):
        run(league, tmp_path / "store", serial=True)
    assert not (tmp_path / "store").exists()


def test_a_run_refuses_a_copy_that_knows_the_future(tmp_path):
    league = on_defaults(f"{OWN}KnowsTheNextRoll", 100, "spec.players=[{name: a, alphazero: {}}]")
    with pytest.raises(InputError, match="a copy knows its source's future chance"):
        run(league, tmp_path, serial=True)


def test_symmetries_must_be_permutations():
    game, _ = built("connect-four")
    game.symmetries = [(range(126), [0] * 7)]
    with pytest.raises(InputError, match="two permutations, of 126 and of 7 indices"):
        checked_symmetries(game)
