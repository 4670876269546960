"""The commands that run or check a manifest."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from kubeleague.cli.options import (
    INTERRUPTED_STATUS,
    File,
    Overrides,
    Serial,
    log,
    users_output_to_stderr,
)
from kubeleague.errors import InputError

if TYPE_CHECKING:
    from kubeleague.runtime.local.league import LocalRun
    from kubeleague.runtime.local.supervision import Watcher


def run(
    file: File,
    store: Annotated[
        str | None,
        Option(
            metavar="URL",
            help="The folder or bucket to save to and resume from.",
            show_default="runs/NAME, runs/NAME-tournament or runs/NAME-sweep",
        ),
    ] = None,
    overrides: Overrides = None,
    serial: Serial = False,
    metrics_port: Annotated[
        int | None,
        Option(min=1, max=65535, metavar="PORT", help="Serve /metrics on this port of 127.0.0.1."),
    ] = None,
    take_over: Annotated[
        bool,
        Option("--take-over", help="Use the store even if another run has it. That run stops."),
    ] = False,
    tensorboard: Annotated[
        Path | None, Option(metavar="DIR", help="Write a League's TensorBoard event files here.")
    ] = None,
) -> None:
    """Run a League, a Tournament or a Sweep on this machine.

    Ctrl-C or SIGTERM saves and stops, and a second Ctrl-C stops at once. Run the same command again
    to resume. The run uses this machine's cores and GPU, ignores spec.store, and restarts any
    learner or actor that dies. Progress is shown live on a terminal, and otherwise as a line every
    ten seconds.

    The command starts its own Ray instance, which listens on loopback, requires a token, never
    joins another Ray cluster and sends no usage statistics.
    """
    from kubeleague.cli.results import print_sweep, print_tournament
    from kubeleague.runtime.local.league import LocalRun
    from kubeleague.runtime.local.run import prepare
    from kubeleague.runtime.local.sweep import LocalSweep

    with users_output_to_stderr():
        local = prepare(file, store, take_over, overrides or [])
    if isinstance(local, LocalRun):
        _train(local, serial, metrics_port, tensorboard)
        return
    if tensorboard:
        raise InputError("--tensorboard: only a League has curves")
    if isinstance(local, LocalSweep):
        if metrics_port:
            raise InputError("--metrics-port: a local Sweep serves no metrics")
        log(f"Running {len(local.waiting)} of {len(local.trials)} trials in {local.store}.")
        if local.outdated:
            log(f"Your code has changed, so {local.outdated} finished trials no longer count.")
        with resumable():
            trials = local.run(serial=serial, log=log)
        print_sweep(trials)
        return
    before = f" from {local.matches_before:,} matches" if local.matches_before else ""
    log(f"{'Resuming' if before else 'Starting'} {local.config.name}{before} in {local.store}.")
    with resumable() as watch:
        result = local.play(serial=serial, metrics_port=metrics_port, watch=watch)
    print_tournament(result, top_of=local.store)


def check(file: File, overrides: Overrides = None) -> None:
    """Validate a manifest, and build its game and players, without creating a store.

    For a League, it plays a few matches, and trains any algorithm of your own for a few updates. It
    reports whether the seats are rivals or a team, and which networks get their seat as an input.
    If it finds an observation outside its space, a number that is not finite or an empty action
    mask, it names the seat, the step and the value. For a Tournament, it loads every entrant.
    """
    from kubeleague.cli.tables import print_check, print_entrants
    from kubeleague.league.tournament.state import TournamentState
    from kubeleague.runtime.league_config import LeagueConfig
    from kubeleague.runtime.local.sweep import LocalSweep
    from kubeleague.runtime.local.tournament import try_entrants
    from kubeleague.runtime.stall_interrupt import raising_on_stall
    from kubeleague.runtime.tournament.config import TournamentConfig
    from kubeleague.runtime.workspace import workspace
    from kubeleague.spec.loading.manifest import read_code, read_resource
    from kubeleague.spec.resources.league import League
    from kubeleague.spec.resources.sweep import Sweep

    resource = read_resource(file, overrides or [])
    code, name = read_code(file, resource), resource.metadata.name
    if isinstance(resource, Sweep):
        with tempfile.TemporaryDirectory() as scratch, users_output_to_stderr():
            trials = LocalSweep(resource, code, scratch, take_over=False).trials
        print(f"{name} is valid, with {len(trials):,} trials.")
        return
    if not isinstance(resource, League):
        with workspace(code), users_output_to_stderr(), raising_on_stall():
            tournament = TournamentConfig.of(name, resource.spec, code)
            try_entrants(tournament, state := TournamentState())
        print_entrants(tournament, state.listed)
        return
    with workspace(code), users_output_to_stderr():
        with raising_on_stall():
            config = LeagueConfig.of(name, resource.spec, code)
        from kubeleague.evaluation.check import check_league  # Imports torch, which is slow.

        result = check_league(config)
    print_check(config, result)
    for warning in result.warnings:
        log(f"warning: {warning}")


@contextmanager
def resumable(hint: str = "Run it again to resume.") -> Iterator["Watcher"]:
    """Shows a run's progress. If the run is interrupted, prints the hint and exits."""
    from kubeleague.cli.progress import progress_display
    from kubeleague.runtime.local.supervision import Interrupted

    try:
        with users_output_to_stderr(), progress_display() as watch:
            yield watch
    except Interrupted as interruption:
        log(f"{interruption} {hint}")
        raise typer.Exit(INTERRUPTED_STATUS) from None


def _train(local: "LocalRun", serial: bool, metrics_port: int | None, events: Path | None) -> None:
    from kubeleague.cli.results import print_league
    from kubeleague.reports.tensorboard import TensorBoardWriter
    from kubeleague.runtime.telemetry.bottleneck import describe_time
    from kubeleague.runtime.telemetry.progress_line import describe_evaluation
    from kubeleague.saved.league import open_league
    from kubeleague.spec.wire.progress import Progress

    name = local.config.league
    if local.is_finished:
        log(f"{name} has met its stop condition already. Raise spec.stop to train more.")
        if changed := ", ".join(local.changed_settings):
            log(f"Its results are from other values of {changed}. To start again, use a new store.")
    elif source := local.forks_from:
        log(f"Starting {name} in {local.store}, from {source} at {local.steps_before:,} steps.")
    elif local.steps_before:
        log(f"Resuming {name} from {local.steps_before:,} steps in {local.store}.")
    else:
        log(f"Starting {name} in {local.store}.")
    if local.config.reading:
        log(local.config.reading)
    # In a serial run the actor is in this process, and logs these warnings itself.
    for warning in [] if serial else local.config.game_warnings:
        log(f"warning: {warning}")
    if local.restarts_ratings:
        log("spec.game has changed, so the ratings start over.")
    timing: list[str] = []
    with resumable() as show, ExitStack() as stack:
        writer = events and stack.enter_context(closing(TensorBoardWriter(local.reader, events)))

        def watch(progress: Progress) -> None:
            show(progress)
            if progress.stage == "training":
                timing[:] = describe_time(progress)
            if writer:
                writer.follow(progress)

        result = local.train(serial=serial, metrics_port=metrics_port, watch=watch)
        if writer:
            writer.catch_up()
    for line in timing:
        log(line)
    _, saved = open_league(local.store)
    if local.config.game.has_winner and not saved.game.has_winner:
        log("Training has shown that the seats share their rewards, so there are no ratings.")
    print_league(saved, top_of=local.store)
    if result.evaluation:
        print(f"{describe_evaluation(result.evaluation)}.")
