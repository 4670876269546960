"""A trained player, for use in the user's own program."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch

from kubeleague.errors import InputError, suggest
from kubeleague.games.interface import ROOT, Array
from kubeleague.games.openspiel_loading import OPENSPIEL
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

        `mask` is true for each legal action, and defaults to the one that the observation holds.
        `seat`, a name or a number, is needed only where seats have different networks. `state` is
        a recurrent policy's memory: None as a match begins, and then what the seat's last call
        returned. Draws follow `torch.manual_seed`.
        """
        network = self._network_of(seat)
        if mask is None and isinstance(observation, Mapping):
            mask = observation.get(self._networks.blueprint.mask_key)
        parameters, state = _action_parameters(network, observation, mask, state)
        distribution = network.distribution
        if greedy:
            raw = distribution.mode(parameters)
        else:
            raw = distribution.sample(parameters, torch.default_generator)
        return network.blueprint.action.value_at(distribution.to_game(raw), 0), state

    def as_openspiel(self) -> Any:
        """This player as an `open_spiel.python.policy.Policy`, for an `openspiel:` game."""
        if not self._game.name.startswith(OPENSPIEL):
            raise InputError(f"{self._game.name} is not an {OPENSPIEL} game")
        if any(network.memory for network in self._networks):
            raise InputError(
                "an OpenSpiel policy sees one state at a time, but this one has memory"
            )
        # OpenSpiel's Python package is slow to import, and few callers need it.
        from kubeleague.policies.openspiel_policy import OpenSpielPolicy

        return OpenSpielPolicy(self._game, self._probabilities)

    @torch.inference_mode()
    def _probabilities(self, observation: Array, mask: Array, seat: int) -> Array:
        parameters, _ = _action_parameters(self._network_of(seat), observation, mask)
        return parameters[ROOT][0, 0].double().softmax(0).numpy()

    def _network_of(self, seat: int | str | None) -> Network:
        networks, names = list(self._networks), self._networks.blueprint.seat_names
        if seat is None:
            if len(networks) > 1:
                raise InputError(f"seat: this player has several networks; {suggest('', names)}")
            return networks[0]
        # An environment's own ids may be numbers that do not start at 0.
        number = names.index(str(seat)) if str(seat) in names else seat
        for network in networks:
            if number in network.blueprint.seats:
                return network
        raise InputError(f"seat: this player has no seat {seat!r}; {suggest(str(seat), names)}")


def _action_parameters(
    network: Network, observation: Any, mask: Any, state: Any = None
) -> tuple[TensorTree, Array | None]:
    seen, done = network.blueprint.observation, network.blueprint.action
    if seen.type == "dict" and len(seen.parts) == 1 and not isinstance(observation, Mapping):
        observation = {seen.parts[0][0]: observation}  # What stood beside the mask.
    try:
        values, legal = seen.flatten(observation), done.flatten_mask(mask)
    except (LookupError, TypeError) as error:
        raise InputError(
            f"observation: expected {seen}, and a mask for {done}: {error!r}"
        ) from None
    observations = {
        path: _one_row("observation", values[path], leaf.shape, leaf.dtype)
        for path, leaf in seen.leaves.items()
    }
    masks = {
        path: _one_row("mask", value, [sum(done.leaves[path].sizes)], "bool")
        for path, value in legal.items()
    }
    if not all(choices.any() for choices in masks.values()):
        raise InputError("mask: no action is legal")

    features, new_state = network.features(as_tensors(observations)), None
    if network.memory:
        state = np.zeros(network.state_width) if state is None else state
        before = torch.from_numpy(_one_row("state", state, [network.state_width], "float32"))
        features, after = network.memory.step(features, before)
        new_state = after[0].numpy()
    return network.action_parameters(features, as_tensors(masks)), new_state


def _one_row(what: str, value: Any, shape: list[int], dtype: str) -> Array:
    """Flat values are welcome, as OpenSpiel's tensors are lists."""
    array = np.array(value, dtype)
    if array.shape not in (tuple(shape), (np.prod(shape),)):
        raise InputError(f"{what}: expected the shape {tuple(shape)}, got {array.shape}")
    return array.reshape(1, *shape)
