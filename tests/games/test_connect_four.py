import numpy as np
import pyspiel

from kubeleague.games.builtin.connect_four import ConnectFour

SLOTS = 200


def test_it_is_openspiels_game_move_for_move():
    game, reference = ConnectFour(SLOTS), pyspiel.load_game("connect_four")
    random, slots = np.random.default_rng(0), np.arange(SLOTS)
    states = [reference.new_initial_state() for _ in slots]
    game.reset(slots, slots, [])
    outcomes = set()
    for _ in range(200):
        rows = game.movers(slots)
        view = game.observe(0, rows)
        actions = np.zeros(2 * SLOTS, np.int64)
        for slot, state in enumerate(states):
            mover = state.current_player()
            assert rows[slot] == 2 * slot + mover
            assert view.masks[""][slot].tolist() == list(map(bool, state.legal_actions_mask()))
            board = np.reshape(state.observation_tensor(0), (3, 6, 7))
            assert (view.observations[""][slot] == board[[mover, 1 - mover, 2]]).all()
            # Half of the matches put off winning, which reaches full boards.
            legal = state.legal_actions()
            patient = [move for move in legal if slot % 2 and not any(state.child(move).returns())]
            actions[rows[slot]] = move = random.choice(patient or legal)
            state.apply_action(move)

        events = game.step(slots, [{"": actions}])
        assert events.ended.tolist() == [state.is_terminal() for state in states]
        assert events.rewards.tolist() == [state.returns() for state in states]
        assert game.openspiel_state(0).history() == states[0].history()
        for slot in slots[events.ended]:
            outcomes.add(tuple(events.rewards[slot]))
            states[slot] = reference.new_initial_state()
        game.reset(slots[events.ended], slots[events.ended], [])
    assert outcomes == {(1, -1), (-1, 1), (0, 0)}
