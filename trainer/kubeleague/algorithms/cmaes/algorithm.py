from typing import TYPE_CHECKING

from kubeleague.algorithms.interface import (
    ActorContext,
    Collector,
    LearnerContext,
    RegisteredAlgorithm,
    Trainer,
)
from kubeleague.networks.architecture import Architecture
from kubeleague.spec.algorithms.cmaes import CmaesSpec

if TYPE_CHECKING:
    from kubeleague.networks.weights import Networks


class Cmaes(RegisteredAlgorithm):
    """The evolution strategy CMA-ES. It learns from the returns of candidate sets of weights."""

    def networks(self, architecture: Architecture) -> Architecture:
        """Candidates act without noise. The trainer sees no observations, so it cannot fit a
        normaliser, but a warm start keeps the one that it has."""
        networks = []
        for network in architecture.networks:
            normalize = network.model.normalize and self.context.is_warm_start
            model = network.model.model_copy(update={"normalize": normalize})
            networks.append(network.model_copy(update={"model": model, "deterministic": True}))
        return architecture.model_copy(update={"networks": networks})

    def slots(self) -> None:
        return None

    def check(self, architecture: Architecture) -> None:
        from kubeleague.algorithms.cmaes.genome import count_genes
        from kubeleague.algorithms.cmaes.strategy import check_genome

        check_genome(count_genes(architecture, self.context.trust), self._spec, self.context.path)

    def collector(self, networks: "Networks", context: ActorContext) -> Collector:
        from kubeleague.algorithms.cmaes.collector import CmaesCollector

        return CmaesCollector(networks, context)

    def trainer(self, networks: "Networks", context: LearnerContext) -> Trainer:
        from kubeleague.algorithms.cmaes.trainer import CmaesTrainer

        return CmaesTrainer(networks, context, self._spec)

    @property
    def _spec(self) -> CmaesSpec:
        assert self.context.player.cmaes is not None
        return self.context.player.cmaes
