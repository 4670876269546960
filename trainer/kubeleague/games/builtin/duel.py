"""A one-dimensional fighting game, vectorised over matches.

A jab interrupts a smash, a block stops a jab, and a smash breaks a block. Fighters see each other
late: too late to answer a jab, but in time to answer a smash.
"""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
from gymnasium import spaces

from kubeleague.errors import InputError
from kubeleague.games.interface import (
    ROOT,
    Array,
    Events,
    Game,
    Indices,
    Kind,
    Params,
    Seat,
    Tree,
    View,
)
from kubeleague.games.user_code import check_params

ACTIONS = ("noop", "forward", "back", "block", "jab", "smash")
NOOP, FORWARD, BACK, BLOCK, JAB, SMASH = range(len(ACTIONS))
_STANCES = ("ready", "blocking", "jabbing", "smashing", "recovering")
READY, BLOCKING, JABBING, SMASHING, RECOVERING = range(len(_STANCES))

LENGTH = 15
_LONGEST_DELAY = 8
_STUN, _BLOCKED_RECOVERY = 2, 5
# By stance.
_WIND_UP = np.array([0, 0, 2, 6, 0])
_RECOVERY = np.array([0, 0, 3, 5, 0])
_REACH = np.array([0, 0, 2, 3, 0])
_DAMAGE = np.array([0, 0, 1, 2, 0])
# By action.
_STANCE_AFTER = np.array([READY, READY, READY, BLOCKING, JABBING, SMASHING])
_STRIDE = np.array([0, 1, -1, 0, 0, 0])

# A fighter's state. Its position counts from its own wall, so both see themselves on the left.
_POSITION, _HEALTH, _STANCE, _TIMER = range(4)
# The observation: these five, the other's stance one-hot, and its timer.
GAP, ROOM_BEHIND, OWN_HEALTH, OTHER_HEALTH, TIME_LEFT, OTHER_STANCE = range(6)
_FEATURES = OTHER_STANCE + 5 + 1


class _Always:
    action: int

    def act_batch(self, rows: Indices, view: View) -> Tree:
        return {ROOT: np.full(len(rows), self.action)}


class Noop(_Always):
    action = NOOP


class Back(_Always):
    action = BACK


class Aggressor:
    """Closes in and jabs. It answers a smash, and mixes in blocks and smashes of its own."""

    def __init__(self, seed: int, hesitation: float = 0.1) -> None:
        self._random, self._hesitation = np.random.default_rng(seed), hesitation

    def act_batch(self, rows: Indices, view: View) -> Tree:
        observed, draw = view.observations[ROOT], self._random.random(len(rows))
        gap, stance = observed[:, GAP], observed[:, OTHER_STANCE:-1].argmax(1)
        in_reach, is_near = gap <= _REACH[JABBING], gap <= _REACH[SMASHING]
        is_open = (stance == SMASHING) | (stance == RECOVERING)
        rules = {
            BACK: (stance == SMASHING) & is_near & ~in_reach & (observed[:, -1] < 5),
            BLOCK: in_reach & ~is_open & (draw < self._hesitation),
            SMASH: (stance == BLOCKING) & is_near & (draw > 0.7),
            JAB: in_reach,
        }
        return {ROOT: np.select(list(rules.values()), list(rules), FORWARD)}


class Duel(Game):
    """Both fighters decide at the same time, whenever they are not attacking or recovering."""

    seats = (Seat("left"), Seat("right"))
    kinds = (
        Kind(spaces.Box(0, np.inf, (_FEATURES,)), spaces.Discrete(len(ACTIONS)), {ROOT: ACTIONS}),
    )
    scripted_players = MappingProxyType({"noop": Noop, "back": Back, "aggressor": Aggressor})

    def __init__(
        self, slots: int, health: int = 4, delay: int = 2, ticks: int = 150, shaping: float = 0
    ) -> None:
        """`shaping` is the reward for each point of damage dealt, less each point taken."""
        self._defaults = {"health": health, "delay": delay, "ticks": ticks, "shaping": shaping}
        _check(self._defaults)
        self._settings = {name: np.zeros(slots) for name in self._defaults}
        self._fighters = np.zeros((slots, 2, 4), np.int64)
        self._past = np.zeros((slots, _LONGEST_DELAY + 1, 2, 4), np.int64)
        self._tick = np.zeros(slots, np.int64)

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        for name, values in self._settings.items():
            values[slots] = [drawn.get(name, self._defaults[name]) for drawn in params]
        for drawn in filter(None, params):
            check_params(Duel, drawn, "spec.game.drawnParams")
            _check(drawn)
        fighters = np.zeros((len(slots), 2, 4), np.int64)
        fighters[..., _POSITION] = 3 + np.stack([seeds % 3, seeds // 3 % 3], 1)
        fighters[..., _HEALTH] = self._settings["health"][slots, None]
        self._fighters[slots], self._past[slots], self._tick[slots] = fighters, fighters[:, None], 0

    def movers(self, slots: Indices) -> Indices:
        rows = 2 * slots[:, None] + np.arange(2)
        return np.extract(self._fighters[slots, :, _STANCE] <= BLOCKING, rows)

    def observe(self, kind: int, rows: Indices) -> View:
        slots, seats = rows >> 1, rows & 1
        then = self._tick[slots] - self._settings["delay"][slots].astype(np.int64)
        me = self._fighters[slots, seats]
        other = self._past[slots, then % self._past.shape[1], 1 - seats]
        observed = np.zeros((len(rows), _FEATURES), np.float32)
        observed[:, GAP] = np.maximum(LENGTH - me[:, _POSITION] - other[:, _POSITION], 0)
        observed[:, ROOM_BEHIND], observed[:, OWN_HEALTH] = me[:, _POSITION], me[:, _HEALTH]
        observed[:, OTHER_HEALTH], observed[:, -1] = other[:, _HEALTH], other[:, _TIMER]
        observed[:, TIME_LEFT] = self._settings["ticks"][slots] - self._tick[slots]
        observed[np.arange(len(rows)), OTHER_STANCE + other[:, _STANCE]] = 1
        return View({ROOT: observed})

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        fighters = self._fighters[slots]
        position, health, stance, timer = np.moveaxis(fighters, -1, 0)
        chosen, free = actions[0][ROOT].reshape(-1, 2)[slots], stance <= BLOCKING
        stance[free] = _STANCE_AFTER[chosen[free]]
        timer[free] = _WIND_UP[stance[free]]
        gap = _walk(position, _STRIDE[chosen] * free)
        dealt, blocked = _strike(stance, timer, gap)
        health[:] = np.maximum(health - dealt[:, ::-1], 0)

        self._fighters[slots] = fighters
        self._tick[slots] += 1
        self._past[slots, self._tick[slots] % self._past.shape[1]] = fighters

        down = health == 0
        won = down[:, ::-1] & ~down
        timed_out = ~down.any(1) & (self._tick[slots] >= self._settings["ticks"][slots])
        ended = down.any(1) | timed_out
        gains = won + self._settings["shaping"][slots, None] * dealt
        both_down = np.broadcast_to(down.all(1, keepdims=True), down.shape)
        return Events(
            gains - gains[:, ::-1],
            ended,
            timed_out,
            # The clock is in the observation, so a time-out is a true end with nothing to come.
            left=np.broadcast_to(ended[:, None], down.shape),
            infos={"won": won, "damage": dealt, "blocks": blocked[:, ::-1], "double_ko": both_down},
        )

    def render(self, slot: int) -> str:
        left, right = self._fighters[slot].tolist()
        floor = ["_"] * (LENGTH + 1)
        floor[left[_POSITION]], floor[LENGTH - right[_POSITION]] = "L", "R"
        lines = (
            f"{seat.name:5} {_STANCES[fighter[_STANCE]]:10} {'#' * fighter[_HEALTH]}".rstrip()
            for seat, fighter in zip(self.seats, (left, right), strict=True)
        )
        return "\n".join([f"|{''.join(floor)}|", *lines])


def _walk(position: Array, strides: Array) -> Array:
    """Returns the gap, [slots, 1]. Steps that would close it entirely are not taken."""
    target = np.maximum(position + strides, 0)
    collide = target.sum(1, keepdims=True) >= LENGTH
    position[:] = np.where(collide, np.minimum(target, position), target)
    return np.asarray(LENGTH - position.sum(1, keepdims=True))


def _strike(stance: Array, timer: Array, gap: Array) -> tuple[Array, Array]:
    """Run the timers. Returns the damage that each fighter dealt, and whose jab was blocked."""
    timer -= timer > 0
    lands = (timer == 0) & (_DAMAGE[stance] > 0)
    reaches = lands & (gap <= _REACH[stance])
    blocked = reaches & (stance == JABBING) & (stance[:, ::-1] == BLOCKING)
    dealt = _DAMAGE[stance] * (reaches & ~blocked)
    hit = dealt[:, ::-1] > 0

    stance[(timer == 0) & (stance == RECOVERING)] = READY
    timer[lands] = _RECOVERY[stance[lands]]
    timer[blocked] = _BLOCKED_RECOVERY
    timer[hit] = np.maximum(timer[hit] * (lands | (stance == RECOVERING))[hit], _STUN)
    stance[lands | hit] = RECOVERING
    return dealt, blocked


def _check(params: Params) -> None:
    limits = {"health": (1, 100), "delay": (0, _LONGEST_DELAY), "ticks": (1, 1_000_000)}
    for name, (low, high) in limits.items():
        value = params.get(name, low)
        if not isinstance(value, int) or not low <= value <= high:
            problem = f"should be a whole number from {low} to {high}; got {value!r}"
            raise InputError(f"spec.game.params.{name}: {problem}")
    if not isinstance(shaping := params.get("shaping", 0), int | float):
        raise InputError(f"spec.game.params.shaping: should be a number; got {shaping!r}")
