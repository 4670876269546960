import time

from kubeleague.algorithms.cmaes.generation import Assignment, Generation, Scores
from kubeleague.algorithms.cmaes.genome import genome_of
from kubeleague.algorithms.cmaes.strategy import CmaesStrategy
from kubeleague.algorithms.interface import LearnerContext, Metrics, State, Trainer
from kubeleague.games.interface import Array
from kubeleague.networks.weights import Networks
from kubeleague.spec.algorithms.cmaes import CmaesSpec


class CmaesTrainer(Trainer):
    """Assigns each CMA-ES generation to the actors, and updates the distribution by its scores."""

    def __init__(self, networks: Networks, context: LearnerContext, spec: CmaesSpec) -> None:
        super().__init__(networks, context)
        # A reset may lead back to the first weights, which are all zero.
        from_zero = context.is_untrained or not genome_of(networks).any()
        self._strategy = CmaesStrategy(networks, spec, context.random, from_zero=from_zero)
        self._matches = spec.matches
        self._generation: Generation | None = None

    def default_reply(self) -> list[Assignment]:
        return []

    def add(self, batch: Scores) -> list[Assignment]:
        return self._generation.exchange(batch, time.monotonic()) if self._generation else []

    def is_ready(self) -> bool:
        return self._generation is None or self._generation.scores is not None

    def next_batch(self) -> Array | None:
        """The last generation's scores, or None before the first generation."""
        return self._generation.scores if self._generation else None

    def step(self, batch: Array | None) -> Metrics | None:
        metrics = None
        if batch is not None:
            metrics = self._strategy.tell(batch)
            self.updates += 1
            self.samples += len(batch)
            if not self.networks.is_finite():
                return metrics  # The runtime reports the divergence.
        context = self.context
        tickets, genomes = context.draw_tickets(self._matches), self._strategy.ask()
        self._generation = Generation(self.updates, genomes, tickets, context.actors, context.slots)
        return metrics

    def best_weights(self) -> bytes | None:
        return self._strategy.best_weights()

    def state_dict(self) -> State:
        state = self._strategy.state_before_asking
        return State(state.tensors, super().state_dict().metadata | state.metadata)

    def load_state_dict(self, state: State) -> None:
        super().load_state_dict(state)
        self._strategy.restore(state)
