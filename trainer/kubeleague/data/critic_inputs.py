"""Reads what a critic sees beyond its seat's own observation."""

import numpy as np

from kubeleague.games.interface import Game, Indices, Tree
from kubeleague.games.spaces import nested_under
from kubeleague.networks.architecture import NetworkArchitecture


def read_critic_inputs(game: Game, network: NetworkArchitecture, rows: Indices) -> Tree:
    """The game's state or the other seats' observations, by their paths in the critic's space."""
    assert network.critic is not None
    slots, seats = np.divmod(rows, len(game.seats))
    if network.critic.input == "state":
        distinct, places = np.unique(slots, return_inverse=True)
        return nested_under("state", {p: part[places] for p, part in game.state(distinct).items()})
    inputs: Tree = {}
    other_seats = np.array(network.critic.other_seats)[np.searchsorted(network.seats, seats)]
    for place, others in enumerate(other_seats.T):
        view = game.observe(game.seats[others[0]].kind, slots * len(game.seats) + others)
        inputs |= nested_under(f"others/{place}", view.copy().observations)
    return inputs
