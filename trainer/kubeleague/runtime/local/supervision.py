"""Drives a local run until it finishes, or until Ctrl-C."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import partial

from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.local.ray_workers import ray_workers
from kubeleague.runtime.signals import stop_requests
from kubeleague.runtime.telemetry.metrics import serve_metrics
from kubeleague.runtime.worker_group import AnyCoordinator, WorkerGroup
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.code import Code
from kubeleague.spec.wire.progress import Progress

_POLL_SECONDS = 0.25
# How long a learner may take to finish its update and save. A second Ctrl-C skips the wait.
_HALT_SECONDS = 3600

Watcher = Callable[[Progress], None]


class Interrupted(KeyboardInterrupt):
    """The run was asked to stop, and has saved."""


def start_workers(
    spec: RunSpec, code: Code, make_coordinator: Callable[[], AnyCoordinator], serial: bool
) -> AbstractContextManager[WorkerGroup]:
    if not serial:
        return ray_workers(spec, code, make_coordinator)
    from kubeleague.runtime.local.serial import serial_workers  # It imports torch.

    return serial_workers(make_coordinator, spec.backoff_limit)


def supervise(
    worker_group: AbstractContextManager[WorkerGroup],
    store: str,
    metrics_port: int | None,
    watch: Watcher | None,
) -> None:
    """Runs the workers until the run has finished. Ctrl-C saves, and then raises `Interrupted`."""
    watchers = [watch] if watch else []
    with ExitStack() as stack:
        if metrics_port is not None:
            metrics = stack.enter_context(serve_metrics("127.0.0.1", metrics_port))
            watchers.append(partial(setattr, metrics, "progress"))
        workers, stop = stack.enter_context(worker_group), stack.enter_context(stop_requests())
        try:
            last = _work_until_closed(workers, watchers, stop)
        except Exception:
            # Save what can be saved, but raise the first error, which the user needs to read.
            (failed := threading.Event()).set()
            with suppress(KubeLeagueError):
                _work_until_closed(workers, [], failed)
            raise
    if last.stage == "halted":
        raise Interrupted(f"Saved at {last.steps:,} steps in {store}.")


def _work_until_closed(
    workers: WorkerGroup, watchers: list[Watcher], stop: threading.Event
) -> Progress:
    while True:
        if stop.is_set():
            workers.coordinator.halt(_HALT_SECONDS)
        progress = workers.coordinator.progress()
        for watch in watchers:
            watch(progress)
        if progress.stage in ("finished", "halted"):
            return progress
        workers.work_for(_POLL_SECONDS, stop)
