"""One side of a league's game as a Gymnasium environment, against players of its pool."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np

from kubeleague.algorithms.interface import Collector, Reply
from kubeleague.errors import InputError, suggest
from kubeleague.evaluation.local_matches import check_playable
from kubeleague.games.gymnasium_spaces import to_gymnasium
from kubeleague.games.interface import Array, Events, Game, Indices, Tree, View
from kubeleague.games.mistakes import at, copy_into
from kubeleague.games.random_actions import random_actions
from kubeleague.games.registry import build_game
from kubeleague.games.spaces import Space
from kubeleague.games.user_code import Trust
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.players.controller import Controller, draw_seed
from kubeleague.players.scripted import ScriptFactory
from kubeleague.runtime.actor.match_runner import MatchRunner
from kubeleague.saved.league import SavedLeague, open_league
from kubeleague.store.reader import Address, StoreReader

# No player of a store can have this name.
_AGENT = "(agent)"
_SLOT = np.zeros(1, np.int64)


def gymnasium_env(
    store: Address,
    opponents: Sequence[str] = ("best",),
    *,
    side: str | None = None,
    allow_code: bool = False,
) -> gymnasium.Env[Any, Any]:
    """Return a league's game as a Gymnasium environment, in which you play against its players.

    Each match draws one of the `opponents`, and a side for you unless you name one.
    """
    reader, saved = open_league(store)
    names = [opponents] if isinstance(opponents, str) else [*opponents]
    if len(saved.game.sides) == 1:
        names = []
    elif not names:
        raise InputError("opponents: name at least one player")
    return PoolEnv(reader, saved, names, side, Trust(frozenset(names), everything=allow_code))


class _SeatController(Controller):
    """Plays one seat with the action that the caller of `step` has given."""

    def __init__(self, seat: int) -> None:
        self.seats = [seat]
        self.action: Tree = {}

    def act(self, rows: Indices, view: View) -> Tree:
        return self.action


class _Agent(Collector):
    """Stands for the caller in a `MatchRunner`, and notes what happens to its seats."""

    controllers: list[_SeatController]

    def begin(self, seats: list[int]) -> None:
        self.controllers, self.seats = [_SeatController(seat) for seat in seats], seats
        self.reward, self.steps = 0.0, 0
        self.terminated, self.truncated = np.zeros((2, len(seats)), bool)

    @property
    def is_done(self) -> bool:
        return bool((self.terminated | self.truncated).all())

    def observe(self, game: Game, slots: Indices, events: Events, shares: Array) -> None:
        self.reward += float(events.rewards[0, self.seats].mean())
        self.steps += 1
        timed_out = events.timed_out is not None and events.timed_out[0]
        if events.left is not None:
            self.terminated |= (events.left[0] & ~shares)[self.seats]
        if events.cut is not None:
            self.truncated |= events.cut[0, self.seats]
        self.truncated |= timed_out & ~self.terminated
        self.terminated |= events.ended[0] & ~self.truncated

    def take(self, flush: bool) -> None:
        return None

    def receive(self, reply: Reply, update: int) -> None:
        pass


class PoolEnv(gymnasium.Env[Any, Any]):
    """A step runs from one decision of the caller's side to its next, with all rewards between."""

    def __init__(
        self,
        reader: StoreReader,
        saved: SavedLeague,
        opponents: list[str],
        side: str | None,
        trust: Trust,
    ) -> None:
        self._description, self._spec = saved.game, saved.spec.game
        rivals = [saved.find(name) for name in opponents]
        check_playable(saved, rivals, trust)
        self._lineups = _lineups(saved, rivals, side)
        self._game, self._agent = build_game(self._spec, 1, trust), _Agent()
        self._scripts = ScriptFactory(self._game, saved.game, trust, np.random.default_rng(0))
        self._runner = MatchRunner(self._scripts, self._spec, 1, reader.file)
        self._runner.controllers.collectors[_AGENT] = self._agent

        seats = saved.game.seats_of(self._lineups[0][0].sides)
        self._names = [saved.game.seats[seat].name for seat in seats]
        self._kinds = [saved.game.kinds[saved.game.seats[seat].kind] for seat in seats]
        self.observation_space = self._space_of([kind.observation for kind in self._kinds])
        self.action_space = self._space_of([kind.action for kind in self._kinds])
        self._views: list[View] = []
        self._is_running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        while True:  # A match may end before the caller's first move.
            self._begin_match()
            self._play_until_a_decision()
            if not self._agent.is_done:
                self._agent.reward, self._is_running = 0, True
                return self._observation(), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self._is_running:
            raise gymnasium.error.ResetNeeded("call reset to start a match")
        agent, was_illegal = self._agent, False
        for place in self._movers():
            given = action[self._names[place]] if len(self._names) > 1 else action
            agent.controllers[place].action, is_legal = self._legal_action(place, given)
            was_illegal |= not is_legal
        self._runner.tick()
        self._play_until_a_decision()
        reward, agent.reward, self._is_running = agent.reward, 0, not agent.is_done
        truncated = agent.is_done and bool(agent.truncated.any())
        info = self._info() | {"illegal_action": was_illegal}
        return self._observation(), reward, agent.is_done and not truncated, truncated, info

    def action_masks(self) -> Array:
        """The legal choices of all discrete actions end to end, as sb3-contrib asks for them."""
        masks = (mask[0] for view in self._views for mask in view.masks.values())
        return np.concatenate([np.zeros(0, bool), *masks])

    def close(self) -> None:
        self._game.close()

    def _space_of(self, spaces: list[Space]) -> gymnasium.Space[Any]:
        by_seat = list(zip(self._names, map(to_gymnasium, spaces), strict=True))
        return gymnasium.spaces.Dict(by_seat) if len(by_seat) > 1 else by_seat[0][1]

    def _by_seat(self, values: list[Any]) -> Any:
        return dict(zip(self._names, values, strict=True)) if len(values) > 1 else values[0]

    def _begin_match(self) -> None:
        self._runner.abandon(_AGENT)
        random = self.np_random
        agent, *others = self._lineups[random.integers(len(self._lineups))]
        self._opponent = others[0].name if others else None
        sides = range(len(self._description.sides))
        lineup = tuple(next(p.name for p in (agent, *others) if p.can_take(s)) for s in sides)
        players = tuple(
            player for player in dict.fromkeys([agent, *others]) if player.name in lineup
        )
        own = np.random.default_rng(draw_seed(random))
        self._scripts.random.bit_generator.state = own.bit_generator.state
        self._agent.begin(self._description.seats_of(agent.sides))
        self._views = [View(k.observation.zeros(1), k.action.all_legal(1)) for k in self._kinds]
        seed = draw_seed(random)
        self._runner.add(Ticket("exhibition", players, (lineup,), 1, seed, trainees=(_AGENT,)))
        self._runner.begin_matches()

    def _movers(self) -> list[int]:
        """The places, among the caller's seats, of those that it must choose for now."""
        if self._agent.is_done or self._agent.steps < self._spec.opening_moves:
            return []
        movers = self._game.movers(_SLOT).tolist()
        return [place for place, seat in enumerate(self._agent.seats) if seat in movers]

    def _play_until_a_decision(self) -> None:
        agent = self._agent
        while not (agent.is_done or self._movers()):
            self._runner.tick()
        for place in self._movers() or np.flatnonzero(agent.truncated).tolist():
            seat = agent.seats[place]
            view = self._game.observe(self._game.seats[seat].kind, np.array([seat])).copy()
            masks = self._kinds[place].action.all_legal(1) | view.masks
            self._views[place] = View(view.observations, masks)

    def _observation(self) -> Any:
        """A seat that is not to move keeps its last observation."""
        by_seat = []
        for kind, view in zip(self._kinds, self._views, strict=True):
            by_path = {
                path: np.array(view.observations[path][0], "int64" if leaf.sizes else leaf.dtype)
                for path, leaf in kind.observation.leaves.items()
            }
            scalars = {p: by_path[p][()] for p, s in kind.observation.leaves.items() if s.sizes}
            by_seat.append(kind.observation.nest(by_path | scalars))
        return self._by_seat(by_seat)

    def _info(self) -> dict[str, Any]:
        masks = [
            kind.action.nest({path: mask[0].astype(np.int8) for path, mask in view.masks.items()})
            for kind, view in zip(self._kinds, self._views, strict=True)
        ]
        seats = [self._description.seats[self._agent.seats[place]].name for place in self._movers()]
        return {"action_mask": self._by_seat(masks), "seats": seats, "opponent": self._opponent}

    def _legal_action(self, place: int, given: Any) -> tuple[Tree, bool]:
        """The action as a batch of one. An illegal one is replaced by a random legal one, since
        most libraries know nothing of masks."""
        space, masks = self._kinds[place].action, self._views[place].masks
        action, is_legal = space.zeros(1), True
        for path, value in space.flatten(given).items():
            leaf = space.leaves[path]
            if np.size(value) != leaf.elements:
                raise InputError(f"{at('the action', path)}: expected {leaf}, got {value!r}")
            if problem := copy_into(action[path], 0, np.reshape(value, leaf.shape)):
                raise InputError(f"{at('the action', path)} {problem}")
            if leaf.sizes:
                choices = np.ravel(value).astype(np.int64) - leaf.starts
                if ((choices < 0) | (choices >= leaf.sizes)).any():
                    raise InputError(f"{at('the action', path)}: expected {leaf}, got {value!r}")
                is_legal &= bool(masks[path][0, np.cumsum([0, *leaf.sizes[:-1]]) + choices].all())
        if is_legal:
            return space.clip(action), True
        return random_actions(space, masks, 1, self.np_random), False


def _lineups(
    saved: SavedLeague, rivals: list[PlayerRef], side: str | None
) -> list[list[PlayerRef]]:
    """Each way to seat the caller and one rival, followed by the players that fill other sides."""
    game, lineups = saved.game, []
    if side is not None and side not in game.sides:
        raise InputError(f"side: there is no side {side!r}; {suggest(side, game.sides)}")
    for own in range(len(game.sides)) if side is None else [game.sides.index(side)]:
        agent, others = PlayerRef(_AGENT, sides=(own,)), set(range(len(game.sides))) - {own}
        if not others:
            lineups.append([agent])
        for rival in rivals:
            players = [rival, *saved.state.listed]
            is_filled = all(any(player.can_take(other) for player in players) for other in others)
            if game.seats_of([own]) and is_filled and any(map(rival.can_take, others)):
                lineups.append([agent, *players])
    if not lineups:
        raise InputError("opponents: none of them can play against this side")

    def kinds(lineup: list[PlayerRef]) -> list[int]:
        return [game.seats[seat].kind for seat in game.seats_of(lineup[0].sides)]

    # An environment has one pair of spaces, and those of a team are keyed by its seats' names.
    first = lineups[0]
    if len(kinds(first)) > 1:
        return [lineup for lineup in lineups if lineup[0] == first[0]]
    return [lineup for lineup in lineups if kinds(lineup) == kinds(first)]
