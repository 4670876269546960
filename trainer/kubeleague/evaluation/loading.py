"""Loads a trained player from a store, for `kubeleague.load`."""

from contextlib import nullcontext

from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks
from kubeleague.players.policy import Policy
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import open_league
from kubeleague.spec.wire.code import Code
from kubeleague.store.reader import Address


def load(store: Address, player: str | None = None, *, allow_code: bool = False) -> Policy:
    """Load a trained player: `main` (its newest weights), a snapshot such as `main@3`, or `best`.

    The default is the league's first learning player. No game is built. A custom model is imported
    only with `allow_code`, since the store decides which code that would run.
    """
    reader, saved = open_league(store)
    weights = reader.file(saved.weights_of(player))
    return Policy(networks_in(weights, allow_code), saved.spec.game)


def networks_in(weights: bytes, allow_code: bool) -> Networks:
    with workspace(Code.here()) if allow_code else nullcontext():
        return Networks.from_bytes(weights, Trust(everything=allow_code))
