import numpy as np

from kubeleague.data.advantages import ENDED, OPEN
from kubeleague.data.samples import Columns, length
from kubeleague.data.sum_tree import SumTree
from kubeleague.data.transitions import stored_columns
from kubeleague.games.interface import Array, Indices
from kubeleague.games.spaces import Space


class TransitionBuffer:
    """A ring of the newest transitions, which are drawn by priority, with n-step returns.

    Each observation is stored once. A transition has a *number*, which counts all that were ever
    added, and it links to the number of its seat's next one. It can be drawn once that has arrived.
    """

    def __init__(self, observation: Space, action: Space, capacity: int) -> None:
        self.capacity, self.added = capacity, 0
        self._columns = stored_columns(observation, action, capacity)
        self._successors = np.zeros(capacity, np.int64)
        self._priorities, self._first_priority = SumTree(capacity), 1.0
        self._drawable = 0
        self._newest: dict[str, Indices] = {}
        """For each actor, the number of the newest transition of each of its rows."""

    def __len__(self) -> int:
        """The number of transitions that can be drawn."""
        return self._drawable

    def add(self, transitions: Columns, actor: str) -> None:
        numbers = self.added + np.arange(length(transitions))
        predecessors = self._predecessors(transitions["row"], numbers, actor)
        self.added += len(numbers)

        kept = slice(-self.capacity, None)
        places = numbers[kept] % self.capacity
        self._drawable -= int(np.count_nonzero(self._priorities[places]))
        for name, column in self._columns.items():
            column[places] = transitions[name][kept]
        self._successors[places] = np.where(transitions["is_terminal"][kept], ENDED, OPEN)
        self._priorities[places] = 0

        is_linked = transitions["follows"] & self._holds(predecessors)
        linked = predecessors[is_linked] % self.capacity
        self._successors[linked] = numbers[is_linked]
        is_last = (transitions["is_terminal"] & transitions["is_decision"])[kept]
        complete = np.append(linked, places[is_last])
        self._priorities[complete] = self._first_priority
        self._drawable += len(complete)

    def draw(self, count: int, steps: int, discount: float, random: np.random.Generator) -> Columns:
        """Copies of `count` transitions of up to `steps` decisions each, drawn with replacement.

        `reward` is the discounted sum. `discount` is the factor for the value of the position in
        `next_observation` and `next_mask`, and is 0 after a match's end. `weight` undoes the
        priorities, so that a weighted mean is unbiased. `number` is for `set_priorities`.
        """
        places = self._priorities.draw(count, random)
        rewards, discounts, lasts = self._follow(places, steps, discount)
        drawn = {name: column[places] for name, column in self._columns.items()}
        for name, column in self._columns.items():
            if name.startswith(("observation/", "mask/")):
                drawn[f"next_{name}"] = column[lasts]
        del drawn["is_random"], drawn["is_decision"]
        weights = self._priorities.total / (len(self) * self._priorities[places])
        numbers = self.added - 1 - (self.added - 1 - places) % self.capacity
        ends = {"reward": rewards, "discount": discounts}
        return drawn | ends | {"weight": weights.astype(np.float32), "number": numbers}

    def set_priorities(self, numbers: Indices, priorities: Array) -> None:
        """The priorities must be positive. New transitions then start with the highest of them."""
        is_held = self._holds(numbers)
        self._priorities[numbers[is_held] % self.capacity] = priorities[is_held]
        self._first_priority = float(priorities.max())

    def _holds(self, numbers: Indices) -> Array:
        return numbers >= max(0, self.added - self.capacity)

    def _predecessors(self, rows: Indices, numbers: Indices, actor: str) -> Indices:
        """For each new transition, the number of the one before it in the same row of the actor."""
        if actor not in self._newest:
            self._newest = {a: n for a, n in self._newest.items() if self._holds(n).any()}
        newest = self._newest.get(actor, np.zeros(0, np.int64))
        self._newest[actor] = newest = np.append(
            newest, np.full(max(0, rows.max() + 1 - len(newest)), OPEN)
        )
        order = np.argsort(rows, kind="stable")
        repeats = rows[order[1:]] == rows[order[:-1]]
        predecessors = newest[rows]
        predecessors[order[1:][repeats]] = numbers[order[:-1][repeats]]
        np.maximum.at(newest, rows, numbers)
        return predecessors

    def _follow(self, places: Indices, steps: int, discount: float) -> tuple[Array, Array, Indices]:
        """The n-step rewards and discounts, and the places of the positions that they lead to."""
        columns, count = self._columns, len(places)
        rewards, discounts, lasts = np.zeros(count), np.ones(count), places.copy()
        going = np.arange(count)
        for _ in range(steps):
            rewards[going] += discounts[going] * columns["reward"][lasts[going]]
            successors = self._successors[lasts[going]]
            discounts[going] *= discount * (successors != ENDED)
            going, nexts = going[successors != ENDED], successors[successors != ENDED]
            lasts[going] = nexts = nexts % self.capacity
            # What follows a random action says nothing about the value of the best one.
            going = going[(self._priorities[nexts] > 0) & ~columns["is_random"][nexts]]
        return rewards, discounts, lasts
