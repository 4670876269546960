"""Opens the league that a manifest's `fork` names."""

from collections.abc import Iterator
from contextlib import contextmanager

from kubeleague.errors import InputError
from kubeleague.runtime.workspace import locate
from kubeleague.saved.league import SavedLeague, open_league
from kubeleague.spec.sections.fork import ForkSpec
from kubeleague.spec.wire.addresses import keys_of_secret
from kubeleague.spec.wire.code import Code
from kubeleague.store.reader import StoreReader


def open_fork_source(spec: ForkSpec, code: Code) -> tuple[StoreReader, SavedLeague]:
    """Call this inside the code's `workspace`."""
    with blaming_the_fork():
        return open_league(locate(spec.store, code.folders), keys_of_secret(spec.secret_name))


@contextmanager
def blaming_the_fork() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"spec.fork: {error}") from None
