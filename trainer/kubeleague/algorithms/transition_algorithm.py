"""What `dqn` and `sac` have in common before any network is built."""

from typing import NamedTuple

from kubeleague.algorithms.interface import RegisteredAlgorithm
from kubeleague.data.transitions import bytes_per_transition, default_capacity
from kubeleague.games.spaces import Space
from kubeleague.networks.architecture import Architecture, NetworkArchitecture
from kubeleague.spec.algorithms.replay import ReplaySettings

_DECISIONS_PER_TICK = 256
_SMALLEST_BUFFER = 16


class BufferShape(NamedTuple):
    """The spaces and the size of one network's replay buffer."""

    observation: Space
    action: Space
    capacity: int

    @property
    def bytes(self) -> int:
        return self.capacity * bytes_per_transition(self.observation, self.action)


def buffer_shape(
    network: NetworkArchitecture, spec: ReplaySettings, shards: int = 1
) -> BufferShape:
    """The shards divide the buffer among them."""
    spaces = network.observation, network.action
    capacity = spec.buffer_size or default_capacity(*spaces)
    return BufferShape(*spaces, max(_SMALLEST_BUFFER, capacity // shards))


class TransitionAlgorithm(RegisteredAlgorithm):
    """The base of the algorithms that learn from replayed transitions."""

    def slots(self) -> int:
        return max(1, _DECISIONS_PER_TICK // self.context.decisions_per_step)

    def buffer_bytes(self, architecture: Architecture) -> int:
        spec = self.context.player.algorithm_settings
        assert isinstance(spec, ReplaySettings)
        return sum(buffer_shape(network, spec).bytes for network in architecture.networks)
