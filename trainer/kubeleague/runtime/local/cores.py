"""How a local run shares this machine's cores between actors and learners."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import loky

from kubeleague.runtime.telemetry.bottleneck import busiest_learner, share
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.progress import Activity, Progress

# A small network's matrix products gain nothing from more.
_MAX_LEARNER_THREADS = 8
_SECONDS_BETWEEN_REVIEWS = 4
_MAX_LEARNER_WAITING = 0.15


@dataclass(frozen=True)
class CoreSplit:
    """How many actor and learner processes a local run starts, and each learner's threads."""

    actors: int
    learners: int
    learner_threads: int

    spare_actors: int
    """How many more actors may start on the learners' cores, if the learners wait for samples."""

    shards: int = 1
    """The processes of each of the `learners`."""

    @property
    def has_spare_thread(self) -> bool:
        """Whether a learner that is behind may run a second thread, on an actor's core. A learner
        with several threads would gain little, and its threads would wait for each other."""
        return self.learner_threads == 1 and self.spare_actors > 0


def split_cores(cores: int, players: int, shards: int = 1, *, on_gpu: bool) -> CoreSplit:
    """On a CPU, learning a sample costs about as much as playing it in a fast game."""
    if on_gpu:
        # The learner's threads that receive batches need a core beside the one that trains.
        return CoreSplit(max(1, cores - shards - cores // 8), 1, 1, spare_actors=0, shards=shards)
    for_each_shard = cores // 2 // shards
    learners = min(players, max(1, for_each_shard))
    threads = min(max(1, for_each_shard // learners), _MAX_LEARNER_THREADS)
    actors = max(1, cores - threads * learners * shards)
    return CoreSplit(actors, learners, threads, spare_actors=cores - actors, shards=shards)


def usable_cores() -> int:
    """The number of cores that this process's affinity and its container's quota allow."""
    return int(loky.cpu_count())


def split_this_machine(spec: RunSpec) -> CoreSplit:
    cores = usable_cores()
    if not isinstance(spec, LeagueSpec):
        return CoreSplit(actors=cores, learners=0, learner_threads=0, spare_actors=0)
    on_gpu = False
    if cores > 3:  # With fewer cores a GPU changes nothing, and torch takes seconds to import.
        from kubeleague.runtime.device import gets_a_gpu

        on_gpu = gets_a_gpu(spec.learners.device, "learners")
    return split_cores(cores, len(spec.learning_players), spec.learners.shards, on_gpu=on_gpu)


class ActorScaler:
    """Decides when a local run adds actors: while its learners spend much time waiting."""

    def __init__(self, split: CoreSplit) -> None:
        self._actors, self._most = split.actors, split.actors + split.spare_actors
        self._next_review, self._seconds_before = 0.0, Counter[Activity]()

    def actors_to_add(self, ask_progress: Callable[[], Progress], now: float) -> range:
        """The indices of the actors to start now: half of the spare ones, if the learners wait."""
        first = self._actors
        if first < self._most and now >= self._next_review:
            self._next_review = now + _SECONDS_BETWEEN_REVIEWS
            if self._learners_wait(ask_progress()):
                self._actors += (self._most - first + 1) // 2
        return range(first, self._actors)

    def _learners_wait(self, progress: Progress) -> bool:
        """Whether the learners have waited much since the last review, with all actors playing."""
        before, self._seconds_before = self._seconds_before, Counter()
        playing = sum(steps > 0 for steps in progress.actor_steps.values())
        if progress.stage != "training" or playing < self._actors:
            return False
        self._seconds_before = Counter(busiest_learner(progress))
        waiting = share("waiting", self._seconds_before - before)
        return bool(before) and waiting > _MAX_LEARNER_WAITING
