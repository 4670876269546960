"""A trained player, for use in the user's own program."""

from typing import Any

import numpy as np
import torch

from kubeleague.errors import InputError, suggest
from kubeleague.games.interface import ROOT, Array
from kubeleague.games.registry import OPENSPIEL
from kubeleague.games.spaces import Space
from kubeleague.policies.distributions import TensorTree
from kubeleague.policies.network import Network
from kubeleague.policies.network_controller import as_tensors
from kubeleague.policies.weights import Networks
from kubeleague.spec.game import GameSpec


class Policy:
    """What `kubeleague.load` returns."""

    def __init__(self, networks: Networks, game: GameSpec) -> None:
        self._networks, self._game = networks, game

    @torch.inference_mode()
    def act(
        self,
        observation: Any,
        mask: Any = None,
        seat: int | str | None = None,
        state: Any = None,
        greedy: bool = False,
    ) -> tuple[Any, Any]:
        """Choose the action for one observation. Returns it, and the state for the next call.

        `mask` is true for each legal action. `seat`, a number or a name, is needed only where
        seats have different networks. `state` is a recurrent policy's memory: None as a match
        begins, and then what the seat's last call returned. Draws follow `torch.manual_seed`.
        """
        network = self._network_of(seat)
        parameters = _action_parameters(network, observation, mask)
        distribution = network.distribution
        if greedy:
            raw = distribution.mode(parameters)
        else:
            raw = distribution.sample(parameters, torch.default_generator)
        return network.blueprint.action.nest(distribution.to_game(raw), 0), None

    def as_openspiel(self) -> Any:
        """This player as an `open_spiel.python.policy.Policy`, for an `openspiel:` game."""
        if not self._game.name.startswith(OPENSPIEL):
            raise InputError(f"{self._game.name} is not an {OPENSPIEL} game")
        # OpenSpiel's Python package is slow to import, and few callers need it.
        from kubeleague.policies.openspiel_policy import OpenSpielPolicy

        return OpenSpielPolicy(self._game, self._probabilities)

    @torch.inference_mode()
    def _probabilities(self, observation: Array, mask: Array, seat: int) -> Array:
        log_probs = _action_parameters(self._network_of(seat), observation, mask)[ROOT]
        return log_probs[0, 0].double().softmax(0).numpy()

    def _network_of(self, seat: int | str | None) -> Network:
        networks, names = list(self._networks), self._networks.blueprint.seat_names
        if seat is None:
            if len(networks) > 1:
                raise InputError(f"seat: this player has several networks; {suggest('', names)}")
            return networks[0]
        number = names.index(seat) if isinstance(seat, str) and seat in names else seat
        for network in networks:
            if number in network.blueprint.seats:
                return network
        raise InputError(f"seat: this player has no seat {seat!r}; {suggest(str(seat), names)}")


def _action_parameters(network: Network, observation: Any, mask: Any) -> TensorTree:
    seen, done = network.blueprint.observation, network.blueprint.action
    observations = {
        path: _one_row("observation", value, seen.leaves[path].shape, seen.leaves[path].dtype)
        for path, value in seen.flatten(observation).items()
    }
    masks = {} if mask is None else _masks(done, mask)
    features = network.features(as_tensors(observations))
    return network.action_parameters(features, as_tensors(masks))


def _masks(space: Space, mask: Any) -> dict[str, Array]:
    masks = {
        path: _one_row("mask", value, [sum(space.leaves[path].sizes)], "bool")
        for path, value in space.flatten(mask).items()
        if value is not None
    }
    if not all(legal.any() for legal in masks.values()):
        raise InputError("mask: no action is legal")
    return masks


def _one_row(what: str, value: Any, shape: list[int], dtype: str) -> Array:
    """Flat values are welcome, as OpenSpiel's tensors are lists."""
    array = np.array(value, dtype)
    if array.shape not in (tuple(shape), (np.prod(shape),)):
        raise InputError(f"{what}: expected the shape {tuple(shape)}, got {array.shape}")
    return array.reshape(1, *shape)
