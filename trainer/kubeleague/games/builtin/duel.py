"""The built-in game `duel`, vectorised over matches, and its scripted players."""

from collections.abc import Sequence
from types import MappingProxyType

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from kubeleague.errors import ParamError
from kubeleague.games.interface import ROOT, Events, Game, Indices, Kind, Params, Seat, Tree, View
from kubeleague.games.user_code import check_params

ACTIONS = ("noop", "forward", "back", "block", "jab", "smash")
NOOP, FORWARD, BACK, BLOCK, JAB, SMASH = range(len(ACTIONS))
_STANCES = ("ready", "blocking", "jabbing", "smashing", "recovering")
READY, BLOCKING, JABBING, SMASHING, RECOVERING = range(len(_STANCES))

_Ints = NDArray[np.int64]

LENGTH = 15
_LONGEST_DELAY = 8
_STUN, _BLOCKED_RECOVERY = 2, 5
# These tables are indexed by stance.
_WIND_UP = np.array([0, 0, 2, 6, 0])
_RECOVERY = np.array([0, 0, 3, 5, 0])
_REACH = np.array([0, 0, 2, 3, 0])
_DAMAGE = np.array([0, 0, 1, 2, 0])
# These tables are indexed by action.
_STANCE_AFTER = np.array([READY, READY, READY, BLOCKING, JABBING, SMASHING])
_STRIDE = np.array([0, 1, -1, 0, 0, 0])

# A fighter's state. Position counts from the fighter's own wall, so both see themselves as left.
_POSITION, _HEALTH, _STANCE, _TIMER = range(4)
# An observation holds five numbers, then the opponent's stance (one-hot) and timer.
GAP, ROOM_BEHIND, OWN_HEALTH, OTHER_HEALTH, TIME_LEFT, OTHER_STANCE = range(6)
_FEATURES = OTHER_STANCE + 5 + 1


class _Always:
    """A scripted player for `Duel` that always takes the same action."""

    action: int

    def act_batch(self, rows: Indices, view: View) -> Tree:
        return {ROOT: np.full(len(rows), self.action)}


class Noop(_Always):
    """A scripted player for `Duel` that does nothing."""

    action = NOOP


class Back(_Always):
    """A scripted player for `Duel` that always steps back."""

    action = BACK


class Aggressor:
    """A scripted player for `Duel` that closes in, jabs, counters smashes and sometimes blocks."""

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
    """A one-dimensional fighting game, in which both fighters act at once whenever they are free.

    A jab interrupts a smash, a block stops a jab, and a smash breaks a block. Fighters see each
    other with a delay: too late to react to a jab, but in time to react to a smash.
    """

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
            # The clock is in the observation, so a timeout is terminal and must not bootstrap.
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


def _walk(position: _Ints, strides: _Ints) -> _Ints:
    """Move the fighters unless they would collide. Return the gap between them, [slots, 1]."""
    target = np.maximum(position + strides, 0)
    collide = target.sum(1, keepdims=True) >= LENGTH
    position[:] = np.where(collide, np.minimum(target, position), target)
    return np.asarray(LENGTH - position.sum(1, keepdims=True))


def _strike(stance: _Ints, timer: _Ints, gap: _Ints) -> tuple[_Ints, NDArray[np.bool_]]:
    """Advance the timers and land attacks. Return the damage dealt, and whose jab was blocked."""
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
            raise ParamError("spec.game.params", f".{name}: {problem}")
    if not isinstance(shaping := params.get("shaping", 0), int | float):
        raise ParamError("spec.game.params", f".shaping: should be a number; got {shaping!r}")
