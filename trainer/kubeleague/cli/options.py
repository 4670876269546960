"""The options and helpers that several commands share."""

import re
import sys
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kubeleague.errors import InputError

INTERRUPTED_STATUS = 130

File = Annotated[Path, Argument(metavar="FILE", help="A League, Tournament or Sweep manifest.")]
Store = Annotated[
    str,
    Argument(
        metavar="STORE", help="A folder, an s3://, gs:// or az:// URL, or league/NAME on a cluster."
    ),
]
Overrides = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="PATH=VALUE",
        help="Override a manifest field, as in spec.stop.seconds=60. The value is YAML, and null "
        "removes the field. Select a list item by its index or name, as in spec.players.main.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Serial = Annotated[
    bool,
    Option(
        "--serial",
        help="Run in one process without Ray, and show what the game prints. On one machine's CPU, "
        "the same seed then always gives the same result, unless stop.seconds ends the run.",
    ),
]
AllowCode = Annotated[
    bool,
    Option(
        "--allow-code",
        help="Allow importing the Python code that the store names (games, models and scripted "
        "players), from the working folder or the installed packages.",
    ),
]
AsCsv = Annotated[bool, Option("--csv", help="Print CSV.")]
Greedy = Annotated[bool, Option("--greedy", help="Networks always take the likeliest action.")]
TrainedPlayer = Annotated[
    str | None,
    Argument(
        metavar="[PLAYER]",
        help="A trained player, such as main, main@3 or best.",
        show_default="the first learning player",
    ),
]


def users_output_to_stderr() -> AbstractContextManager[object]:
    """Keeps whatever the user's game prints out of the data on stdout."""
    return redirect_stdout(sys.stderr)


def log(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def write_file(path: Path, content: str | bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    log(f"Wrote {path}.")


def default_file(*parts: object) -> Path:
    """A file name in the working folder. It is sanitised, since the parts come from a store."""
    return Path(re.sub(r"[^\w@.-]", "_", "-".join(map(str, parts)))[-200:])
