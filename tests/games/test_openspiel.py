import numpy as np
import open_spiel.python.games  # noqa: F401  (it registers them)
import pyspiel
import pytest

from kubeleague import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust
from kubeleague.spec.sections.game import GameSpec

TURN_BASED = [
    kind.short_name
    for kind in pyspiel.registered_games()
    if kind.default_loadable
    and kind.dynamics == pyspiel.GameType.Dynamics.SEQUENTIAL
    and (kind.provides_observation_tensor or kind.provides_information_state_tensor)
    # One claims a tensor that it does not implement, and one offers actions that it lacks.
    and kind.short_name not in ("crossword", "chat_game")
]


def build(name, slots=1, **params):
    return build_game(GameSpec(name=name, params=params), slots, Trust())


def play(game, slot, seed, most_steps=60):
    """Yields what each mover sees and each step's rewards, under a fixed way of choosing."""
    slots, random = np.array([slot]), np.random.default_rng(0)
    game.reset(slots, np.array([seed]), [{}])
    actions = np.zeros((slot + 1) * len(game.seats), np.int64)
    for _ in range(most_steps):
        rows = game.movers(slots)
        view = game.observe(0, rows)
        before = game.openspiel_state(slot).clone()
        actions[rows] = [random.choice(np.flatnonzero(mask)) for mask in view.masks[""]]
        events = game.step(slots, [{"": actions}])
        yield before, view, events
        if events.ended[0]:
            return


@pytest.mark.parametrize("name", TURN_BASED)
def test_a_turn_based_game_shows_openspiels_tensors_masks_and_returns(name):
    game = build(f"openspiel:{name}")
    total = 0
    for state, view, events in play(game, slot=0, seed=1):
        total += events.rewards[0]
        kind = state.get_game().get_type()
        hidden = kind.information != pyspiel.GameType.Information.PERFECT_INFORMATION
        recalls = hidden and kind.provides_information_state_tensor
        tensor = state.information_state_tensor() if recalls else state.observation_tensor()
        assert view.observations[""].ravel().tolist() == tensor
        assert np.flatnonzero(view.masks[""]).tolist() == sorted(set(state.legal_actions()))
    if events.ended[0]:
        assert total == pytest.approx(game.openspiel_state(0).returns())


@pytest.mark.parametrize("name", ["leduc_poker", "backgammon", "negotiation"])
def test_chance_depends_on_the_seed_alone(name):
    game = build(f"openspiel:{name}", slots=2)

    def seen(slot, seed):
        return [view.observations[""].tolist() for _, view, _ in play(game, slot, seed)]

    first = seen(slot=0, seed=7)
    assert any(seen(slot=0, seed=seed) != first for seed in range(3))
    assert seen(slot=1, seed=7) == first


def test_chance_follows_the_games_probabilities():
    game, slots = build("openspiel:kuhn_poker", slots=3000), np.arange(3000)
    game.reset(slots, slots, [{}] * 3000)
    first_cards = [game.openspiel_state(slot).history()[0] for slot in slots]
    assert np.bincount(first_cards) / 3000 == pytest.approx([1 / 3] * 3, abs=0.03)


def test_params_reach_the_game_in_either_notation():
    assert len(build("openspiel:kuhn_poker", players=3).seats) == 3
    assert len(build("openspiel:kuhn_poker(players=4)").seats) == 4
    wrapped = build("openspiel:turn_based_simultaneous_game", game="goofspiel(num_cards=3)")
    assert wrapped.kinds[0].action.n == 3


def test_a_whole_number_will_do_for_a_real_parameter():
    game = build("openspiel:go", board_size=5, komi=7)
    game.reset(np.array([0]), np.array([0]), [{}])
    assert game.openspiel_state(0).get_game().get_parameters()["komi"] == 7.0


@pytest.mark.parametrize(
    ("name", "wins"), [("hex", True), ("tiny_hanabi", False), ("catch", False)]
)
def test_nobody_wins_a_cooperative_or_one_sided_game(name, wins):
    assert GameDescription.of(build(f"openspiel:{name}"), GameSpec(name=name)).has_winner == wins


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("conect-four", {}, "spec.game.name: unknown game 'conect-four'; did you mean 'connect-f"),
        ("openspiel:kuhn_pokr", {}, "did you mean 'openspiel:kuhn_poker'"),
        ("kuhn_poker", {}, "did you mean 'openspiel:kuhn_poker'"),
        ("openspiel:kuhn_poker", {"player": 3}, "params.player: unknown parameter; did you mean"),
        ("openspiel:kuhn_poker", {"players": "3"}, "params.players: should be a whole number"),
        ("openspiel:kuhn_poker", {"players": 99}, "spec.game: OpenSpiel cannot load"),
        ("openspiel:mfg_garnet", {}, "is a mean-field game"),
        ("openspiel:tarok", {}, "has no tensors"),
        ("connect-four", {"rows": 5}, "spec.game.params.rows: "),
    ],
)
def test_a_game_that_cannot_be_played_is_refused(name, params, message):
    with pytest.raises(InputError, match=message):
        build(name, **params)
