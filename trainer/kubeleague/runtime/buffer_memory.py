"""Checks that the players' replay buffers fit in the memory of their learners."""

from collections.abc import Sequence

import psutil

from kubeleague.errors import InputError
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.spec.sections.players import PlayerSpec

_GIB = 2**30
# A learner's process takes about this much without its buffers.
_OTHER_BYTES = _GIB // 2


def buffer_bytes(config: LeagueConfig, player: str) -> int:
    """The size of the player's buffers on all its shards together."""
    return config.algorithm(player).buffer_bytes(config.architecture(player))


def check_buffers_fit_this_machine(config: LeagueConfig, players: Sequence[PlayerSpec]) -> None:
    _check(config, players, 1, psutil.virtual_memory().total, "this machine's memory")


def check_buffers_fit_a_pod(
    config: LeagueConfig, players: Sequence[PlayerSpec], limit: int
) -> None:
    shards = config.spec.learners.shards
    _check(config, players, shards, limit, "spec.learners.resources.limits.memory")


def check_buffers_fit_their_pods(config: LeagueConfig) -> bool:
    """Returns False if the manifest sets no memory limit, so that there is nothing to check."""
    spec = config.spec
    if (limit := spec.learners.resources.memory_limit) is None:
        return False
    for group in range(spec.learner_groups):
        check_buffers_fit_a_pod(config, spec.players_of_learner(group), limit)
    return True


def _check(
    config: LeagueConfig, players: Sequence[PlayerSpec], shards: int, memory: int, source: str
) -> None:
    sizes = {p.name: buffer_bytes(config, p.name) // shards for p in players}
    if (total := sum(sizes.values())) and total + _OTHER_BYTES > memory:
        largest = max(players, key=lambda player: sizes[player.name])
        raise InputError(
            f"{config.path(largest.name)}.{largest.algorithm_settings.section}.bufferSize: replay "
            f"buffers of {total / _GIB:.2f} GiB and the learner's own {_OTHER_BYTES / _GIB} GiB do "
            f"not fit in {source} of {memory / _GIB:.2f} GiB; lower bufferSize, or add memory"
        )
