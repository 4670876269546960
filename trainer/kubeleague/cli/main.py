"""The `kubeleague` command. Each subcommand imports what it needs, so that `--help` is quick."""

import atexit
import gc
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer
from typer import Option

from kubeleague.cli import evaluate, play, replay, report, run, serve, store
from kubeleague.cli.options import log
from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.hosting.tuning import TORCH_ENVIRONMENT

# At the default of 700, garbage collection takes a tenth of a short command's time. The collection
# at exit takes another tenth, which `gc.freeze` avoids.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(
    help="Train self-play leagues, on this machine or on Kubernetes.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode="markdown",
    pretty_exceptions_enable=False,
)

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Train": [run.run, run.check],
    "Evaluate": [
        evaluate.standings,
        evaluate.versus,
        evaluate.rank,
        evaluate.exploitability,
        report.report,
    ],
    "Watch and deploy": [replay.replay, play.play, serve.serve, serve.export],
    "Manage stores": [store.pool, store.fetch, store.verify],
}


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(version("kubeleague"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    os.environ.update(TORCH_ENVIRONMENT)
    atexit.register(gc.freeze)
    try:
        app(prog_name="kubeleague")
    except KubeLeagueError as error:
        log(f"error: {error}")
        sys.exit(error.exit_status)
    except Exception as error:
        from kubeleague.games.user_code import users_traceback

        log(f"error: {users_traceback(error)}")
        sys.exit(KubeLeagueError.exit_status)
