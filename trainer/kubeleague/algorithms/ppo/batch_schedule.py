"""How PPO's batches grow as a player learns.

Everything here follows from the manifest and the player's own count of samples. The number of
actors has no part in it, so a league learns the same on a laptop and on a cluster.
"""

import math
from dataclasses import dataclass
from typing import Self

from kubeleague.algorithms.interface import PlayerContext
from kubeleague.algorithms.ppo.defaults import FOR_BOARD_GAMES, GameDefaults, defaults_for
from kubeleague.spec.algorithms.ppo import PpoSpec

_GROWTH = 10
_SMALLEST_BATCH, _LARGEST_BATCH, _MAX_BATCH_BYTES = 512, 2**18, 2**30
_SMALLEST_MINIBATCH, _LARGEST_MINIBATCH = 128, 4096
_MAX_EPOCHS = 4
# For a model with memory, a batch holds this many sequences from each match.
_SEQUENCES_PER_BATCH = 4
# Small batches are too noisy for a policy that is good already. So once a warm start has had the
# samples that fit its value, it is treated as a player with this many more.
_SAMPLES_TO_FIT_A_VALUE, _HEAD_START = 8192, 1_000_000


@dataclass(frozen=True)
class BatchSchedule:
    """PPO's batch size, minibatch size and epochs (passes over a batch) as training goes on.

    Each method takes the number of samples that the player has learnt from so far.
    """

    ppo: PpoSpec
    defaults: GameDefaults = FOR_BOARD_GAMES
    is_warm_start: bool = False

    decisions_per_step: int = 1
    """How many seats of one match act at the same time."""

    steps_per_batch: int = 1
    """The fewest consecutive steps of each match that a batch should hold."""

    observation_bytes: int = 1

    @classmethod
    def of(cls, context: PlayerContext) -> Self:
        defaults, player, ppo = defaults_for(context), context.player, context.player.ppo
        # A batch size that is given may be small, and few matches at once would make actors slow.
        steps = (FOR_BOARD_GAMES if ppo.batch_size else defaults).steps_per_batch
        if any(model.memory for model in player.models):
            steps = max(steps, _SEQUENCES_PER_BATCH * ppo.sequence_length)
        rows = [kind.observation.zeros(1).values() for kind in context.game.kinds]
        return cls(
            ppo,
            defaults,
            is_warm_start=context.is_warm_start,
            decisions_per_step=context.decisions_per_step,
            steps_per_batch=steps,
            observation_bytes=max(1, *(sum(part.nbytes for part in row) for row in rows)),
        )

    def batch_size(self, samples: int) -> int:
        of_one_match = self.steps_per_batch * self.decisions_per_step
        fitting = max(_SMALLEST_BATCH, _MAX_BATCH_BYTES // self.observation_bytes)
        return self.ppo.batch_size or min(max(self._grown(samples), of_one_match), fitting)

    def minibatch_size(self, samples: int) -> int:
        size = self.batch_size(samples) // self.defaults.minibatches
        return self.ppo.minibatch_size or min(max(size, _SMALLEST_MINIBATCH), _LARGEST_MINIBATCH)

    @property
    def largest_minibatch(self) -> int:
        return self.ppo.minibatch_size or _LARGEST_MINIBATCH

    def epochs(self, samples: int) -> int:
        passes = self.defaults.one_epoch_batch // self._grown(samples)
        return self.ppo.epochs or min(max(1, passes), _MAX_EPOCHS)

    def matches(self, samples: int) -> int:
        """How many training matches all actors together should play at once."""
        return max(1, self.batch_size(samples) // (self.steps_per_batch * self.decisions_per_step))

    def _grown(self, samples: int) -> int:
        """The power of two that is nearest to `_GROWTH` times the square root of the samples."""
        if self.is_warm_start and samples >= _SAMPLES_TO_FIT_A_VALUE:
            samples += _HEAD_START
        size = min(max(_GROWTH * math.sqrt(samples), _SMALLEST_BATCH), _LARGEST_BATCH)
        return 1 << round(math.log2(size))
