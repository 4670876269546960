import numpy as np

from kubeleague.data.advantages import OPEN, estimate_advantages
from kubeleague.data.recorder import Recorder
from kubeleague.data.samples import MEMORY, START, Columns
from kubeleague.games.interface import Array, Indices


class RolloutRecorder(Recorder):
    """The rollout buffer of one network. Its decisions must have `value` and `update` columns."""

    def __init__(self, rows: int, discount: float, gae_lambda: float, sequence_length: int) -> None:
        super().__init__(rows, discount)
        self._gae_lambda, self._sequence_length = gae_lambda, sequence_length

    def take(self) -> Columns:
        """Removes and returns the closed decisions, with their advantages. The open ones stay."""
        recorded = self._recorded()
        rewards, values, successors = recorded["reward"], recorded["value"], recorded["successor"]
        advantages = estimate_advantages(
            rewards, values, successors, self._tick_starts, self._discount, self._gae_lambda
        )
        closed = np.flatnonzero(successors != OPEN)
        sequences = {}
        if MEMORY in recorded:
            closed = closed[np.argsort(recorded["row"][closed], kind="stable")]
            starts = _sequence_starts(closed, successors, self._sequence_length)
            sequences = {START: starts, MEMORY: recorded[MEMORY][closed[starts]]}
        private = "reward", "successor", "row", MEMORY
        rollout = {name: column[closed] for name, column in recorded.items() if name not in private}
        # A dead row's decision counts as new, or the limit on lag would drop just the early deaths.
        dead = self._open_decision[self._dead_but_rewarded]
        recorded["update"][dead[dead >= 0]] = recorded["update"].max()
        self._carry_over(recorded)
        return rollout | sequences | {"advantage": advantages[closed]}


def _sequence_starts(decisions: Indices, successors: Indices, longest: int) -> Array:
    """Marks the decisions that begin a sequence. They must be sorted by row, and then by time."""
    places = np.arange(len(decisions))
    follows = np.append(False, successors[decisions[:-1]] == decisions[1:])
    first_of_match = np.maximum.accumulate(np.where(follows, 0, places))
    return np.asarray((places - first_of_match) % longest == 0)
