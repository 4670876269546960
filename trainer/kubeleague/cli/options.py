"""What the commands have in common."""

import re
import sys
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kubeleague.errors import InputError

INTERRUPTED_STATUS = 130

File = Annotated[Path, Argument(metavar="FILE", help="A League, a Tournament or a Sweep.")]
Store = Annotated[
    str, Argument(metavar="STORE", help="A folder, league/NAME, or an s3://, gs:// or az:// URL.")
]
Overrides = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="PATH=VALUE",
        help="Change a field, as in spec.stop.seconds=60. A list's item goes by its name "
        "or position, as in spec.players.main, the value is YAML, and null removes the field.",
    ),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Serial = Annotated[
    bool,
    Option(
        "--serial",
        help="Use one process and no Ray, and show a game's own output. On one machine's CPU a "
        "seed then always gives the same result, unless stop.seconds ends the run.",
    ),
]
AllowCode = Annotated[
    bool,
    Option(
        "--allow-code",
        help="Import the game, models and scripts that the store names, from the working folder "
        "or the environment.",
    ),
]
AsCsv = Annotated[bool, Option("--csv", help="Print CSV.")]
Greedy = Annotated[bool, Option("--greedy", help="Networks take their likeliest action.")]
TrainedPlayer = Annotated[
    str | None,
    Argument(metavar="[PLAYER]", help="main, main@3 or best.", show_default="the first learner"),
]


def users_output_to_stderr() -> AbstractContextManager[object]:
    """What a game prints must not end up in the data."""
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
    """In the working folder, whatever a store calls its league and players."""
    return Path(re.sub(r"[^\w@.-]", "_", "-".join(map(str, parts)))[-200:])
