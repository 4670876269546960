import itertools

from kubeleague.algorithms.by_network import restore_parts, with_parts
from kubeleague.algorithms.interface import LearnerContext, Metrics, State
from kubeleague.algorithms.ppo.batch_schedule import BatchSchedule
from kubeleague.algorithms.ppo.defaults import entropy_target
from kubeleague.algorithms.ppo.update import PpoUpdate
from kubeleague.algorithms.rollout_trainer import RolloutTrainer
from kubeleague.data.samples import subtree
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks


class PpoTrainer(RolloutTrainer):
    """Trains with PPO on batches that grow over time, with a `PpoUpdate` for each network."""

    def __init__(self, networks: Networks, context: LearnerContext) -> None:
        self._schedule = schedule = BatchSchedule.of(context.player)
        super().__init__(networks, context, max_lag=schedule.ppo.max_lag)
        target = entropy_target(context.player)
        clones = context.clone or itertools.repeat(None)
        self._by_network = {
            network: PpoUpdate(network, schedule, target, context, clone)
            for network, clone in zip(networks, clones, strict=False)
        }

    def next_batch_size(self) -> int:
        return self._schedule.batch_size(self.samples)

    def matches_at_once(self) -> int:
        return self._schedule.matches(self.samples)

    def update(self, network: Network, samples: TensorTree) -> Metrics:
        del samples["return"]  # PPO does not use it, and every minibatch would copy it.
        size = self._schedule.minibatch_size(self.samples)
        epochs = range(self._schedule.epochs(self.samples))
        minibatches = (part for _ in epochs for part in self.minibatches(samples, size))
        return self._by_network[network].run(minibatches, subtree("mask", samples))

    def state_dict(self) -> State:
        return with_parts(super().state_dict(), self._by_network.values())

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        restore_parts(state, self._by_network.values())
