"""Opens the league that a manifest's `fork` names."""

from kubeleague.errors import InputError
from kubeleague.runtime.workspace import locate
from kubeleague.saved.league import SavedLeague, open_league
from kubeleague.spec.sections.fork import ForkSpec
from kubeleague.spec.wire.addresses import keys_of_secret
from kubeleague.spec.wire.code import Code
from kubeleague.store.reader import StoreReader


def open_fork_source(spec: ForkSpec, code: Code) -> tuple[StoreReader, SavedLeague]:
    """Call this inside the code's `workspace`."""
    try:
        return open_league(locate(spec.store, code.folders), keys_of_secret(spec.secret_name))
    except InputError as error:
        raise InputError(
            f"spec.fork: {error}; once a fork is made, it needs no spec.fork"
        ) from None
