"""What search needs from a player's networks and from its game."""

from kubeleague.errors import InputError
from kubeleague.games.searchability import cannot_search
from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks, architecture_in


def refuse_unless_searchable(networks: Networks, why_not_searchable: str | None) -> None:
    if why_not_searchable:
        raise InputError(cannot_search(why_not_searchable))
    if any(network.memory for network in networks):
        raise InputError("a model with memory cannot search, since search sees single positions")
    # A new AlphaZero player has no values either, but must search in order to learn them.
    is_alphazero = any(network.architecture.learns_from_search for network in networks)
    if not is_alphazero and all(network.value.is_blank for network in networks):
        raise InputError("search needs a value head, and this player has not trained one")


def check_search(weights: bytes, why_not_searchable: str | None, trust: Trust) -> int:
    """Returns the simulations that a weights file asks for. Raises if it cannot search."""
    if simulations := architecture_in(weights).simulations:
        refuse_unless_searchable(Networks.from_bytes(weights, trust), why_not_searchable)
    return simulations
