"""The default weight of PPO's entropy bonus.

No fixed weight suits all games. Where an action changes the return only a little, as in a long
match, a weight that suits a board game keeps the policy uniform for ever.
"""

from dataclasses import dataclass

import torch

from kubeleague.algorithms.ppo.defaults import EntropyTarget
from kubeleague.networks.distributions import TensorTree

# In one update the weight moves by this share of its range, times the distance from the target.
_GAIN = 0.5


@dataclass
class AdaptiveEntropyWeight:
    """The weight of the entropy bonus. It rises while entropy is below a target, and else falls."""

    target: EntropyTarget
    value: float = 0.0

    ceiling: float = 1.0
    """Caps the target, so that a trained policy is not made noisier than it was at the start."""

    def update(self, normalized_entropy: float, steps: int) -> None:
        largest, target = self.target.largest_weight, min(self.target.at(steps), self.ceiling)
        change = _GAIN * largest * (target - normalized_entropy)
        self.value = min(max(self.value + change, 0), largest)

    def state(self) -> TensorTree:
        numbers = {"weight": self.value, "ceiling": self.ceiling}
        return {name: torch.tensor(value, dtype=torch.float64) for name, value in numbers.items()}

    def restore(self, state: TensorTree) -> None:
        self.value, self.ceiling = float(state["weight"]), float(state["ceiling"])
