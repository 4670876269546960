from typing import TYPE_CHECKING

from kubeleague.algorithms.interface import (
    ActorContext,
    Collector,
    LearnerContext,
    RegisteredAlgorithm,
    Trainer,
)
from kubeleague.networks.architecture import Architecture
from kubeleague.spec.algorithms.imitation import ImitationSpec

if TYPE_CHECKING:
    from kubeleague.data.recorded.dataset import Dataset
    from kubeleague.networks.weights import Networks

_DISCOUNT = 0.99


class Imitation(RegisteredAlgorithm):
    """Behaviour cloning. It trains whatever networks the player's later algorithm has chosen.

    It also stands in for a player with nothing to learn: one that only clones and has finished,
    or an exploiter that waits for a main player's clone.
    """

    def check(self, architecture: Architecture) -> None:
        """While the player is cloning, this reads and checks all of its data."""
        if (spec := self._spec) and spec.data:
            for _ in self._dataset(spec, architecture):
                pass

    def collector(self, networks: "Networks", context: ActorContext) -> Collector:
        from kubeleague.algorithms.imitation.collector import TeacherCollector
        from kubeleague.algorithms.imitation.idle import IdleCollector

        if self._spec and self._spec.teacher:
            return TeacherCollector(networks, context, self._discount)
        return IdleCollector(networks)

    def trainer(self, networks: "Networks", context: LearnerContext) -> Trainer:
        from kubeleague.algorithms.imitation.data_trainer import DataTrainer
        from kubeleague.algorithms.imitation.idle import IdleTrainer
        from kubeleague.algorithms.imitation.teacher_trainer import TeacherTrainer

        if (spec := self._spec) is None:
            return IdleTrainer(networks, context)
        if spec.teacher:
            return TeacherTrainer(networks, context, spec)
        return DataTrainer(networks, context, spec, self._dataset(spec, networks.architecture))

    @property
    def _spec(self) -> ImitationSpec | None:
        return self.context.player.imitation if self.context.is_cloning else None

    @property
    def _discount(self) -> float:
        """The discount of the algorithm that follows, which will use the clone's values."""
        return getattr(self.context.player.algorithm_settings, "discount", _DISCOUNT)

    def _dataset(self, spec: ImitationSpec, architecture: Architecture) -> "Dataset":
        from kubeleague.data.recorded.dataset import Dataset

        context, path = self.context, f"{self.context.path}.imitation.data"
        game = context.league.game, context.trust
        return Dataset(spec, path, [*context.folders], *game, architecture, self._discount)
