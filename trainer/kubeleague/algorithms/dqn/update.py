import torch
from torch import Tensor

from kubeleague.algorithms.interface import LearnerContext, Metrics
from kubeleague.algorithms.moving_average import MovingAverage
from kubeleague.algorithms.optimizer_state import load_optimizer_state, optimizer_state
from kubeleague.algorithms.running_scales import NormaliserFit, PopArt
from kubeleague.data.minibatches import in_order
from kubeleague.data.samples import subtree, under
from kubeleague.games.interface import Array
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.spec.algorithms.dqn import DqnSpec

# Every priority includes this share of the mean error, so that every sample is replayed again.
_SHARE_OF_MEAN_ERROR = 0.25
_SMALLEST_ERROR = 1e-8


def q_values(
    network: Network, features: Tensor, masks: TensorTree, seats: Tensor, actions: TensorTree
) -> Tensor:
    """[rows], standardised: the value of each position, plus the advantage of its raw action."""
    outputs, values = network.outputs(features, seats)
    advantages = network.distribution.advantages(outputs, masks)
    for path, action in actions.items():
        values = values + advantages[path].gather(2, action.long().unsqueeze(2)).sum((1, 2))
    return values


class DqnUpdate:
    """Runs double Q-learning on one network, and holds its optimiser and target network."""

    def __init__(self, network: Network, spec: DqnSpec, context: LearnerContext) -> None:
        self._network, self._spec, self._heartbeat = network, spec, context.heartbeat
        self._group, self._parameters = context.group, list(network.parameters())
        self._target, self._unit = MovingAverage(network), PopArt(network.value)
        self._normaliser = NormaliserFit(network.body, context.group)
        self._adam = torch.optim.Adam(self._parameters, spec.learning_rate, fused=True)

    def run(self, transitions: TensorTree) -> tuple[Metrics, Array | None]:
        """Takes a gradient step for each minibatch. One large forward pass gives all targets."""
        network, spec = self._network, self._spec
        self._normaliser.update(subtree("observation", transitions))
        targets = self._targets(transitions)
        samples = {name: c for name, c in transitions.items() if not name.startswith("next_")}
        samples["target"] = self._standardise(targets)
        minibatches = in_order(samples, spec.minibatch_size, self._group.size)
        errors = [self._step(minibatch) for minibatch in minibatches]
        self._target.update(1 - (1 - spec.target_rate) ** len(errors))

        error, weights = torch.cat(errors), samples["weight"]
        metrics = {
            "value_loss": float((weights * error.square()).mean()),
            "mean_q": float(
                network.value.to_returns(weights @ (samples["target"] + error) / weights.sum())
            ),
        }
        if not spec.priority_exponent:
            return metrics, None
        sizes = error.abs() + _SHARE_OF_MEAN_ERROR * error.abs().mean() + _SMALLEST_ERROR
        return metrics, sizes.pow(spec.priority_exponent).cpu().numpy()

    def state(self) -> TensorTree:
        return {
            **optimizer_state(self._adam),
            **under("target", self._target.network.state_dict()),
            **under("normaliser", self._normaliser.state()),
            **under("unit", self._unit.state()),
        }

    def restore(self, state: TensorTree) -> None:
        load_optimizer_state(self._adam, state)
        self._target.network.load_state_dict(subtree("target", state))
        self._normaliser.restore(subtree("normaliser", state))
        self._unit.restore(subtree("unit", state))

    @torch.no_grad()
    def _targets(self, transitions: TensorTree) -> Tensor:
        """The trained network chooses the next action, and the target network values it."""
        network, target, seats = self._network, self._target.network, transitions["seat"]
        seen, masks = subtree("next_observation", transitions), subtree("next_mask", transitions)
        best = network.distribution.mode(
            network.action_parameters(network.features(seen), masks, seats)
        )
        values = target.value.to_returns(
            q_values(target, target.features(seen), masks, seats, best)
        )
        return transitions["reward"] + transitions["discount"] * values

    @torch.no_grad()
    def _standardise(self, targets: Tensor) -> Tensor:
        """Moves the value's unit, which is that of the advantages too."""
        network, before = self._network, self._network.value.std.clone()
        was_blank = network.value.is_blank
        self._unit.fit(self._group.concatenate_one(targets))
        if was_blank:  # An average of two units that may be far apart would mean nothing.
            self._target.update(1)
        else:
            network.scale_policy(before / network.value.std)
        return self._unit.standardise(targets)

    def _step(self, minibatch: TensorTree) -> Tensor:
        """Takes one gradient step, and returns each sample's error before it."""
        features = self._network.features(subtree("observation", minibatch))
        masks, actions = subtree("mask", minibatch), subtree("action", minibatch)
        predicted = q_values(self._network, features, masks, minibatch["seat"], actions)
        errors = predicted - minibatch["target"]
        self._adam.zero_grad()
        # Huber's loss, or weights that undid only part of the priorities, would bias the mean of a
        # random reward.
        (minibatch["weight"] * errors.square()).mean().backward()
        self._group.average_gradients(self._parameters, minibatch)
        self._adam.step()
        self._heartbeat()
        return errors.detach()
