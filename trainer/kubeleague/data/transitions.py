"""Decisions as transitions, the form in which they travel from actors to a replay buffer.

Each row is one decision of one seat. Its next observation is that of the seat's next row.

    observation/PATH, mask/PATH, action/PATH   the raw observation, legal choices and raw action
    seat                                       who decided
    reward                                     all that the seat got until it decided again
    is_random                                  whether the action was one of exploration
    is_terminal                                whether nothing follows
    is_decision                                false for the last observation before a time limit
    row, follows                               the actor's row, and whether this continues its match
"""

import numpy as np

from kubeleague.data.advantages import ENDED, OPEN
from kubeleague.data.recorder import Recorder
from kubeleague.data.samples import Columns, under
from kubeleague.games.interface import Indices
from kubeleague.games.spaces import Space

_DEFAULT_CAPACITY, _DEFAULT_BYTES = 1_000_000, 2**30
# A link to the next row, and up to four nodes of the tree of priorities.
_BYTES_OF_INDEX = 5 * 8


class TransitionRecorder(Recorder):
    """Records one network's decisions as transitions."""

    def decide(self, rows: Indices, decisions: Columns) -> None:
        super().decide(rows, decisions | {"row": rows, "follows": self.is_playing(rows)})

    def take(self) -> Columns:
        """Removes and returns the closed decisions, in the order of play. The open ones stay."""
        recorded = self._recorded()
        closed = np.flatnonzero(recorded["successor"] != OPEN)
        transitions = {name: column[closed] for name, column in recorded.items()}
        transitions["is_terminal"] = transitions.pop("successor") == ENDED
        self._carry_over(recorded)
        return transitions


def stored_columns(observation: Space, action: Space, rows: int) -> Columns:
    """The columns that a replay buffer keeps. Memory is taken only as rows are written."""
    raw_actions = {
        path: np.zeros((rows, leaf.elements), np.int32 if leaf.sizes else np.float32)
        for path, leaf in action.leaves.items()
    }
    masks = {path: np.zeros((rows, m.shape[1]), bool) for path, m in action.all_legal(0).items()}
    return {
        **under("observation", observation.zeros(rows)),
        **under("mask", masks),
        **under("action", raw_actions),
        "seat": np.zeros(rows, np.int16),
        "reward": np.zeros(rows),
        "is_random": np.zeros(rows, bool),
        "is_decision": np.zeros(rows, bool),
    }


def bytes_per_transition(observation: Space, action: Space) -> int:
    return _BYTES_OF_INDEX + sum(c.nbytes for c in stored_columns(observation, action, 1).values())


def default_capacity(observation: Space, action: Space) -> int:
    return max(
        2, min(_DEFAULT_CAPACITY, _DEFAULT_BYTES // bytes_per_transition(observation, action))
    )
