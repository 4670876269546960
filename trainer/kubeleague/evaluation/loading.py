"""`kubeleague.load`."""

from kubeleague.errors import InputError
from kubeleague.evaluation.players import find_player
from kubeleague.policies.policy import Policy
from kubeleague.policies.weights import Networks
from kubeleague.runtime.saved import open_league
from kubeleague.store.reader import Address


def load(store: Address, player: str | None = None) -> Policy:
    """A trained player: `main` (its newest weights), a snapshot such as `main@3`, or `best`.

    The default is the league's first learning player. No game is built.
    """
    reader, saved = open_league(store)
    contender = find_player(saved, player or saved.spec.learning_players[0].name)
    if contender.weights is None:
        raise InputError(f"{player} is scripted, so it has no weights to load")
    return Policy(Networks.from_bytes(reader.file(contender.weights)), saved.spec.game)
