"""The learner of a CMA-ES player: it lends out each generation, and learns from its scores."""

from dataclasses import replace

from kubeleague.algorithms.cmaes.generation import Generation
from kubeleague.algorithms.cmaes.genome import genome_of
from kubeleague.algorithms.cmaes.strategy import CmaesStrategy
from kubeleague.networks.weights import Networks
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.learner.learner import Learner, WorkerResources
from kubeleague.runtime.messages import Receipt, Scores


class CmaesLearner(Learner):
    _student: CmaesStrategy
    _generation: Generation | None = None

    def __init__(self, player: str, config: LeagueConfig, resources: WorkerResources) -> None:
        config.check_genome(player)
        super().__init__(player, config, resources)

    def trade(self, incarnation: int, scores: Scores) -> Receipt:
        with self._changed:
            self._refuse_other(incarnation)
            generation = None if self.finished else self._generation
            trials = generation.trade(scores, self._clock()) if generation else []
            self._changed.notify_all()
            return replace(self._receipt(scores.known_update), trials=trials)

    def has_batch(self) -> bool:
        return not self.finished and (
            self._generation is None or self._generation.scores is not None
        )

    def _new_student(self, networks: Networks, is_untrained: bool) -> CmaesStrategy:
        spec = self._config.spec.player(self._player).cmaes
        assert spec is not None
        # A reset may lead back to the first weights.
        from_zero = is_untrained or not genome_of(networks).any()
        return CmaesStrategy(networks, spec, self._random, from_zero=from_zero)

    def _learn(self) -> bool:
        with self._changed:
            if not self.has_batch():
                return False
            scores = self._generation.scores if self._generation else None
        if scores is not None:
            with self._watch:
                self._figures = self._student.tell(scores)
            self._publish()
        tickets = self._coordinator.draw_tickets(self._player, self._incarnation)
        with self._watch:
            genomes = self._student.ask()
        generation = Generation(self._update, genomes, tickets, self._actors, self._config.slots)
        self._resources.timer.charge("learning")
        with self._changed:
            self._generation = generation
        return True

    def _drop_pending(self) -> None:
        self._generation = None
