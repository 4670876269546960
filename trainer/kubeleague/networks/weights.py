import json
import math
import re
from collections.abc import Iterator
from typing import Self

import safetensors.torch
import torch
from torch import Tensor, nn

from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import Architecture
from kubeleague.networks.network import Network
from kubeleague.networks.private_generator import PrivateGenerator
from kubeleague.networks.unknown_actions import allow_unknown_actions
from kubeleague.spec.sections.game import GameSpec

_CRITIC_TENSOR = re.compile(r"networks\.\d+\.(critic|value\.of_critic)\.")


def pack_tensors(tensors: dict[str, Tensor], note: str) -> bytes:
    # The tensors are copied, since safetensors refuses any that share memory, as tied weights do.
    on_cpu = {
        name: tensor.detach().to("cpu", memory_format=torch.contiguous_format, copy=True)
        for name, tensor in tensors.items()
    }
    return safetensors.torch.save(on_cpu, metadata={"kubeleague": note})


def unpack_tensors(data: bytes) -> tuple[dict[str, Tensor], str]:
    """The tensors and the note of `pack_tensors`. The note is empty in any other file."""
    tensors = safetensors.torch.load(data)
    # safetensors reads metadata only from a file, so take it from the length-prefixed header.
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])
    return tensors, header.get("__metadata__", {}).get("kubeleague", "")


def is_of_a_critic(name: str) -> bool:
    return bool(_CRITIC_TENSOR.match(name))


def architecture_in(weights: bytes) -> Architecture:
    return Architecture.model_validate_json(unpack_tensors(weights)[1])


class Networks(nn.Module):
    """All of a player's networks, which are saved with their architecture as one file."""

    def __init__(self, architecture: Architecture, trust: Trust, seed: int | None = None) -> None:
        """With a seed, the weights are initialised for training. Without one, load them next."""
        super().__init__()
        self.architecture = architecture
        self._architecture_json = architecture.model_dump_json()
        seats = len(architecture.seat_names)
        with PrivateGenerator(seed or 0):
            self._networks = [Network(each, seats, trust) for each in architecture.networks]
            if seed is not None:
                for network in self._networks:
                    network.initialise()
        self.networks = nn.ModuleList(self._networks)

    @classmethod
    def from_bytes(cls, data: bytes, trust: Trust) -> Self:
        """A frozen player. It gets no critics, so that it cannot depend on what they see."""
        tensors, note = unpack_tensors(data)
        networks = cls(Architecture.model_validate_json(note).with_networks(critic=None), trust)
        networks.load_state_dict({n: t for n, t in tensors.items() if not is_of_a_critic(n)})
        return networks

    @classmethod
    def for_training(cls, data: bytes, trust: Trust, game: GameSpec) -> Self:
        """A learning player, with its critics, and with room for the entities of today's `game`."""
        tensors, note = unpack_tensors(data)
        saved = Architecture.model_validate_json(note)
        resized = [network.with_max_entities(game.max_entities) for network in saved.networks]
        architecture = saved.model_copy(update={"networks": resized})
        networks = cls(architecture.with_networks(unknown_outputs=[]), trust)
        networks.load_state_dict(allow_unknown_actions(tensors, saved))
        return networks

    def to_play_on(self, device: torch.device) -> Self:
        """Moves all but the action distributions, since an actor samples on the CPU."""
        for network in self:
            for part in network.children():
                if part is not network.distribution:
                    part.to(device)
            network.pointer_columns = network.pointer_columns.to(device)
        return self

    def set_simulations(self, simulations: int) -> None:
        self.architecture = self.architecture.model_copy(update={"simulations": simulations})
        self._architecture_json = self.architecture.model_dump_json()

    def load_bytes(self, data: bytes) -> None:
        self.load_state_dict(safetensors.torch.load(data))

    def to_bytes(self) -> bytes:
        return pack_tensors(self.state_dict(), self._architecture_json)

    def is_finite(self) -> bool:
        """Whether all weights and running statistics are finite."""
        tensors = [tensor for tensor in self.state_dict().values() if tensor.is_floating_point()]
        return bool(torch.nn.utils.get_total_norm(tensors, norm_type=math.inf).isfinite())

    def __iter__(self) -> Iterator[Network]:
        return iter(self._networks)
