"""How PPO's batches grow as a player learns, and how many matches fill them.

Everything here follows from the manifest and the player's own count of samples. The number of
actors has no part in it, so a league learns the same on a laptop and on a cluster.
"""

import math
from dataclasses import dataclass
from typing import Self

from kubeleague.games.gymnasium_spaces import describe_space
from kubeleague.games.interface import Game
from kubeleague.spec.players import PlayerSpec
from kubeleague.spec.ppo import PpoSpec

_SMALLEST_BATCH, _LARGEST_BATCH = 512, 2**18
_GROWTH = 10
_MINIBATCHES = 8
_SMALLEST_MINIBATCH, _LARGEST_MINIBATCH = 128, 4096
# A batch is passed over until this many samples have been trained on, up to the most epochs.
_SAMPLES_TRAINED_ON, _MOST_EPOCHS = 16384, 4
_MOST_BATCH_BYTES = 2**30
# Fewer consecutive steps of a match would cut the advantage traces, and a memory's runs, too short.
_STEPS_PER_BATCH, _STEPS_PER_BATCH_OF_LONG_MATCHES = 16, 64
_RUNS_PER_BATCH = 4


@dataclass(frozen=True)
class BatchSchedule:
    """Each method takes the number of samples that the player has learnt from so far."""

    ppo: PpoSpec

    decisions_per_step: int = 1
    """How many seats of one match act at the same time."""

    steps_per_batch: int = 1
    """The fewest consecutive steps of each match that a batch should hold."""

    observation_bytes: int = 1

    @classmethod
    def of(cls, player: PlayerSpec, game: Game) -> Self:
        # Board and card games have short matches. A batch of a given size keeps many matches too.
        is_board_game = game.turn_based and len(game.seats) > 1
        is_short = is_board_game or player.ppo.batch_size
        steps = _STEPS_PER_BATCH if is_short else _STEPS_PER_BATCH_OF_LONG_MATCHES
        models = [player.model, *(network.model for network in player.networks if network.model)]
        if any(model.memory for model in models):
            steps = max(steps, _RUNS_PER_BATCH * player.ppo.sequence_length)
        observations = [describe_space(kind.observation).zeros(1) for kind in game.kinds]
        return cls(
            player.ppo,
            decisions_per_step=1 if game.turn_based else len(game.seats),
            steps_per_batch=steps,
            observation_bytes=max(
                sum(part.nbytes for part in own.values()) for own in observations
            ),
        )

    def batch_size(self, samples: int) -> int:
        return self.ppo.batch_size or self._default_batch_size(samples)

    def minibatch_size(self, samples: int) -> int:
        size = self.batch_size(samples) // _MINIBATCHES
        return self.ppo.minibatch_size or min(max(size, _SMALLEST_MINIBATCH), _LARGEST_MINIBATCH)

    @property
    def largest_minibatch(self) -> int:
        return self.ppo.minibatch_size or _LARGEST_MINIBATCH

    def epochs(self, samples: int) -> int:
        return self.ppo.epochs or min(max(1, _SAMPLES_TRAINED_ON // _grown(samples)), _MOST_EPOCHS)

    def matches(self, samples: int) -> int:
        """How many training matches all actors together should play at once."""
        return max(1, self.batch_size(samples) // (self.steps_per_batch * self.decisions_per_step))

    def _default_batch_size(self, samples: int) -> int:
        of_one_match = self.steps_per_batch * self.decisions_per_step
        fitting = max(_SMALLEST_BATCH, _MOST_BATCH_BYTES // max(1, self.observation_bytes))
        return min(max(_grown(samples), of_one_match), fitting)


def _grown(samples: int) -> int:
    """The power of two that is nearest to `_GROWTH` times the square root of the samples."""
    size = min(max(_GROWTH * math.sqrt(samples), _SMALLEST_BATCH), _LARGEST_BATCH)
    return 1 << round(math.log2(size))
