"""The defaults of PPO that depend on the kind of game."""

import math
from dataclasses import dataclass

from kubeleague.algorithms.interface import PlayerContext
from kubeleague.spec.algorithms.ppo import (
    GAE_LAMBDA,
    LEARNING_RATE,
    MagnetSpec,
    PpoSpec,
)
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.players import PlayerSpec
from kubeleague.spec.sections.schedule import ScheduleSpec

# Against opponents, a policy that narrows down early learns only a few lines of play. So its
# target starts high, and falls until training ends or the player has had this many steps.
_FIRST_ENTROPY, _LAST_ENTROPY, _LONGEST_FALL = 0.9, 0.4, 20_000_000
# A run without `stop.steps` may be ended at any time. In a board game a high target would leave it
# with a policy that often blunders, so there the target falls within this many steps.
_FALL_WITHOUT_AN_END = 2_000_000
# Opponents keep changing, so at a constant learning rate the last policy would stay noisy.
_LAST_SHARE_OF_LEARNING_RATE = 0.15
_TUNED_WIDTH, _LARGEST_LEARNING_RATE = 256, 2e-3


@dataclass(frozen=True)
class GameDefaults:
    """PPO's default settings for one kind of game: board games, or all others."""

    learning_rate: float
    """The rate for a network whose width is `_TUNED_WIDTH`."""

    gae_lambda: float

    minibatches: int
    """The number of minibatches in one pass over a batch."""

    one_epoch_batch: int
    """The size from which a growing batch is passed over only once."""

    steps_per_batch: int
    """The fewest steps of each match in a batch. An advantage trace spans half of them."""

    largest_entropy_weight: float
    """The limit of the adaptive entropy weight, in a game with a winner."""


@dataclass(frozen=True)
class EntropyTarget:
    """The entropy that PPO steers a policy toward. It moves from `first` to `last` over `steps`.

    Entropies are shares of that of the uniform policy over the legal choices. The defaults are for
    a game without opponents, which needs only enough noise to explore.
    """

    first: float = 0.3
    last: float = 0.3
    steps: float = _LONGEST_FALL

    largest_weight: float = 0.01
    """Limits the entropy bonus, so that the policy does not give up a clearly best choice."""

    def at(self, steps: int) -> float:
        return self.first + (self.last - self.first) * min(1, steps / self.steps)


# Board and card games have short matches with noisy results, and their steps are cheap.
FOR_BOARD_GAMES = GameDefaults(
    learning_rate=2e-3,
    gae_lambda=0.8,
    minibatches=8,
    one_epoch_batch=4096,
    steps_per_batch=16,
    largest_entropy_weight=0.2,
)
# In other games one action changes little, and pays off much later.
_FOR_OTHER_GAMES = GameDefaults(
    LEARNING_RATE,
    GAE_LAMBDA,
    minibatches=16,
    one_epoch_batch=65536,
    steps_per_batch=64,
    largest_entropy_weight=0.05,
)
# Without a magnet, self-play circles the equilibrium of a game that hides information.
_MAGNET = MagnetSpec(weight=0.3, rate=0.02)
# A magnet already keeps the policy from narrowing, and a large bonus would shift the equilibrium.
_LARGEST_WEIGHT_WITH_MAGNET = 0.03


def defaults_for(context: PlayerContext) -> GameDefaults:
    seats_take_turns = context.turn_based and len(context.game.seats) > 1
    return FOR_BOARD_GAMES if seats_take_turns else _FOR_OTHER_GAMES


def entropy_target(context: PlayerContext) -> EntropyTarget:
    if not context.game.has_winner:
        return EntropyTarget()
    defaults, has_magnet = defaults_for(context), context.player.ppo.magnet is not None
    is_quick = defaults is FOR_BOARD_GAMES and not has_magnet
    without_an_end = _FALL_WITHOUT_AN_END if is_quick else _LONGEST_FALL
    steps = min(_own_steps(context.league) or without_an_end, _LONGEST_FALL)
    weight = _LARGEST_WEIGHT_WITH_MAGNET if has_magnet else defaults.largest_entropy_weight
    return EntropyTarget(_FIRST_ENTROPY, _LAST_ENTROPY, steps, weight)


def with_defaults(context: PlayerContext) -> PpoSpec:
    """The player's settings, with a default written into each one that depends on the game."""
    league, player, has_winner = context.league, context.player, context.game.has_winner
    ppo, defaults, population = player.ppo, defaults_for(context), league.population
    is_member = population and player in population.members(league.players)
    tuned = [setting.name for setting in population.settings] if population and is_member else []

    rate = _learning_rate(player, defaults)
    chosen: dict[str, object] = {"learning_rate": rate, "gae_lambda": defaults.gae_lambda}
    is_rate_open = ppo.learning_rate is None and "learningRate" not in tuned
    if has_winner and is_rate_open and (end := _own_steps(league)):
        last = _LAST_SHARE_OF_LEARNING_RATE * rate
        chosen["learning_rate_schedule"] = ScheduleSpec(to=last, steps=end)
    if "entropy" in tuned:
        chosen["entropy"] = ppo.first_entropy
    elif has_winner and ppo.adapts_entropy and context.hides_information:
        chosen["magnet"] = _MAGNET
    missing = {field: value for field, value in chosen.items() if getattr(ppo, field) is None}
    return ppo.model_copy(update=missing)


def _learning_rate(player: PlayerSpec, defaults: GameDefaults) -> float:
    """A narrow network gets a higher rate, since one step of Adam changes its outputs less."""
    width = max(_TUNED_WIDTH if m.hidden is None else max([1, *m.hidden]) for m in player.models)
    factor = max(1, math.sqrt(_TUNED_WIDTH / width))
    return min(defaults.learning_rate * factor, _LARGEST_LEARNING_RATE)


def _own_steps(spec: LeagueSpec) -> int | None:
    """About how many steps each learning player gets, if the manifest limits the steps."""
    return spec.stop.steps and max(1, spec.stop.steps // len(spec.learning_players))
