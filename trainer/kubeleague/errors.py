"""The errors that are shown to users, and the exit status of each."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

_MAX_NAMES_LISTED = 12


class KubeLeagueError(Exception):
    """A failure while running. Its message is complete, so the command line shows no traceback."""

    exit_status = 1


class InputError(KubeLeagueError):
    """A manifest or an argument is wrong, and trying again would not help."""

    exit_status = 2


class ParamError(InputError):
    """A refused parameter: `ParamError(path, rest)`. A caller may replace the field in `path`."""

    def __str__(self) -> str:
        return "".join(self.args)

    def blaming(self, path: str) -> "ParamError":
        return ParamError(path, *self.args[1:])


def suggest(name: str, valid_names: Iterable[str]) -> str:
    """A hint for an unknown name: the nearest valid name, or else a list of valid names."""
    by_lowercase = {valid.lower(): valid for valid in valid_names}
    if close := difflib.get_close_matches(name.lower(), by_lowercase, n=1):
        return f"did you mean {by_lowercase[close[0]]!r}?"
    nearest = difflib.get_close_matches(name.lower(), by_lowercase, _MAX_NAMES_LISTED, cutoff=0)
    listed = ", ".join(sorted(by_lowercase[valid] for valid in nearest))
    return f"choose from {listed}{', ...' if len(nearest) < len(by_lowercase) else ''}"


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Turns a failed import in the block into advice to install the package extra `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f"{error}; run `pip install 'kubeleague[{extra}]'`") from None
