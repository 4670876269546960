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
    return config.algorithm(player).buffer_bytes(config.architecture(player))


def check_buffers_fit_this_machine(config: LeagueConfig, players: Sequence[PlayerSpec]) -> None:
    _check(config, players, psutil.virtual_memory().total, "this machine's memory")


def check_buffers_fit_their_pods(config: LeagueConfig) -> bool:
    """Returns False if the manifest sets no memory limit, so that there is nothing to check."""
    spec = config.spec
    if (limit := spec.learners.resources.limits.get("memory")) is None:
        return False
    from kubernetes.utils.quantity import parse_quantity  # It is slow to import.

    memory = int(parse_quantity(limit))  # type: ignore[no-untyped-call]
    for pod in range(spec.learner_pods):
        _check(
            config, spec.players_of_learner(pod), memory, "spec.learners.resources.limits.memory"
        )
    return True


def _check(config: LeagueConfig, players: Sequence[PlayerSpec], memory: int, source: str) -> None:
    sizes = {p.name: buffer_bytes(config, p.name) for p in players}
    if (total := sum(sizes.values())) and total + _OTHER_BYTES > memory:
        largest = max(players, key=lambda player: sizes[player.name])
        raise InputError(
            f"{config.path(largest.name)}.{largest.algorithm_settings.section}.bufferSize: replay "
            f"buffers of {total / _GIB:.2f} GiB and the learner's own {_OTHER_BYTES / _GIB} GiB do "
            f"not fit in {source} of {memory / _GIB:.2f} GiB; lower bufferSize, or add memory"
        )
