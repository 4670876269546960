from collections.abc import Iterable

import torch
from torch import Tensor

from kubeleague.algorithms.cuda_graph import FixedInputs, GraphedStep
from kubeleague.algorithms.interface import LearnerContext, Metrics
from kubeleague.algorithms.moving_average import MovingAverage
from kubeleague.algorithms.optimizer_state import load_optimizer_state, optimizer_state
from kubeleague.algorithms.ppo.batch_schedule import BatchSchedule
from kubeleague.algorithms.ppo.defaults import EntropyTarget
from kubeleague.algorithms.ppo.entropy_weight import AdaptiveEntropyWeight
from kubeleague.data.minibatches import forward, halves
from kubeleague.data.samples import WEIGHT, subtree, under
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.inputs import needs_float64
from kubeleague.networks.network import Network

_STEP_METRICS = (
    *("policy_loss", "value_loss", "entropy", "choice_entropy"),
    *("approx_kl", "clip_share", "magnet_kl", "clone_kl"),
)

# Without a value, advantages are noise. So imported weights that lack one train it alone at first.
_VALUE_ONLY_UPDATES = 12
# Adam's first steps are as large as the learning rate in every weight, which would damage trained
# weights. So their learning rate rises over this many updates.
_WARM_UP_UPDATES = 8
_BOUNDS_WEIGHT = 0.1
# In a smaller minibatch, two threads would mostly wait for each other in Python.
_MIN_PRODUCTS_FOR_TWO_THREADS = 2**26
_BFLOAT16_SPEED_UP = 4


class PpoUpdate:
    """Runs PPO's updates on one network, and holds its optimiser, entropy weight and magnet."""

    def __init__(
        self,
        network: Network,
        schedule: BatchSchedule,
        target: EntropyTarget,
        context: LearnerContext,
        clone: Network | None = None,
    ) -> None:
        self._network, self._context, device = network, context, context.device
        self._spec = spec = schedule.ppo
        # These weights and the learning rate are tensors, since a CUDA graph would keep a number as
        # it was at the capture.
        self._entropy_weight, self._clone_weight = torch.zeros(2, device=device)
        cloner = context.player.league.cloner_for(context.player.player)
        self._clone, self._imitation = clone, cloner.imitation if cloner else None
        self._adaptive_entropy = AdaptiveEntropyWeight(target)
        self._parameters = list(network.parameters())
        of_value = filter(None, [network.value, network.critic])
        self._value_parameters = [p for m in of_value for p in m.parameters() if p.requires_grad]
        self._adam = torch.optim.Adam(
            self._parameters,
            lr=torch.zeros((), device=device),
            eps=1e-5,
            fused=True,
            capturable=device.type == "cuda",
        )
        self._magnet = MovingAverage(network) if spec.magnet else None
        # Sequences vary in shape and must stay whole, and a user's module may do anything.
        architecture = network.architecture
        bodies = {"observation": architecture, "critic": architecture.critic}
        is_custom = any(body.model.is_custom for body in bodies.values() if body)
        self._has_independent_rows = not (network.memory or is_custom)
        self._graph = None
        # A CUDA graph cannot hold a collective whose group may change.
        if device.type == "cuda" and self._has_independent_rows and context.shards == 1:
            wide = [
                f"{name}/{path}"
                for name, body in bodies.items()
                for path, leaf in (body.observation.leaves if body else {}).items()
                if needs_float64(leaf)
            ]
            self._graph = GraphedStep(FixedInputs(schedule.largest_minibatch, wide))

        is_trained = schedule.is_warm_start or not network.value.is_blank
        # A clone's values are those of the recorded play, and not of its own.
        lacks_values = network.value.needs_fitting or clone is not None
        self._value_only_left = _VALUE_ONLY_UPDATES * (is_trained and lacks_values)
        self._warm_up_left = _WARM_UP_UPDATES * is_trained

    def run(self, minibatches: Iterable[TensorTree], masks: TensorTree) -> Metrics:
        """Takes a gradient step for each minibatch of one batch, whose action masks are `masks`."""
        steps, group = self._context.steps, self._context.group
        settings = self._set_schedules(steps)
        totals, count = torch.zeros(len(_STEP_METRICS), device=self._context.device), 0
        for minibatch in minibatches:
            totals += self._step(minibatch)
            count += 1
        metrics = dict(zip(_STEP_METRICS, (group.all_reduce(totals) / count).tolist(), strict=True))
        choice_entropy = metrics.pop("choice_entropy")
        if not self._clone:
            del metrics["clone_kl"]
        if uniform := self._uniform_entropy(masks):
            metrics["normalized_entropy"] = min(1.0, choice_entropy / uniform)
        self._end_update(metrics.get("normalized_entropy"), steps)
        return metrics | settings

    def _uniform_entropy(self, masks: TensorTree) -> float:
        """The mean over all shards' samples."""
        rows = max(map(len, masks.values()), default=1)
        own = self._network.distribution.uniform_entropy(masks)
        sums = torch.tensor([rows * own, rows], dtype=torch.float64)
        total, count = self._context.group.all_reduce(sums).tolist()
        return float(total / count)

    def _set_schedules(self, steps: int) -> dict[str, float]:
        learning_rate, entropy = self._spec.learning_rate_at(steps), self._spec.entropy_at(steps)
        if not self._value_only_left:
            learning_rate *= 1 - self._warm_up_left / (_WARM_UP_UPDATES + 1)
        entropy = self._adaptive_entropy.value if entropy is None else entropy
        self._adam.param_groups[0]["lr"].fill_(learning_rate)
        self._entropy_weight.fill_(entropy)
        clone_weight = self._imitation.kl_weight_at(steps) if self._imitation else 0
        self._clone_weight.fill_(clone_weight)
        if not (clone_weight or self._graph):  # A captured graph goes on reading the clone.
            self._clone = None
        return {"learning_rate": learning_rate, "entropy_weight": entropy}

    def _step(self, minibatch: TensorTree) -> Tensor:
        """Takes one gradient step, and returns the values of `_STEP_METRICS`."""
        if self._graph and not self._value_only_left:
            return self._graph.run(self._gradient_step, minibatch)
        return self._gradient_step(minibatch)

    def _gradient_step(self, minibatch: TensorTree) -> Tensor:
        """Nothing in here may wait for the GPU or branch on data: it becomes a CUDA graph."""
        self._adam.zero_grad()
        if self._can_be_halved(minibatch) and (thread := self._context.spare_thread()):
            first, second = halves(minibatch)
            of_second = thread.submit(self._add_gradients, second)
            metrics = self._add_gradients(first) + of_second.result()
        else:
            metrics = self._add_gradients(minibatch)
        self._context.group.sum_gradients(self._parameters)
        torch.nn.utils.clip_grad_norm_(self._parameters, self._spec.max_grad_norm, foreach=True)
        self._adam.step()
        self._network.distribution.bound_std()
        return metrics

    def _can_be_halved(self, minibatch: TensorTree) -> bool:
        weights = minibatch[WEIGHT]
        products = len(weights) * self._network.body_size
        if self._network.precision_for(self._spec.precision, weights) == "bfloat16":
            products //= _BFLOAT16_SPEED_UP
        is_large = products >= _MIN_PRODUCTS_FOR_TWO_THREADS
        return is_large and weights.is_cpu and self._has_independent_rows

    def _add_gradients(self, minibatch: TensorTree) -> Tensor:
        loss, metrics = self._loss(minibatch)
        # While only the value is trained, the body stays fixed too, since the policy depends on it.
        loss.backward(inputs=self._value_parameters if self._value_only_left else None)
        return metrics

    def _loss(self, minibatch: TensorTree) -> tuple[Tensor, Tensor]:
        """The loss, and the values of `_STEP_METRICS`."""
        distribution, spec = self._network.distribution, self._spec
        parameters, values = forward(self._network, minibatch, spec.precision)
        log_probs = distribution.log_prob(parameters, subtree("action", minibatch))
        log_ratios = (log_probs - minibatch["log_prob"]).clamp(-20, 20)
        ratios, advantages = log_ratios.exp(), minibatch["advantage"]
        clipped = ratios.clamp(1 - spec.clip, 1 + spec.clip)

        weights = minibatch[WEIGHT]
        policy_loss = -weights @ torch.min(ratios * advantages, clipped * advantages)
        value_loss = weights @ (values - minibatch["target"]).square()
        choice_entropy, entropy = distribution.mean_entropies(parameters, weights)
        # A bonus for the spread of a continuous action raises it without end.
        bonus = choice_entropy if spec.adapts_entropy else entropy
        loss = policy_loss + spec.value_weight * value_loss - self._entropy_weight * bonus
        if self._network.critic:
            seen = subtree("observation", minibatch), subtree("critic", minibatch)
            values = self._network.critic_values(*seen, minibatch["seat"], spec.precision)
            value_loss = weights @ (values - minibatch["target"]).square()
            loss = loss + spec.value_weight * value_loss
        for excess in distribution.excess_over_bounds(parameters):
            loss = loss + _BOUNDS_WEIGHT * weights @ excess
        magnet_kl = clone_kl = torch.zeros_like(loss)
        if self._magnet and spec.magnet:
            magnet_kl = self._divergence(parameters, self._magnet.network, minibatch)
            loss = loss + spec.magnet.weight * magnet_kl
        if self._clone:
            clone_kl = self._divergence(parameters, self._clone, minibatch)
            loss = loss + self._clone_weight * clone_kl

        with torch.no_grad():
            approx_kl = weights @ (ratios - 1 - log_ratios)
            clip_share = weights @ (ratios != clipped).float()
            metrics = policy_loss, value_loss, entropy, choice_entropy
            return loss, torch.stack([*metrics, approx_kl, clip_share, magnet_kl, clone_kl])

    def _divergence(self, parameters: TensorTree, other: Network, minibatch: TensorTree) -> Tensor:
        """The mean KL divergence from the policy with these parameters to another network's."""
        others, _ = forward(other, minibatch, self._spec.precision)
        by_row = self._network.distribution.divergence(parameters, other.distribution, others)
        return minibatch[WEIGHT] @ by_row

    def _end_update(self, normalized_entropy: float | None, steps: int) -> None:
        if self._magnet and self._spec.magnet:
            self._magnet.update(self._spec.magnet.rate)
        if self._value_only_left:
            self._value_only_left -= 1
            return
        if normalized_entropy is not None:
            if self._warm_up_left == _WARM_UP_UPDATES:
                self._adaptive_entropy.ceiling = normalized_entropy
            self._adaptive_entropy.update(normalized_entropy, steps)
        self._warm_up_left = max(0, self._warm_up_left - 1)

    def state(self) -> TensorTree:
        """The tensors that resuming needs beside the weights."""
        counters = {"value_only_left": self._value_only_left, "warm_up_left": self._warm_up_left}
        return {
            **optimizer_state(self._adam),
            **under("magnet", self._magnet.network.state_dict() if self._magnet else {}),
            **under("entropy", self._adaptive_entropy.state()),
            **{name: torch.tensor(count) for name, count in counters.items()},
        }

    def restore(self, state: TensorTree) -> None:
        """Restores a saved state. Settings, such as the learning rate, come from the manifest.

        Anything that the state lacks, such as a magnet that an edit has added, starts from scratch.
        """
        self._value_only_left = int(state.get("value_only_left", 0))
        self._warm_up_left = int(state.get("warm_up_left", 0))
        load_optimizer_state(self._adam, state)
        if self._magnet and (magnet := subtree("magnet", state)):
            self._magnet.network.load_state_dict(magnet)
        if entropy := subtree("entropy", state):
            self._adaptive_entropy.restore(entropy)
