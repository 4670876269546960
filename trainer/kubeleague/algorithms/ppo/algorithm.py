from typing import TYPE_CHECKING

from kubeleague.algorithms.interface import (
    ActorContext,
    Collector,
    LearnerContext,
    RegisteredAlgorithm,
    Trainer,
)
from kubeleague.algorithms.ppo.batch_schedule import BatchSchedule
from kubeleague.algorithms.ppo.defaults import with_defaults
from kubeleague.spec.algorithms.ppo import PpoSpec

if TYPE_CHECKING:
    from kubeleague.networks.distributions import TensorTree
    from kubeleague.networks.network import Network
    from kubeleague.networks.precision import Precision
    from kubeleague.networks.weights import Networks
    from kubeleague.networks.widening import Widening


class Ppo(RegisteredAlgorithm):
    """Proximal policy optimisation, which is the default algorithm."""

    def settings_with_defaults(self) -> PpoSpec:
        return with_defaults(self.context)

    def slots(self) -> int | None:
        if self.context.player.ppo.batch_size:
            return BatchSchedule.of(self.context).matches(0)
        return super().slots()

    def collector(self, networks: "Networks", context: ActorContext) -> Collector:
        from kubeleague.algorithms.rollout_collector import RolloutCollector

        ppo = self.context.player.ppo
        # `bfloat16` may be meant for the learner's GPU, and be slow on an actor's processor.
        precision: Precision = "float32" if ppo.precision == "float32" else "auto"
        return RolloutCollector(
            networks, context, ppo.discount, ppo.trace_decay, ppo.sequence_length, precision
        )

    def trainer(self, networks: "Networks", context: LearnerContext) -> Trainer:
        from kubeleague.algorithms.ppo.trainer import PpoTrainer

        return PpoTrainer(networks, context)

    def widened_state(
        self, state: "TensorTree", widening: "Widening[Network]", examples: "TensorTree"
    ) -> "TensorTree | None":
        from kubeleague.algorithms.moving_average import widened_average
        from kubeleague.algorithms.optimizer_state import widened_optimizer_state

        return widened_average("magnet", widened_optimizer_state(state, widening), widening)
