"""Loads a trained player from a store, for `kubeleague.load`."""

from contextlib import nullcontext

from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks
from kubeleague.players.policy import Policy
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import SavedLeague, open_league
from kubeleague.search.state_search import StateSearch
from kubeleague.spec.sections.scripts import split_search
from kubeleague.spec.wire.code import Code
from kubeleague.store.reader import Address


def load(store: Address, player: str | None = None, *, allow_code: bool = False) -> Policy:
    """Load a trained player: `main` (its newest weights), a snapshot such as `main@3`, or `best`.

    The default is the league's first learning player. No game is built. A custom model is imported
    only with `allow_code`, since the store decides which code that would run. A name such as
    `main+search:200` gives a player whose `as_openspiel()` searches.
    """
    reader, saved = open_league(store)
    networks = networks_in(reader.file(saved.weights_of(player)), allow_code)
    return policy_of(networks, saved, split_search(player or "")[1])


def policy_of(networks: Networks, saved: SavedLeague, simulations: int | None) -> Policy:
    """`simulations` are those in the player's name, if it has any."""
    must_search, spec = bool(simulations), saved.spec.game
    simulations = networks.architecture.simulations_to_play(simulations)
    search = StateSearch(networks, simulations, saved.game, spec) if simulations else None
    return Policy(networks, spec, search, must_search)


def networks_in(weights: bytes, allow_code: bool) -> Networks:
    with workspace(Code.here()) if allow_code else nullcontext():
        return Networks.from_bytes(weights, Trust(everything=allow_code))
