"""Imports and calls the user's own code, and reports its errors."""

import importlib
import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from kubeleague.errors import InputError, KubeLeagueError, ParamError, suggest
from kubeleague.spec.sections.scripts import PYTHON

_OUR_FOLDER = Path(__file__).parents[1]


@dataclass(frozen=True)
class Trust:
    """The allowlist of user code that may be imported.

    Opening a stranger's store must not run code, so every import by name goes through this class.
    """

    references: frozenset[str] = frozenset()
    """The allowed references, as a manifest writes them, such as `python:my_game:make`."""

    everything: bool = False

    def allows(self, reference: str) -> bool:
        return self.everything or reference in self.references

    def import_module(self, module: str, reference: str, path: str) -> ModuleType:
        if not self.allows(reference):
            raise InputError(
                f"the store names the code {reference}, and importing it would run it; "
                "if you trust it, give --allow-code (in Python, allow_code=True)"
            )
        with as_input_error(path):
            try:
                return importlib.import_module(module)
            except ModuleNotFoundError as error:
                if not f"{module}.".startswith(f"{error.name}."):
                    raise
                raise InputError(
                    f"{path}: there is no module {module!r}; install it, or put it beside the "
                    "manifest (for a store, in the working folder; on a cluster, in code.configMap)"
                ) from None

    def load(self, reference: str, path: str) -> Callable[..., Any]:
        """Import the callable `python:MODULE:NAME`. `path` is the manifest field for errors."""
        module_name, _, name = reference.removeprefix(PYTHON).partition(":")
        module = self.import_module(module_name, reference, path)
        target = getattr(module, name, None)
        if not callable(target):
            public = [key for key, value in vars(module).items() if callable(value)]
            hint = suggest(name, public) if public else "it has none"
            raise InputError(f"{path}: {module_name} has no class or function {name!r}; {hint}")
        return target  # type: ignore[no-any-return]


def accepted_kwargs(function: Callable[..., Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    """The subset of `kwargs` that the function has named parameters for."""
    parameters = inspect.signature(function).parameters
    return {name: value for name, value in kwargs.items() if name in parameters}


def unknown_params(function: Callable[..., Any], params: Mapping[str, Any]) -> list[str]:
    parameters = inspect.signature(function).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return [] if takes_any else [name for name in params if name not in parameters]


def check_params(function: Callable[..., Any], params: Mapping[str, Any], path: str) -> None:
    for name in unknown_params(function, params):
        parameters = inspect.signature(function).parameters
        hint = suggest(name, parameters) if parameters else "it takes none"
        raise ParamError(path, f".{name}: unknown parameter; {hint}")


def users_traceback(error: BaseException) -> str:
    """Format a traceback from where the user's code begins, or in full for KubeLeague's errors."""
    report = traceback.TracebackException.from_exception(error)
    is_ours = [Path(frame.filename).is_relative_to(_OUR_FOLDER) for frame in report.stack]
    if True in is_ours and not is_ours[-1]:
        frames = report.stack[len(is_ours) - is_ours[::-1].index(True) :]
        report.stack[:] = [frame for frame in frames if not frame.filename.startswith("<frozen")]
    return "".join(report.format()).rstrip()


@contextmanager
def as_input_error(path: str) -> Iterator[None]:
    """Report an exception from the user's code as an InputError at the manifest field `path`."""
    try:
        yield
    except KubeLeagueError:
        raise
    except Exception as error:
        raise InputError(f"{path}: it raised an exception\n{users_traceback(error)}") from None
