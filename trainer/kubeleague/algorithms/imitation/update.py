import torch
from torch import Tensor

from kubeleague.algorithms.imitation.policy import cloned_distribution
from kubeleague.algorithms.interface import LearnerContext, Metrics
from kubeleague.algorithms.optimizer_state import load_optimizer_state, optimizer_state
from kubeleague.algorithms.running_scales import NormaliserFit, PopArt, share_of_learning_rate
from kubeleague.data.minibatches import in_order
from kubeleague.data.samples import Columns, subtree, under
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.transfer import as_tensors
from kubeleague.spec.algorithms.imitation import ImitationSpec

# All decisions of a match share one result, so a larger weight would learn the matches by heart.
_VALUE_WEIGHT = 0.1
_WEIGHT_DECAY, _MAX_GRAD_NORM = 0.1, 1.0
# The deviation of a continuous action is one number, which may have to shrink a hundredfold.
_RATE_FACTOR_OF_DEVIATIONS = 10
# This is a share of half of the action's range.
_SMALLEST_STD = 0.01
_ROWS_PER_FORWARD_PASS = 1024


class ImitationUpdate:
    """Fits one network to recorded actions by maximum likelihood, and its value to any returns."""

    def __init__(self, network: Network, spec: ImitationSpec, context: LearnerContext) -> None:
        self._network, self._spec, self._context = network, spec, context
        self._distribution = cloned_distribution(network.architecture).to(context.device)
        self._parameters = list(network.parameters())
        self._normaliser = NormaliserFit(network.body, context.group)
        self._unit = PopArt(network.value)
        deviations = set(network.distribution.parameters())
        groups = [
            {"params": [each], "share": _RATE_FACTOR_OF_DEVIATIONS, "weight_decay": 0}
            if each in deviations
            else {"params": [each], "share": share_of_learning_rate(each)}
            for each in self._parameters
        ]
        self._adam = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)

    def run(self, columns: Columns, learning_rate: float) -> Metrics:
        """Takes a gradient step for each minibatch of the samples, which are in random order."""
        samples = self._upload(columns)
        self._normaliser.update(subtree("observation", samples))
        returns = self._context.group.concatenate_one(samples["return"])
        if (has_return := returns.isfinite()).any():
            self._unit.fit(returns[has_return])
        samples["target"] = self._unit.standardise(samples["return"])
        for group in self._adam.param_groups:
            group["lr"] = learning_rate * group["share"]
        minibatches = in_order(samples, self._spec.minibatch_size, self._context.group.size)
        losses = [self._step(minibatch) for minibatch in minibatches]
        policy_loss, value_loss = torch.stack(losses).mean(0).tolist()
        return {"policy_loss": policy_loss} | (
            {"value_loss": value_loss} if has_return.any() else {}
        )

    @torch.no_grad()
    def measure(self, held_out: Columns) -> Metrics:
        distribution, leaves = self._network.distribution, self._network.architecture.action.leaves
        discrete, losses, hits = [path for path in leaves if leaves[path].sizes], [], []
        for part in in_order(self._upload(held_out), _ROWS_PER_FORWARD_PASS):
            (parameters, _), actions = self._forward(part), subtree("action", part)
            losses.append(-distribution.log_prob(parameters, actions))
            likeliest = distribution.mode(parameters)
            if discrete:
                hits.append(torch.cat([likeliest[p] == actions[p] for p in discrete], 1).all(1))
            self._context.heartbeat()
        metrics = {"held_out_loss": losses} | ({"held_out_accuracy": hits} if hits else {})
        return {name: float(torch.cat(parts).float().mean()) for name, parts in metrics.items()}

    def state(self) -> TensorTree:
        return {
            **optimizer_state(self._adam),
            **under("normaliser", self._normaliser.state()),
            **under("unit", self._unit.state()),
        }

    def restore(self, state: TensorTree) -> None:
        load_optimizer_state(self._adam, state)
        self._normaliser.restore(subtree("normaliser", state))
        self._unit.restore(subtree("unit", state))

    def _upload(self, columns: Columns) -> TensorTree:
        raw = self._network.distribution.from_game(subtree("action", columns))
        actions = under("action", {path: action.numpy() for path, action in raw.items()})
        return as_tensors(columns | actions, self._context.device)

    def _forward(self, samples: TensorTree) -> tuple[TensorTree, Tensor]:
        features = self._network.features(subtree("observation", samples))
        outputs, values = self._network.outputs(features, samples["seat"])
        return self._distribution(outputs, subtree("mask", samples)), values

    def _step(self, minibatch: TensorTree) -> Tensor:
        distribution, targets = self._network.distribution, minibatch["target"]
        parameters, values = self._forward(minibatch)
        policy_loss = -distribution.log_prob(parameters, subtree("action", minibatch)).mean()
        value_loss = (values - targets.where(targets.isfinite(), values.detach())).square().mean()
        self._adam.zero_grad()
        (policy_loss + _VALUE_WEIGHT * value_loss).backward()
        self._context.group.average_gradients(self._parameters, minibatch)
        torch.nn.utils.clip_grad_norm_(self._parameters, _MAX_GRAD_NORM, foreach=True)
        self._adam.step()
        distribution.bound_std(_SMALLEST_STD)
        self._context.heartbeat()
        return torch.stack([policy_loss, value_loss]).detach()
