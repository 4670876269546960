import torch
from torch import Tensor

from kubeleague.algorithms.interface import LearnerContext, Metrics
from kubeleague.algorithms.moving_average import MovingAverage
from kubeleague.algorithms.optimizer_state import load_optimizer_state, optimizer_state
from kubeleague.algorithms.running_scales import NormaliserFit, PopArt
from kubeleague.algorithms.sac.critics import TwinCritics
from kubeleague.algorithms.sac.policy import sample_actions
from kubeleague.data.minibatches import in_order
from kubeleague.data.samples import subtree, under
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.private_generator import PrivateGenerator
from kubeleague.players.controller import draw_seed
from kubeleague.spec.algorithms.sac import SacSpec

# The policy takes a step after every second step of the critics, as in TD3.
_POLICY_DELAY = 2
# The first temperature is this share of the rewards' deviation, so that it suits their size.
_FIRST_TEMPERATURE = 0.1
# In one gradient step, the temperature's logarithm moves by at most this much.
_TEMPERATURE_RATE = 3e-3


class SacUpdate:
    """Runs SAC on one network, and holds its critics, their targets and the temperature."""

    def __init__(self, network: Network, spec: SacSpec, context: LearnerContext) -> None:
        self._network, self._spec, self._context = network, spec, context
        with PrivateGenerator(draw_seed(context.random)):
            critics = TwinCritics(
                network.architecture, network.distribution.width, context.player.trust
            )
        self._critics, self._head = critics.to(context.device), critics.first.value
        self._targets = MovingAverage(critics)
        self._group = group = context.group
        self._normalisers = [NormaliserFit(body, group) for body in (network.body, critics.encoder)]
        self._unit = PopArt(critics.first.value, critics.second.value)
        self._temperature = torch.zeros((), dtype=torch.float64, device=context.device)
        self._generator = torch.Generator(context.device)
        self._policy_parameters = [p for p in network.parameters() if p.requires_grad]
        self._policy_adam = torch.optim.Adam(network.parameters(), spec.learning_rate, fused=True)
        self._critic_adam = torch.optim.Adam(critics.parameters(), spec.learning_rate, fused=True)

    def run(self, transitions: TensorTree) -> tuple[Metrics, None]:
        """Takes gradient steps on each minibatch. One large forward pass gives all targets."""
        self._generator.manual_seed(draw_seed(self._context.random))
        samples = self._with_targets(transitions)
        of_critics, of_policy = [], []
        minibatches = in_order(samples, self._spec.minibatch_size, self._group.size)
        for number, minibatch in enumerate(minibatches):
            encoded = self._critics.encoder(subtree("observation", minibatch))
            of_critics.append(self._critic_step(minibatch, encoded))
            if number % _POLICY_DELAY == 0:
                of_policy.append(self._policy_step(minibatch, encoded.detach()))
            self._context.heartbeat()
        value_loss, mean_q = torch.stack(of_critics).mean(0)
        policy_loss, entropy = self._group.mean(torch.stack(of_policy).mean(0))
        self._end_update(entropy, steps=len(of_critics))
        metrics = {
            "value_loss": value_loss,
            "mean_q": self._head.to_returns(mean_q),
            "policy_loss": policy_loss,
            "entropy": entropy,
            "temperature": self._temperature,
        }
        return {name: float(value) for name, value in metrics.items()}, None

    def state(self) -> TensorTree:
        return {
            **under("policy_adam", optimizer_state(self._policy_adam)),
            **under("critic_adam", optimizer_state(self._critic_adam)),
            **under("critics", self._critics.state_dict()),
            **under("targets", self._targets.network.state_dict()),
            **under("normaliser", self._normalisers[0].state()),
            **under("critics_normaliser", self._normalisers[1].state()),
            **under("unit", self._unit.state()),
            "temperature": self._temperature,
        }

    def restore(self, state: TensorTree) -> None:
        load_optimizer_state(self._policy_adam, subtree("policy_adam", state))
        load_optimizer_state(self._critic_adam, subtree("critic_adam", state))
        self._critics.load_state_dict(subtree("critics", state))
        self._targets.network.load_state_dict(subtree("targets", state))
        self._normalisers[0].restore(subtree("normaliser", state))
        self._normalisers[1].restore(subtree("critics_normaliser", state))
        self._unit.restore(subtree("unit", state))
        self._temperature.copy_(state["temperature"])

    @torch.no_grad()
    def _with_targets(self, transitions: TensorTree) -> TensorTree:
        """The columns that the gradient steps need, with the critics' standardised targets."""
        network, critics, seats = self._network, self._targets.network, transitions["seat"]
        observations, rewards = subtree("observation", transitions), transitions["reward"]
        for normaliser in self._normalisers:
            normaliser.update(observations)
        if not self._temperature:  # It stays 0 until there is a reward.
            size = _size_of(self._group.concatenate_one(rewards))
            self._temperature.copy_(_FIRST_TEMPERATURE * size)

        seen = subtree("next_observation", transitions)
        actions, log_probs = sample_actions(network, network.features(seen), seats, self._generator)
        lowest = critics(critics.encoder(seen), actions, seats).amin(0)
        values = critics.first.value.to_returns(lowest) - self._temperature * log_probs
        was_blank, returns = self._head.is_blank, rewards + transitions["discount"] * values
        self._unit.fit(self._group.concatenate_one(returns))
        targets = self._unit.standardise(returns)
        if was_blank:  # An average of two units that may be far apart would mean nothing.
            self._targets.update(1)
        played = [transitions[f"action/{path}"] for path in network.architecture.action.leaves]
        columns = {"action": torch.cat(played, 1), "seat": seats, "target": targets}
        return under("observation", observations) | columns

    def _critic_step(self, minibatch: TensorTree, encoded: Tensor) -> Tensor:
        """Returns the loss and the mean standardised Q-value."""
        values = self._critics(encoded, minibatch["action"], minibatch["seat"])
        loss = (values - minibatch["target"]).square().mean()
        self._critic_adam.zero_grad()
        loss.backward()
        self._group.average_gradients(self._critics.parameters(), minibatch)
        self._critic_adam.step()
        return torch.stack([loss, values.mean()]).detach()

    def _policy_step(self, minibatch: TensorTree, encoded: Tensor) -> Tensor:
        """Returns the loss and the policy's entropy."""
        network, seats = self._network, minibatch["seat"]
        features = network.features(subtree("observation", minibatch))
        actions, log_probs = sample_actions(network, features, seats, self._generator)
        entropy, values = -log_probs.mean(), self._critics(encoded, actions, seats).amin(0)
        loss = -values.mean() - (self._temperature / self._head.std).float() * entropy
        self._policy_adam.zero_grad()
        loss.backward(inputs=self._policy_parameters)
        self._group.average_gradients(self._policy_parameters, minibatch)
        self._policy_adam.step()
        return torch.stack([loss, entropy]).detach()

    def _end_update(self, entropy: Tensor, steps: int) -> None:
        """Moves the target critics, and raises the temperature while the entropy is too low."""
        self._targets.update(1 - (1 - self._spec.target_rate) ** steps)
        shortfall = self._spec.target_entropy - entropy / self._network.distribution.width
        self._temperature *= (_TEMPERATURE_RATE * steps * shortfall.clamp(-1, 1)).exp()


def _size_of(rewards: Tensor) -> Tensor:
    """The deviation of the rewards or, if they are all alike, their size."""
    std = rewards.std(correction=0)
    return std if std > 0 else rewards[0].abs()
