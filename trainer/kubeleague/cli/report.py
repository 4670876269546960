"""The command that writes a report."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from kubeleague.cli.options import (
    AllowCode,
    Store,
    default_file,
    log,
    users_output_to_stderr,
    write_file,
)
from kubeleague.errors import InputError


def report(
    store: Store,
    others: Annotated[
        list[str] | None,
        Argument(metavar="[OTHER]...", help="The stores of leagues to compare with the first."),
    ] = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FILE", help="Output file.", show_default="NAME-report.html"),
    ] = None,
    matches: Annotated[
        int,
        Option(
            min=0,
            max=1_000_000,
            help="The matches to play for each pair of players that the report compares, unless "
            "the store has that many. A slow game gets fewer.",
        ),
    ] = 200,
    replays: Annotated[int, Option(min=0, max=20, help="Number of replays to include.")] = 3,
    tensorboard: Annotated[
        Path | None, Option(metavar="DIR", help="Also write TensorBoard event files here.")
    ] = None,
    allow_code: AllowCode = False,
) -> None:
    """Write a report on a league, a tournament or a sweep, or compare several leagues.

    The report is one HTML file that works offline. The stores are not changed.
    """
    from kubeleague.evaluation.open_store import open_store_of_any_kind
    from kubeleague.games.user_code import Trust
    from kubeleague.reports.comparison import comparison_report
    from kubeleague.reports.league import league_report
    from kubeleague.reports.sweep import sweep_report
    from kubeleague.reports.tensorboard import TensorBoardWriter
    from kubeleague.reports.tournament import tournament_report
    from kubeleague.saved.league import open_league
    from kubeleague.spec.resources.sweep_results import SweepResult

    stores = [store, *(others or [])]
    if len(set(stores)) < len(stores):
        raise InputError("a store is named twice")
    saved = None if others else open_store_of_any_kind(store)
    if tensorboard:
        if not isinstance(saved, tuple):
            raise InputError("--tensorboard: it writes the curves of one League")
        with closing(TensorBoardWriter(saved[0], tensorboard)) as writer:
            writer.catch_up()
    trust = Trust(everything=allow_code)
    with users_output_to_stderr():
        if saved is None:
            made = comparison_report({name: open_league(name) for name in stores}, matches, trust)
        elif isinstance(saved, tuple):
            made = league_report(*saved, matches, replays, trust)
        elif isinstance(saved, SweepResult):
            made = sweep_report(saved, store)
        else:
            made = tournament_report(saved)
    for warning in made.warnings:
        log(f"warning: {warning}")
    write_file(out or default_file(made.title.replace(" ", "-"), "report.html"), made.html())
