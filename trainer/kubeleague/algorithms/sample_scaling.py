"""Scales observations, returns and advantages, so that one setting suits numbers of any size."""

import torch
from torch import Tensor

from kubeleague.algorithms.interface import LearnerContext
from kubeleague.algorithms.running_scales import (
    ROUNDING,
    ROWS_FOR_MOMENTS,
    SMALLEST_SHARE_OF_LARGEST_UNIT,
    UPDATES_BEHIND_TRAINED_WEIGHTS,
    NormaliserFit,
)
from kubeleague.data.samples import Columns, length, subtree, under
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.transfer import as_tensors

# This is a share of the value head's deviation, so that it suits rewards of any size.
_SMALLEST_ADVANTAGE_STD = 1e-6
_SLOWEST_RATE = 0.05
# Advantages are an update or two old, so a full correction of the value's mean would overshoot.
_SHIFT_RATE = 0.5


class SampleScaler:
    """Prepares one network's batches for training. It updates the observation normaliser and the
    value head's unit (the mean and deviation of returns), and standardises the samples."""

    def __init__(self, network: Network, context: LearnerContext) -> None:
        self.network, self._context = network, context
        self._keeps_normaliser = is_warm_start = context.player.is_warm_start
        self._critics_normaliser = network.critic and NormaliserFit(network.critic, context.group)
        is_trained = is_warm_start or not network.value.is_blank
        self._updates = UPDATES_BEHIND_TRAINED_WEIGHTS if is_trained else 0
        self._largest_unit = 0.0 if network.value.is_blank else float(network.value.std)

    def scale(self, columns: Columns) -> tuple[TensorTree, float]:
        """The samples on the learner's device, and the share of variance that the value explains.

        `advantage` gets mean 0 and deviation 1. `target` is `return` in the value head's unit.
        """
        self._updates += 1
        head, samples = self.network.value, as_tensors(columns, self._context.device)
        del samples["update"]
        advantages = samples["advantage"].double()
        returns = samples.pop("value") + advantages
        of_all_shards = self._context.group.concatenate({"r": returns, "a": advantages})
        all_returns, all_advantages = of_all_shards.values()
        self._update_value_unit(all_returns, all_advantages)
        if not self._keeps_normaliser:
            self._update_normaliser(subtree("observation", samples), length(columns))
        if self._critics_normaliser:
            seen = subtree("observation", samples), subtree("critic", samples)
            self._critics_normaliser.update(self.network.critic_observations(*seen))

        smallest_std = _SMALLEST_ADVANTAGE_STD * head.std
        advantage_std = all_advantages.std(correction=0).maximum(smallest_std)
        return_std = all_returns.std(correction=0).maximum(smallest_std)
        samples["return"] = returns.float()
        samples["target"] = ((returns - head.mean) / head.std).float()
        samples["advantage"] = ((advantages - all_advantages.mean()) / advantage_std).float()
        return samples, 1 - (advantage_std / return_std).square().item()

    def state(self) -> TensorTree:
        largest_unit = torch.tensor(self._largest_unit, dtype=torch.float64)
        of_critic = self._critics_normaliser.state() if self._critics_normaliser else {}
        own = {"updates": torch.tensor(self._updates), "value/largest_unit": largest_unit}
        return own | under("critic", of_critic)

    def restore(self, state: TensorTree) -> None:
        self._updates = int(state["updates"])
        self._largest_unit = float(state.get("value/largest_unit", self._largest_unit))
        if self._critics_normaliser:
            self._critics_normaliser.restore(subtree("critic", state))

    def _update_normaliser(self, observations: TensorTree, own_count: int) -> None:
        group, random = self._context.group, self._context.random
        first, count = group.locate(own_count)
        rows = group.broadcast(random.choice(count, min(count, ROWS_FOR_MOMENTS), replace=False))
        own_rows = rows[(rows >= first) & (rows < first + own_count)] - first
        indices = torch.from_numpy(own_rows).to(self._context.device)
        sample = {path: values[indices] for path, values in observations.items()}
        self.network.body.update_normaliser(group.concatenate(sample), rate=1 / self._updates)

    def _update_value_unit(self, returns: Tensor, advantages: Tensor) -> None:
        head, (std, mean) = self.network.value, torch.std_mean(returns, correction=0)
        if head.is_blank:
            # A blank head takes this batch's moments, however long it has waited for a reward.
            head.mean.copy_(mean)
        else:
            # Left to gradients, a shift of all returns would go into the weights. With negative
            # rewards, unfamiliar states would then look worst, and the policy would avoid them.
            head.mean.add_(_SHIFT_RATE * advantages.mean())
            rate = max(_SLOWEST_RATE, 1 / self._updates)
            std = head.std.square().lerp(std.square(), rate).sqrt()
        if std > ROUNDING * mean.abs():
            self._largest_unit = max(self._largest_unit, float(std))
            head.rescale(std.clamp(min=SMALLEST_SHARE_OF_LARGEST_UNIT * self._largest_unit))
