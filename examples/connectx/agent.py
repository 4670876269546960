# This file goes at the end of an exported player, which defines `act` and imports NumPy as `np`.
# Kaggle calls the last function of a submission.


def agent(observation, configuration):
    # Kaggle lists the board from its top row, and the player sees it from the bottom row.
    board = np.reshape(observation.board, (configuration.rows, configuration.columns))[::-1]
    own, empty = board == observation.mark, board == 0
    action, _ = act(
        [own, ~own & ~empty, empty], mask=empty[-1], seat=observation.mark - 1, greedy=True
    )
    return action
