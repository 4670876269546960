"""A game with a sparse reward: the only reward is for reaching a goal in time."""

from typing import Any

import gymnasium
import numpy as np

_MOVES = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
_SPARE_STEPS = 10


class Navigation(gymnasium.Env[Any, Any]):
    """The player walks on a grid, and sees where the goal is. It starts `distance` steps away."""

    observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (2,))
    action_space = gymnasium.spaces.Discrete(len(_MOVES))

    def __init__(self, distance: int = 40) -> None:
        self._distance = distance

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        across = self.np_random.integers(self._distance + 1)
        self._offset = self.np_random.choice([-1, 1], 2) * [across, self._distance - across]
        self._steps_left = self._distance + _SPARE_STEPS
        return self._offset.astype(np.float32), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        before = np.abs(self._offset).sum()
        self._offset -= _MOVES[action]
        self._steps_left -= 1
        after = np.abs(self._offset).sum()
        has_arrived, is_late = bool(after == 0), self._steps_left == 0
        info = {"approach": before - after}
        return (
            self._offset.astype(np.float32),
            float(has_arrived),
            has_arrived or is_late,
            False,
            info,
        )
