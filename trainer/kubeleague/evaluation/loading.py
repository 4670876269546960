"""`kubeleague.load`."""

from contextlib import nullcontext

from kubeleague.errors import InputError
from kubeleague.games.user_code import Trust
from kubeleague.policies.policy import Policy
from kubeleague.policies.weights import Networks
from kubeleague.runtime.saved import open_league
from kubeleague.runtime.workspace import workspace
from kubeleague.spec.code import Code
from kubeleague.store.reader import Address


def load(store: Address, player: str | None = None, *, allow_code: bool = False) -> Policy:
    """A trained player: `main` (its newest weights), a snapshot such as `main@3`, or `best`.

    The default is the league's first learning player. No game is built. A model of the user's own
    is imported only with `allow_code`, since the store chooses what is imported.
    """
    reader, saved = open_league(store)
    contender = saved.find(player or saved.spec.learning_players[0].name)
    if contender.weights is None:
        raise InputError(f"{player} is scripted, so it has no weights to load")
    with workspace(Code.here()) if allow_code else nullcontext():
        networks = Networks.from_bytes(reader.file(contender.weights), Trust(everything=allow_code))
    return Policy(networks, saved.spec.game)
