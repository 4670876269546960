"""Reads what `reset` and `step` return, in Gymnasium's form and in Gym's older one."""

import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from kubeleague.games.adapters.environment import Agent, SeatError

FIVE_VALUES = "observation, reward, terminated, truncated, info"

# Under Gym's four values, this key of the info says that `done` came from a time limit.
_TIME_LIMIT = "TimeLimit.truncated"


def is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple)) or (isinstance(value, np.ndarray) and value.ndim > 0)


def split_reset(answer: Any, agent: Agent, second_space: Any = None) -> tuple[Any, Any]:
    """Return the observation and the info. Gym's `reset` returned the observation alone.

    `second_space` is the space of the observation's second part, if it has exactly two parts.
    """
    if answer is None:
        raise SeatError(agent, "reset() returned None; it must return (observation, info)")
    if not isinstance(answer, (list, tuple)) or len(answer) != 2:
        return answer, None
    second = answer[1]
    if isinstance(second, Mapping):
        is_info = not (isinstance(second_space, Mapping) and second.keys() >= second_space.keys())
    else:
        is_list = isinstance(second, (list, tuple))
        is_info = second is None or (is_list and all(isinstance(i, Mapping) for i in second))
    return (answer[0], second) if is_info else (answer, None)


def split_step(answer: Any, agent: Agent) -> Sequence[Any]:
    """Return Gymnasium's five values. If `step` returned Gym's four, `truncated` is None."""
    count = len(answer) if isinstance(answer, (tuple, list)) else None
    if count == 5:
        if isinstance(answer[4], (bool, np.bool_)):
            problem = f"step() returned {answer[4]} as its info"
            raise SeatError(agent, f"{problem}; it must return ({FIVE_VALUES})")
        return answer  # type: ignore[no-any-return]
    if count == 4:
        return *answer[:3], None, answer[3]
    returned = reprlib.repr(answer) if count is None else f"{count} values"
    raise SeatError(agent, f"step() returned {returned}; it must return ({FIVE_VALUES})")


def read_reward(value: Any, agent: Agent) -> float:
    if isinstance(value, (float, int, np.floating)):
        return float(value)
    if is_sequence(value) and len(value) == 1:
        return read_reward(value[0], agent)
    if not is_sequence(value) and not isinstance(value, (str, bytes)):
        try:
            return float(value)
        except (TypeError, ValueError, RuntimeError):  # torch raises the last.
            pass
    problem = f"the reward is {reprlib.repr(value)}, but it must be one number"
    if is_sequence(value) or isinstance(value, Mapping):
        problem += (
            ". Add several objectives up in a wrapper. For several agents, give the observation "
            "space and the action space one part for each, or use PettingZoo's parallel interface"
        )
    raise SeatError(agent, problem)


def read_flag(value: Any, agent: Agent, name: str) -> bool:
    """Read a boolean. A list or dict is refused, because even `[False, False]` is truthy."""
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    is_several = is_sequence(value) or isinstance(value, Mapping)
    if is_sequence(value) and len(value) == 1:
        return read_flag(value[0], agent, name)
    if callable(value):
        raise SeatError(agent, f"{name} is a function, which has not been called")
    if (is_several and len(value)) or (isinstance(value, float) and value not in (0, 1)):
        raise SeatError(agent, f"`{name}` is {reprlib.repr(value)}, but it must be true or false")
    return False if is_several else bool(value)


def read_ending(terminated: Any, truncated: Any, info: Any, agent: Agent) -> tuple[bool, bool]:
    """Whether the agent has terminated, and whether it has only run out of time."""
    if (terminated is False or terminated is np.False_) and truncated is False:
        return False, False
    if not read_flag(terminated, agent, "terminated"):
        return False, read_flag(truncated, agent, "truncated")
    timed_out = truncated is None and isinstance(info, Mapping) and bool(info.get(_TIME_LIMIT))
    return not timed_out, timed_out
