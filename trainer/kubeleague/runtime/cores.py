"""How a local run shares this machine's cores between actors and learners."""

import os
import sys
from dataclasses import dataclass

from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.placement import RunSpec

# A small network's matrix products gain nothing from more.
_MOST_LEARNER_THREADS = 8


@dataclass(frozen=True)
class CoreSplit:
    actors: int
    learners: int
    learner_threads: int

    spare_actors: int
    """They join on the learners' cores, one by one, for as long as the learners wait."""


def split_cores(cores: int, players: int, *, on_gpu: bool) -> CoreSplit:
    """On a CPU, learning a sample costs about as much as playing it in a fast game."""
    if on_gpu:
        # The learner's threads that take in rollouts need a core beside the one that trains.
        return CoreSplit(max(1, cores - 1 - cores // 8), 1, 1, spare_actors=0)
    learners = min(players, max(1, cores // 2))
    threads = min(max(1, cores // 2 // learners), _MOST_LEARNER_THREADS)
    actors = max(1, cores - threads * learners)
    return CoreSplit(actors, learners, threads, spare_actors=cores - actors)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def split_this_machine(spec: RunSpec) -> CoreSplit:
    cores = usable_cores()
    if not isinstance(spec, LeagueSpec):
        return CoreSplit(actors=cores, learners=0, learner_threads=0, spare_actors=0)
    on_gpu = False
    if cores > 3:  # With fewer it makes no odds, and torch takes seconds to import.
        from kubeleague.learning.device import choose_device

        on_gpu = choose_device(spec.learners, in_pod=False).type == "cuda"
    return split_cores(cores, len(spec.learning_players), on_gpu=on_gpu)
