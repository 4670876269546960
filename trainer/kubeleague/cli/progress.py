"""Shows a run's progress: live on a terminal, and as plain lines anywhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import starmap

from rich.console import Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar

from kubeleague.cli.tables import plain_console, rich_table
from kubeleague.reports.tables import leaderboard_table
from kubeleague.runtime.telemetry.bottleneck import describe_time
from kubeleague.runtime.telemetry.progress_line import (
    ProgressLog,
    describe_clone,
    describe_evaluation,
    describe_progress,
    describe_shard,
)
from kubeleague.spec.wire.progress import Progress


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    if not sys.stderr.isatty():
        yield ProgressLog(partial(print, file=sys.stderr, flush=True)).show
        return
    console = plain_console(stderr=True)
    with Live(console=console, auto_refresh=False, transient=True) as live:
        yield lambda progress: live.update(_panel(progress), refresh=True)


def _panel(progress: Progress) -> Group:
    parts: list[RenderableType] = [describe_progress(progress)]
    if progress.seconds_left is not None:
        total = progress.seconds + progress.seconds_left
        parts += [ProgressBar(total, progress.seconds, width=60), ""]
    parts += map(describe_shard, progress.shards)
    parts += starmap(describe_clone, progress.clones.items())
    parts += map(describe_evaluation, progress.evaluations)
    parts += (f"warning: {warning.message}" for warning in progress.warnings)
    parts += describe_time(progress)
    return Group(*parts, "", rich_table(leaderboard_table(progress.leaderboard)))
