import torch
from torch import Tensor, nn

from kubeleague.algorithms.interface import LearnerContext, Metrics
from kubeleague.algorithms.optimizer_state import load_optimizer_state, optimizer_state
from kubeleague.algorithms.running_scales import share_of_learning_rate
from kubeleague.data.minibatches import in_order
from kubeleague.data.samples import subtree
from kubeleague.games.interface import ROOT
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.spec.algorithms.alphazero import AlphaZeroSpec

_STEP_METRICS = ("policy_loss", "value_loss", "entropy")
_WEIGHT_DECAY, _MAX_GRAD_NORM = 0.05, 4.0
# After this many updates the normaliser stays fixed, as it does from the start in trained weights.
_UPDATES_FOR_THE_NORMALISER = 20
_WARM_UP_UPDATES = 4
# The learning rate falls with the square root of the samples, once there are more than this.
_SAMPLES_AT_THE_FULL_RATE = 100_000


def parameter_groups(network: nn.Module) -> dict[float, list[nn.Parameter]]:
    """The network's parameters, by their share of the learning rate."""
    groups: dict[float, list[nn.Parameter]] = {}
    for parameter in network.parameters():
        groups.setdefault(share_of_learning_rate(parameter), []).append(parameter)
    return groups


class AlphaZeroUpdate:
    """Fits one network to the search's policies and to the returns, and holds its optimiser."""

    def __init__(self, network: Network, spec: AlphaZeroSpec, context: LearnerContext) -> None:
        self._network, self._spec, self._context = network, spec, context
        self._parameters = list(network.parameters())
        groups = [{"params": parameters} for parameters in parameter_groups(network).values()]
        self._adam = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)
        self._updates, self._keeps_normaliser = 0, context.player.is_warm_start

    def run(self, samples: TensorTree, samples_so_far: int) -> Metrics:
        """Takes a gradient step for each minibatch of the samples, which are in random order."""
        self._updates += 1
        self._fit_scales(samples)
        decay = min(1.0, _SAMPLES_AT_THE_FULL_RATE / max(1, samples_so_far)) ** 0.5
        learning_rate = self._spec.learning_rate * min(decay, self._updates / _WARM_UP_UPDATES)
        for group in self._adam.param_groups:
            group["lr"] = learning_rate * share_of_learning_rate(group["params"][0])
        minibatches = in_order(samples, self._spec.minibatch_size, self._context.group.size)
        steps = [self._step(minibatch) for minibatch in minibatches]
        metrics = dict(zip(_STEP_METRICS, torch.stack(steps).mean(0).tolist(), strict=True))
        if uniform := self._network.distribution.uniform_entropy({ROOT: samples["policy"] >= 0}):
            metrics["normalized_entropy"] = min(1.0, metrics["entropy"] / uniform)
        return metrics | {"learning_rate": learning_rate}

    def state(self) -> TensorTree:
        return optimizer_state(self._adam) | {"updates": torch.tensor(self._updates)}

    def restore(self, state: TensorTree) -> None:
        load_optimizer_state(self._adam, state)
        self._updates = int(state["updates"])

    def _fit_scales(self, samples: TensorTree) -> None:
        """Follows the size of the observations and of the returns, so that any size is learnt."""
        group, head = self._context.group, self._network.value
        if self._updates <= _UPDATES_FOR_THE_NORMALISER and not self._keeps_normaliser:
            observations = group.concatenate(subtree("observation", samples))
            self._network.body.update_normaliser(observations, 1 / self._updates)
        std, mean = torch.std_mean(group.concatenate_one(samples["returns"]).double(), correction=0)
        if head.is_blank:
            head.mean.copy_(mean)
        if std > 0 and (head.is_blank or std > head.std):
            head.rescale(std)

    def _step(self, minibatch: TensorTree) -> Tensor:
        network, seats, head = self._network, minibatch["seat"], self._network.value
        features = network.features(subtree("observation", minibatch), self._spec.precision)
        policy, values = network.heads(features, {ROOT: minibatch["policy"] >= 0}, seats)
        targets = ((minibatch["returns"] - head.mean) / head.std).float()
        policy_loss = -(minibatch["policy"].float().clamp(min=0) * policy[ROOT][:, 0]).sum(1).mean()
        value_loss = (values - targets.gather(1, seats.long()[:, None])[:, 0]).square().mean()
        if head.of_all_seats:
            of_all_seats = (head.for_all_seats(features, seats) - targets).square().mean()
            value_loss = (value_loss + of_all_seats) / 2

        self._adam.zero_grad()
        (policy_loss + self._spec.value_weight * value_loss).backward()
        self._context.group.average_gradients(self._parameters, minibatch)
        torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRAD_NORM, foreach=True)
        self._adam.step()
        self._context.heartbeat()
        entropy = network.distribution.entropy({ROOT: policy[ROOT].detach()}).mean()
        return torch.stack([policy_loss, value_loss, entropy]).detach()
