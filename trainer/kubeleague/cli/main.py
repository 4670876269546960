"""The commands and their flags. Each imports what it needs, so that `--help` is quick."""

import json
import sys
from contextlib import AbstractContextManager, redirect_stdout
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from kubeleague.errors import InputError, KubeLeagueError

_INTERRUPTED_STATUS = 130

app = typer.Typer(
    help="Train self-play leagues, here or on Kubernetes.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

File = Annotated[Path, Argument(metavar="FILE", help="A League manifest.")]
Store = Annotated[str, Argument(metavar="STORE", help="A folder, or an s3://, gs:// or az:// URL.")]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Change a field, as in spec.stop.steps=1000."),
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Serial = Annotated[
    bool, Option("--serial", help="Use one process and give the same result every time.")
]
AllowCode = Annotated[bool, Option("--allow-code", help="Import the modules that the store names.")]


@app.command()
def run(
    file: File,
    store: Annotated[
        str | None, Option(metavar="URL", help="A folder or a bucket.", show_default="runs/NAME")
    ] = None,
    overrides: Overrides = None,
    serial: Serial = False,
    metrics_port: Annotated[
        int | None, Option(min=1, max=65535, help="Serve /metrics on this port of 127.0.0.1.")
    ] = None,
    take_over: Annotated[
        bool, Option("--take-over", help="Take the store from a run that is still alive.")
    ] = False,
) -> None:
    """Train a league on this machine. Ctrl-C saves, and a second run resumes."""
    from kubeleague.cli.progress import progress_display
    from kubeleague.cli.tables import print_standings
    from kubeleague.runtime.local import Interrupted, LocalRun

    with _users_output_to_stderr():
        local = LocalRun.of(file, store, take_over, overrides or [])
    name = local.setup.league
    if local.is_finished:
        _say(f"{name} has met its stop condition already. Raise spec.stop to train on.")
    elif local.steps_before:
        _say(f"Resuming {name} from {local.steps_before:,} steps in {local.store}.")
    else:
        _say(f"Starting {name} in {local.store}.")
    try:
        with _users_output_to_stderr(), progress_display() as watch:
            result = local.train(serial=serial, metrics_port=metrics_port, watch=watch)
    except Interrupted as interruption:
        _say(f"{interruption} Run it again to resume.")
        raise typer.Exit(_INTERRUPTED_STATUS) from None
    print_standings(result.league, result.steps, result.matches, result.standings)
    if result.evaluation:
        from kubeleague.runtime.progress_line import describe_evaluation

        print(f"{describe_evaluation(result.evaluation)}.")


@app.command()
def check(file: File, overrides: Overrides = None) -> None:
    """Validate a manifest, build its game and models, and play a few matches."""
    from kubeleague.cli.tables import print_trial
    from kubeleague.runtime.setup import Setup
    from kubeleague.runtime.workspace import workspace
    from kubeleague.spec.manifest import read_code, read_league

    league = read_league(file, overrides or [])
    code = read_code(file, league)
    with workspace(code), _users_output_to_stderr():
        setup = Setup.of(league.metadata.name, league.spec, code)
        from kubeleague.evaluation.check import try_out  # A mistake need not wait for torch.

        trial = try_out(setup)
    print_trial(setup, trial)
    for warning in trial.warnings:
        _say(f"warning: {warning}")


@app.command()
def standings(store: Store, as_json: AsJson = False) -> None:
    """Print a league's leaderboard."""
    from kubeleague.cli.tables import print_standings
    from kubeleague.runtime.saved import open_league

    _, saved = open_league(store)
    steps, matches, rows = saved.state.steps, saved.state.matches, saved.standings()
    if as_json:
        players = [row.model_dump() for row in rows]
        fields = {"league": saved.league, "steps": steps, "matches": matches, "players": players}
        print(json.dumps(fields, indent=2))
    else:
        print_standings(saved.league, steps, matches, rows)


@app.command()
def versus(
    store: Store,
    player: Annotated[
        str, Argument(metavar="A", help="main, main@3, best, or a scripted player like mcts:100.")
    ],
    opponent: Annotated[
        str | None, Argument(metavar="[B]", help="Likewise. A one-sided game needs none.")
    ] = None,
    matches: Annotated[int, Option(min=1, max=10_000_000, help="How many to play.")] = 400,
    greedy: Annotated[
        bool, Option("--greedy", help="Networks take their likeliest action.")
    ] = False,
    opening_moves: Annotated[
        int | None,
        Option(min=0, help="Begin each match with random moves.", show_default="as in training"),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**30, help="The first match's seed.")] = 0,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Play A against B with sides swapped, and print A's score with a 95% interval."""
    from kubeleague.cli.tables import print_versus
    from kubeleague.evaluation.versus import versus

    with _users_output_to_stderr():
        result = versus(store, player, opponent, matches, greedy, seed, allow_code, opening_moves)
    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        print_versus(result)


@app.command()
def exploitability(
    store: Store,
    player: Annotated[
        str | None,
        Argument(metavar="[PLAYER]", help="As for versus.", show_default="the pool's mixture"),
    ] = None,
    mixture: Annotated[
        Literal["uniform", "nash"] | None,
        Option(help="How the pool's trained players are mixed.", show_default="uniform"),
    ] = None,
    method: Annotated[
        Literal["auto", "exact", "trained"], Option(help="auto is exact wherever it can be.")
    ] = "auto",
    steps: Annotated[int, Option(min=1, help="Training steps of a best response.")] = 2_000_000,
    matches: Annotated[int, Option(min=1, max=10_000_000, help="Matches that score it.")] = 2000,
    seed: Annotated[int, Option(min=0, max=2**30, help="Seeds its training and those.")] = 0,
    serial: Serial = False,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Print exact NashConv for a small OpenSpiel game, or else a fresh best response's score."""
    from kubeleague.cli.progress import progress_display
    from kubeleague.cli.tables import print_exploitability
    from kubeleague.evaluation.best_response import Budget
    from kubeleague.evaluation.exploitability import exploitability

    if player and mixture:
        raise InputError("--mixture is for the pool; give either it or PLAYER")
    mixture, budget = mixture or "uniform", Budget(steps, matches, seed, serial)
    with _users_output_to_stderr(), progress_display() as watch:
        result = exploitability(store, player, mixture, method, budget, allow_code, watch)
    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        print_exploitability(player or f"The pool's {mixture} mixture", result)


def _users_output_to_stderr() -> AbstractContextManager[object]:
    """What a game prints must not end up in the data."""
    return redirect_stdout(sys.stderr)


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def main() -> None:
    try:
        app(prog_name="kubeleague")
    except KubeLeagueError as error:
        _say(f"error: {error}")
        sys.exit(error.exit_status)
    except Exception as error:
        from kubeleague.games.user_code import users_traceback

        _say(f"error: {users_traceback(error)}")
        sys.exit(KubeLeagueError.exit_status)
