"""What search must know about a game's chance and rewards. Random matches find it out."""

from contextlib import closing
from dataclasses import dataclass
from typing import Self

import numpy as np

from kubeleague.games.description import GameDescription
from kubeleague.games.interface import Array, Indices
from kubeleague.games.registry import build_game
from kubeleague.games.user_code import Trust, as_input_error
from kubeleague.probe.copies import check_copies, has_chance
from kubeleague.probe.random_play import RandomPlay
from kubeleague.probe.reward_offsets import RewardOffsets, find_reward_offsets
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.scripts import PYTHON

_SEEDS = 8
# This is PPO's default for one round of turns, so that rewards add up as its values assume.
_DISCOUNT_PER_ROUND = 0.99
_NOBODY = -1


@dataclass(frozen=True)
class GameProperties:
    """A game's chance, sides and rewards, as search needs them.

    Search plays each seat for its side's mean return. A seat without a side is its own side.
    """

    has_chance: bool
    may_have_chance: bool
    """Also true of every user's game, where random play may have missed a rare event."""

    seats_of_players: int
    """The number of seats that are not scripted."""

    side_of_seat: Indices
    has_winner: bool

    pays_only_at_the_end: bool
    last_rewards_decide: bool
    """Whether a match's last rewards tell its winner, so that a win can be proven."""

    offsets: Array
    """[2, seats]: the reward that no action changes, of an earlier step and of the last step."""

    total_return: float
    """The mean sum of the sides' returns, if rewards come only at the end."""

    movers_value_suffices: bool
    """Whether all seats' returns follow from one seat's, as in a zero-sum game of two sides."""

    @classmethod
    def of(cls, description: GameDescription, spec: GameSpec, trust: Trust) -> Self:
        with closing(build_game(spec, 1, trust)) as game, as_input_error("spec.game"):
            play = RandomPlay(game, spec, on_step=lambda: None)
            found = find_reward_offsets(play, description, spec)
            matches = [match.rewards for match in play.matches(_SEEDS, repeats=2)]
            is_users_own = spec.name.startswith(PYTHON) or spec.perfect_information
            if is_users_own:
                check_copies(game, spec)
            is_random = has_chance(game, spec)
        sides = [
            -1 - n if seat.side is None else seat.side for n, seat in enumerate(description.seats)
        ]
        side_of_seat, offsets = (
            np.unique(sides, return_inverse=True)[1],
            _offsets(found, len(sides)),
        )
        earlier = np.concatenate([rewards[:-1] for rewards in matches]) - offsets[0]
        last = np.array([rewards[-1] for rewards in matches]) - offsets[1]
        only_at_the_end, side_count = not earlier.any(), side_of_seat.max() + 1
        totals = _side_means(last, side_of_seat).sum(1)
        total = float(totals.mean()) if only_at_the_end else 0.0
        is_constant_sum = np.allclose(totals, total) and np.allclose(earlier.sum(1), 0)
        return cls(
            has_chance=is_random,
            may_have_chance=is_random or is_users_own,
            seats_of_players=len(description.seats_of(None)),
            side_of_seat=side_of_seat,
            has_winner=description.has_winner,
            pays_only_at_the_end=only_at_the_end,
            last_rewards_decide=only_at_the_end and description.has_winner and not spec.outcome_key,
            offsets=offsets,
            total_return=total,
            movers_value_suffices=bool(side_count == 1 or (side_count == 2 and is_constant_sum)),
        )

    @property
    def discount(self) -> float:
        """The discount factor of one step."""
        return 1 if self.pays_only_at_the_end else _DISCOUNT_PER_ROUND ** (1 / len(self.offsets.T))

    def own_rewards(self, rewards: Array, ended: Array) -> Array:
        """[matches, seats]: what each seat plays for, given a step's rewards."""
        centred = rewards - self.offsets[ended.astype(int)]
        return _side_means(centred, self.side_of_seat)[:, self.side_of_seat]

    def winners(self, own_rewards: Array, ended: Array) -> Indices:
        """The side that has won each match by this step, or -1."""
        winners = np.full(len(ended), _NOBODY)
        if self.last_rewards_decide and ended.any():
            is_first = (rewards := own_rewards[ended]) == rewards.max(1, keepdims=True)
            side = self.side_of_seat[is_first.argmax(1)]
            is_alone = (is_first == (self.side_of_seat == side[:, None])).all(1)
            winners[ended] = np.where(is_alone, side, _NOBODY)
        return winners

    def values_from_movers(self, values: Array, movers: Indices) -> Array:
        """[matches, seats]: all seats' values, if the other sides share the rest of the total."""
        is_ally = self.side_of_seat == self.side_of_seat[movers, None]
        rivals = (self.total_return - values) / max(1, self.side_of_seat.max())
        return np.where(is_ally | (not self.has_winner), values[:, None], rivals[:, None])


def _side_means(rewards: Array, side_of_seat: Indices) -> Array:
    members = side_of_seat[:, None] == np.arange(side_of_seat.max() + 1)
    return np.asarray(rewards @ (members / members.sum(0)))


def _offsets(found: RewardOffsets | None, seats: int) -> Array:
    if found is None:
        return np.zeros((2, seats))
    if not found.by_step:
        return np.array([found.before_the_end, found.at_the_end])
    # Search does not count a match's steps, so all steps but the last get the same offset.
    *earlier, last = found.by_step
    return np.array([np.mean(earlier or [last], 0), last])
