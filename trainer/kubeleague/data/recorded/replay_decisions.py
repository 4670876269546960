"""Plays a replay file again, to get the observations that went with its actions."""

from collections import defaultdict
from collections.abc import Container, Iterator

import numpy as np

from kubeleague.data.recorded.decisions import Decisions, discounted_returns
from kubeleague.data.recorded.replay_file import Replay
from kubeleague.data.recorded.replay_steps import (
    SLOT,
    actions_of_step,
    check_sides,
    mismatch,
    start_match,
)
from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Game, Tree
from kubeleague.games.spaces import nested_under
from kubeleague.spec.sections.game import GameSpec


class ReplayDecisions:
    """Turns replays into decisions. They are played in the league's game, and never in the one
    that a file names, which could be any code."""

    def __init__(
        self, game: Game, spec: GameSpec, players: Container[str] | None, discount: float
    ) -> None:
        self._game, self._spec, self._players, self._discount = game, spec, players, discount
        self._description = GameDescription.of(game, spec)

    def read(self, replay: Replay, source: str, number: int) -> Iterator[Decisions]:
        """The decisions of each seat, in the match with this `number`."""
        if (replay.game.name, replay.game.params) != (self._spec.name, self._spec.params):
            game = f"{replay.game.name} with the params {replay.game.params}"
            raise InputError(f"it is a match of another game, {game}")
        rows, rewards = self._play(replay)
        for seat, of_seat in rows.items():
            arrays = {name: np.concatenate([row[name] for row in of_seat]) for name in of_seat[0]}
            arrays["returns"] = discounted_returns(np.array(rewards[seat]), self._discount)
            arrays["seats"], arrays["matches"] = np.full((len(of_seat), 2), [seat, number]).T
            yield Decisions(source, arrays)

    def _play(self, replay: Replay) -> tuple[dict[int, list[Tree]], dict[int, list[float]]]:
        """For each copied seat: its decisions, and the reward that followed each."""
        game, seats = self._game, self._description.seats
        rows: dict[int, list[Tree]] = defaultdict(list)
        rewards: dict[int, list[float]] = defaultdict(list)
        totals, is_over = np.zeros(len(seats)), False
        check_sides(self._description, replay)
        start_match(game, replay.game, replay.seed)
        for number, step in enumerate(replay.steps, 1):
            if is_over:
                raise mismatch(f"the match is over before step {number}")
            actions = actions_of_step(game, self._description, step, number)
            for seat in game.movers(SLOT).tolist():
                if number > replay.game.opening_moves and self._is_copied(seat, replay):
                    rows[seat].append(self._row(seat, actions[seats[seat].kind]))
                    rewards[seat].append(0)
            events = game.step(SLOT, actions)
            totals, is_over = totals + events.rewards[0], bool(events.ended[0])
            for seat, of_seat in rewards.items():
                of_seat[-1] += events.rewards[0, seat]
        sides = np.array([seat.side for seat in seats])
        returns = [float(totals[sides == side].mean()) for side in range(len(replay.returns))]
        if not np.allclose(returns, [*replay.returns.values()]):
            raise mismatch(f"it ends with the returns {returns}")
        return rows, rewards

    def _is_copied(self, seat: int, replay: Replay) -> bool:
        described = self._description.seats[seat]
        if described.side is None or described.script is not None:
            return False
        player = replay.lineup[self._description.sides[described.side]]
        return self._players is None or player in self._players

    def _row(self, seat: int, actions: Tree) -> Tree:
        kind = self._description.seats[seat].kind
        view = self._game.observe(kind, np.array([seat])).copy()
        return {
            **nested_under("observations", view.observations),
            **nested_under("masks", self._description.kinds[kind].action.all_legal(1) | view.masks),
            **nested_under("actions", {path: part[[seat]] for path, part in actions.items()}),
        }
