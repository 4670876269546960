"""The errors that a user is meant to read, and the exit status that each stands for."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_MAX_NAMES_LISTED = 12


class KubeLeagueError(Exception):
    """Something went wrong while running. The message says it all, so no traceback is shown."""

    exit_status = 1


class InputError(KubeLeagueError):
    """A manifest or an argument is wrong, and trying again would not help."""

    exit_status = 2


def suggest(name: str, valid_names: Iterable[str]) -> str:
    """End a message about an unknown name with the nearest valid one, or else with the choices."""
    by_lowercase = {valid.lower(): valid for valid in valid_names}
    if close := difflib.get_close_matches(name.lower(), by_lowercase, n=1):
        return f"did you mean {by_lowercase[close[0]]!r}?"
    nearest = difflib.get_close_matches(name.lower(), by_lowercase, _MAX_NAMES_LISTED, cutoff=0)
    listed = ", ".join(sorted(by_lowercase[valid] for valid in nearest))
    return f"choose from {listed}{', ...' if len(nearest) < len(by_lowercase) else ''}"


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the imports of packages that a plain install leaves out."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"{error}; run `pip install 'kubeleague[{extra}]'`") from None
