"""Runs a player's networks on the positions that a search has reached."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from kubeleague.games.interface import ROOT, Array, Indices, Tree
from kubeleague.games.turns import TurnStepper
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.precision import Precision
from kubeleague.networks.transfer import Download, as_tensors
from kubeleague.networks.weights import Networks
from kubeleague.search.game_properties import GameProperties


class Estimates(NamedTuple):
    """The networks' outputs for some positions."""

    log_priors: Array
    masks: Array
    """Both are [positions, choices]."""

    values: Array
    """[positions, seats]. They are NaN where the player has no network for the mover."""


class LeafEvaluator:
    """Evaluates the positions in some slots, with one forward pass for each of the networks."""

    def __init__(
        self,
        networks: Networks,
        stepper: TurnStepper,
        properties: GameProperties,
        precision: Precision,
    ) -> None:
        self._stepper, self._properties, self._precision = stepper, properties, precision
        self._seat_count = len(properties.side_of_seat)
        self._groups: list[tuple[Network | None, list[int]]] = [
            (network, network.architecture.seats) for network in networks
        ]
        played = {seat for _, seats in self._groups for seat in seats}
        self._groups += [(None, [seat]) for seat in range(self._seat_count) if seat not in played]
        self._group_of_seat = np.zeros(self._seat_count, np.int64)
        for number, (_, seats) in enumerate(self._groups):
            self._group_of_seat[seats] = number

    @property
    def value_std(self) -> float:
        """The size of the returns, as the value heads have measured it."""
        return max(float(network.value.std) for network, _ in self._groups if network)

    @torch.inference_mode()
    def evaluate(self, slots: Indices) -> Estimates:
        shape, movers = (len(slots), self._stepper.most_choices), self._stepper.seats[slots]
        log_priors, masks = np.zeros(shape, np.float32), np.zeros(shape, bool)
        values = np.full((len(slots), self._seat_count), np.nan)
        for number, (network, seats) in enumerate(self._groups):
            if not len(places := np.flatnonzero(self._group_of_seat[movers] == number)):
                continue
            view, legal = self._stepper.observe(slots[places], seats[0])
            masks[places, : legal.shape[1]] = legal
            if network is None:
                log_priors[places] = -np.log(legal.sum(1, keepdims=True))
                continue
            outputs = Download(self._forward(network, view.observations, movers[places])).result()
            policy, returns = _policy_and_returns(network, outputs, legal)
            log_priors[places, : legal.shape[1]] = policy.numpy()
            if "all_values" in outputs:
                values[places] = outputs["all_values"].numpy()
            else:
                own = returns.numpy()
                values[places] = self._properties.values_from_movers(own, movers[places])
        return Estimates(log_priors, masks, values)

    def _forward(self, network: Network, observations: Tree, movers: Indices) -> TensorTree:
        """The part of the work that runs on the network's device."""
        head, seats = network.value, as_tensors({"": movers}, network.device)[""]
        features = network.features(as_tensors(observations, network.device), self._precision)
        policy, values = network.outputs(features, seats)
        outputs = {"policy": policy, "value": head.to_returns(values), "std": head.std}
        if head.of_all_seats and not self._properties.movers_value_suffices:
            outputs["all_values"] = head.to_returns(head.for_all_seats(features, seats))
        return outputs


def _policy_and_returns(
    network: Network, outputs: TensorTree, legal: Array
) -> tuple[Tensor, Tensor]:
    """Log-probabilities and the mover's returns. A network of Q-values gives the softmax of its
    advantages, since its own policy would never let the search try a second action."""
    masks, policy, values = as_tensors({ROOT: legal}), outputs["policy"], outputs["value"]
    if not network.architecture.predicts_q_values:
        return network.distribution(policy, masks)[ROOT][:, 0], values
    advantages = network.distribution.advantages(policy, masks)[ROOT][:, 0]
    advantages = advantages.where(masks[ROOT], -torch.inf)
    return advantages.log_softmax(1), values + advantages.amax(1) * outputs["std"]
