"""Runs a league on this machine."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.coordinator import Coordinator
from kubeleague.runtime.crew import Crew
from kubeleague.runtime.metrics import serve_metrics
from kubeleague.runtime.ray_crew import ray_crew
from kubeleague.runtime.resuming import resume
from kubeleague.runtime.saved import open_league
from kubeleague.runtime.setup import Setup
from kubeleague.runtime.signals import stop_requests
from kubeleague.spec.manifest import Manifest, read_league
from kubeleague.spec.progress import Evaluation, Progress, Standing
from kubeleague.store.reader import Address, StoreReader, open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.writer import refuse_if_in_use

_POLL_SECONDS = 0.25

Watcher = Callable[[Progress], None]


class Interrupted(KeyboardInterrupt):
    """The run was asked to stop, and has saved."""


@dataclass(frozen=True)
class Result:
    """How a league ended."""

    league: str
    store: str
    steps: int
    matches: int
    stop_reason: str
    """The field of `stop` that was met, such as `steps`."""

    standings: list[Standing]
    """Every player, the strongest first."""

    evaluation: Evaluation | None
    """The last one of the first learning player."""


def run(
    manifest: Manifest,
    store: Address | None = None,
    *,
    serial: bool = False,
    metrics_port: int | None = None,
    take_over: bool = False,
) -> Result:
    """Train a League here until a stop condition is met. Run again, it resumes.

    `manifest` is a file, a dict or a `League`, and `store` defaults to `runs/NAME`. Ctrl-C saves
    and then raises `KeyboardInterrupt`.
    """
    local = LocalRun(manifest, store, take_over)
    return local.train(serial=serial, metrics_port=metrics_port)


class LocalRun:
    def __init__(self, manifest: Manifest, store: Address | None, take_over: bool) -> None:
        """Refuses bad input, before anything is started or written."""
        league = read_league(manifest)
        self.setup = Setup.of(league.metadata.name, league.spec)
        self.store = os.fspath(Path("runs", self.setup.league) if store is None else store)
        self._take_over = take_over
        reader = StoreReader(open_backend(self.store))
        record = reader.newest_record()
        if not take_over:
            refuse_if_in_use(record, self.store)
        state = resume(self.setup, record, reader).state
        self.steps_before = state.steps
        as_stored = state.model_dump()
        self.is_finished = self.setup.plan(state).done and state.model_dump() == as_stored
        if league.spec.learners.device == "cuda":
            from kubeleague.learning.device import choose_device  # It imports torch.

            choose_device(league.spec.learners, in_pod=False)

    def train(
        self, *, serial: bool, metrics_port: int | None, watch: Watcher | None = None
    ) -> Result:
        if not self.is_finished:
            with ExitStack() as stack:
                watchers = [watch] if watch else []
                if metrics_port is not None:
                    metrics = stack.enter_context(serve_metrics("127.0.0.1", metrics_port))
                    watchers.append(partial(setattr, metrics, "progress"))
                last = _supervise(stack.enter_context(self._crew(serial)), watchers)
            if last.stage == "halted":
                raise Interrupted(f"Saved at {last.steps:,} steps in {self.store}.")
        _, saved = open_league(self.store)
        state = saved.state
        assert state.stopped is not None
        return Result(
            league=saved.league,
            store=self.store,
            steps=state.steps,
            matches=state.matches,
            stop_reason=state.stopped.reason,
            standings=saved.standings(),
            evaluation=state.learning[self.setup.spec.learning_players[0].name].evaluation,
        )

    def _crew(self, serial: bool) -> AbstractContextManager[Crew]:
        identity = WriterId.of_this_process()
        coordinator = partial(Coordinator, self.setup, self.store, identity, self._take_over)
        if not serial:
            return ray_crew(self.setup.spec, coordinator)
        from kubeleague.runtime.serial import serial_crew  # It imports torch.

        return serial_crew(coordinator)


def _supervise(crew: Crew, watchers: list[Watcher]) -> Progress:
    with stop_requests() as stop:
        try:
            return _work_until_closed(crew, watchers, stop.is_set)
        except Exception:
            # Save what can be saved. It is the first error that the user needs to read.
            with suppress(KubeLeagueError):
                _work_until_closed(crew, [], lambda: True)
            raise


def _work_until_closed(
    crew: Crew, watchers: list[Watcher], should_halt: Callable[[], bool]
) -> Progress:
    while True:
        if should_halt():
            crew.coordinator.halt()
        progress = crew.coordinator.progress()
        for watch in watchers:
            watch(progress)
        if progress.stage in ("finished", "halted"):
            return progress
        crew.work_for(_POLL_SECONDS)
