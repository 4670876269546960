"""The scores and statistics of running matches."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array, Events, Indices
from kubeleague.games.mistakes import mistake
from kubeleague.league.results import Matches, with_ties
from kubeleague.runtime.actor.digests import MoveDigests
from kubeleague.spec.sections.game import GameSpec

_ENDLESS_STEPS = 100_000
# Learners compute in float32. No sum of such numbers or of their squares overflows a double.
_LARGEST_VALUE = float(np.finfo(np.float32).max)


def _nan_as_zero(values: Array) -> Array:
    """Unlike `np.nan_to_num`, this function leaves an infinity as it is."""
    return np.where(np.isnan(values), 0, values)


# Each function combines a seat's value so far with its new value, and ignores NaN.
_REDUCTIONS: dict[str, Callable[[Array, Array], Array]] = {
    "sum": lambda old, new: np.where(np.isnan(old), new, old + _nan_as_zero(new)),
    "last": lambda old, new: np.where(np.isnan(new), old, new),
    "min": np.fmin,
    "max": np.fmax,
}


class _InfoReducer:
    """Reduces one key of the game's infos over each match, for each seat: to a sum, for example."""

    def __init__(self, key: str, reduce: str, shape: tuple[int, int]) -> None:
        self.key, self._is_mean = key, reduce == "mean"
        self._reduce = _REDUCTIONS["sum" if self._is_mean else reduce]
        self._values, self._counts = np.full(shape, np.nan), np.zeros(shape)

    def add(self, slots: Indices, values: Array) -> None:
        values = np.asarray(values, float)
        self._values[slots] = self._reduce(self._values[slots], values)
        self._counts[slots] += ~np.isnan(values)

    def clear(self, slots: Indices) -> None:
        self._values[slots], self._counts[slots] = np.nan, 0

    def by_seat(self, slots: Indices) -> Array:
        divisor = np.maximum(self._counts[slots], 1) if self._is_mean else 1
        return np.asarray(self._values[slots] / divisor)


class MatchTracker:
    """Keeps each running match's returns and statistics, and scores the match when it ends."""

    def __init__(self, game: GameDescription, spec: GameSpec, slots: int) -> None:
        self._has_winner, self._max_steps = game.has_winner, spec.max_steps
        sides = range(len(game.sides))
        self._members = np.array([[seat.side == s for s in sides] for seat in game.seats], float)
        self._means = self._members / self._members.sum(0)
        sharing = [index for index, side in enumerate(spec.sides) if side.share_rewards]
        self.shares_rewards = np.array([seat.side in sharing for seat in game.seats])
        """For each seat, whether it learns from the mean reward of its side."""

        shape = slots, len(game.seats)
        self._numbers, self.steps = np.zeros(slots, np.int64), np.zeros(slots, np.int64)
        self._seeds, self._seats = np.zeros(slots, np.int64), game.seats
        self._returns, self._largest_reward = np.zeros(shape), 0.0
        self.digests = MoveDigests(game, slots)
        self._statistics = [_InfoReducer(s.name, s.reduce, shape) for s in spec.statistics]
        self._outcome = _InfoReducer(key, "last", shape) if (key := spec.outcome_key) else None
        self._reward_terms = [term.info for term in spec.rewards]
        self._reward_weights = np.zeros((slots, len(spec.rewards)))
        self._added_rewards = np.zeros(shape)
        self._reducers = [*self._statistics, *filter(None, [self._outcome])]

    def begin(self, slots: Indices, numbers: Indices, seeds: Indices, *, is_hashed: bool) -> None:
        self.digests.begin(slots, is_hashed=is_hashed)
        self._numbers[slots], self.steps[slots], self._returns[slots] = numbers, 0, 0
        self._seeds[slots] = seeds
        for reducer in self._reducers:
            reducer.clear(slots)

    def weigh_rewards(self, slots: Indices, weights: Sequence[float]) -> None:
        """Sets the weights of `game.rewards` for new matches. Without any, nothing is added."""
        if self._reward_terms:
            self._reward_weights[slots], self._added_rewards[slots] = weights or 0, 0

    def added_returns(self, slots: Indices) -> Array:
        """[slots, sides]: what `game.rewards` has added to the returns that players learn from."""
        return np.asarray(self._added_rewards[slots] @ self._means)

    def record(self, slots: Indices, events: Events) -> Events:
        """Records a step. Returns its events as players learn from them: with `game.rewards`,
        `shareRewards` and `maxSteps` applied."""
        self.steps[slots] += 1
        largest = float(np.abs(events.rewards).max(initial=self._largest_reward))
        if not largest <= _LARGEST_VALUE:  # Also true of NaN.
            self._refuse_unusable(slots, events.rewards, "the reward")
        self._returns[slots] += events.rewards
        self._largest_reward = largest
        for reducer in self._reducers:
            if reducer.key in events.infos:
                reducer.add(slots, events.infos[reducer.key])
        for index, key in enumerate(self._reward_terms):
            if key in events.infos:
                values = _nan_as_zero(np.asarray(events.infos[key], float))
                self._refuse_unusable(slots, values, f"the info {key!r}")
                added = self._reward_weights[slots, index, None] * values
                self._added_rewards[slots] += added
                events = replace(events, rewards=events.rewards + added)
        if self.shares_rewards.any():
            shared = events.rewards @ self._means @ self._members.T
            events = replace(events, rewards=np.where(self.shares_rewards, shared, events.rewards))
        if self._max_steps:
            cut = ~events.ended & (self.steps[slots] >= self._max_steps)
            timed_out = cut if events.timed_out is None else cut | events.timed_out
            events = replace(events, ended=events.ended | cut, timed_out=timed_out)
        elif self.steps[slots].max() >= _ENDLESS_STEPS:
            raise InputError(
                f"spec.game.maxSteps: a match has run for {_ENDLESS_STEPS:,} steps, and a league "
                "cannot finish before its matches do; set a limit, as high as you like"
            )
        return events

    def matches(self, stepped: Indices, events: Events) -> Matches:
        """The results of the matches that ended in this step."""
        slots = stepped[events.ended]
        returns = self._returns[slots] @ self._means
        statistics = np.empty((*returns.shape, len(self._statistics)))
        for index, reducer in enumerate(self._statistics):
            statistics[..., index] = self._by_side(reducer, slots)
        timed_out = np.zeros(len(stepped), bool) if events.timed_out is None else events.timed_out
        return Matches(
            numbers=self._numbers[slots],
            returns=returns,
            scores=self._scores(slots, returns),
            timed_out=timed_out[events.ended],
            steps=self.steps[slots],
            statistics=statistics,
            digests=self.digests.by_slot[slots],
        )

    def _scores(self, slots: Indices, returns: Array) -> Array:
        if not self._has_winner:
            return np.zeros_like(returns)
        if self._outcome is None:
            # Sides of different sizes with the same reward for every seat must tie.
            return with_ties(returns, self._largest_reward)
        scores = self._by_side(self._outcome, slots)
        # A side that never reported the key ranks last.
        lowest = np.nan_to_num(np.fmin.reduce(scores, axis=1, keepdims=True))
        return with_ties(np.where(np.isnan(scores), lowest - 1, scores))

    def _by_side(self, reducer: _InfoReducer, slots: Indices) -> Array:
        """Each side's mean, over those of its seats that reported the info."""
        values = reducer.by_seat(slots)
        # This is not checked at each step, since a `min` or a `last` may start from an infinity.
        self._refuse_unusable(slots, _nan_as_zero(values), f"the info {reducer.key!r}")
        with np.errstate(invalid="ignore"):
            counts = ~np.isnan(values) @ self._members
            return np.asarray(np.nan_to_num(values) @ self._members / counts)

    def _refuse_unusable(self, slots: Indices, values: Array, what: str) -> None:
        for row, seat in np.argwhere(~(np.abs(values) <= _LARGEST_VALUE)):
            slot, value = slots[row], values[row, seat]
            why = "too large" if np.isfinite(value) else "not finite"
            problem = f"{what} holds {value}, which is {why}"
            raise mistake(self._seats[seat].name, self.steps[slot], self._seeds[slot], problem)
