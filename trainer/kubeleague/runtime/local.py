"""Runs a league on this machine."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

from kubeleague.errors import KubeLeagueError
from kubeleague.games.user_code import Trust
from kubeleague.runtime.coordinator import Coordinator
from kubeleague.runtime.crew import Crew
from kubeleague.runtime.imports import import_players
from kubeleague.runtime.metrics import serve_metrics
from kubeleague.runtime.ray_crew import ray_crew
from kubeleague.runtime.resuming import resume
from kubeleague.runtime.saved import open_league
from kubeleague.runtime.setup import Setup
from kubeleague.runtime.signals import stop_requests
from kubeleague.runtime.workspace import workspace
from kubeleague.spec.code import Code
from kubeleague.spec.league import League
from kubeleague.spec.manifest import Manifest, read_code, read_league
from kubeleague.spec.progress import Evaluation, Progress, Standing
from kubeleague.store.reader import Address, StoreReader, open_backend
from kubeleague.store.record import WriterId
from kubeleague.store.writer import refuse_if_in_use

_POLL_SECONDS = 0.25
# For a learner to end its update and save. Whoever will not wait presses Ctrl-C again.
_HALT_SECONDS = 3600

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
    local = LocalRun.of(manifest, store, take_over)
    return local.train(serial=serial, metrics_port=metrics_port)


class LocalRun:
    def __init__(
        self,
        league: League,
        code: Code,
        store: Address | None,
        take_over: bool,
        trust: Trust | None = None,
    ) -> None:
        """Refuses bad input, before anything is started or written."""
        with workspace(code):
            self.setup = Setup.of(league.metadata.name, league.spec, code, trust)
            _try_what_needs_torch(self.setup)
        self.store = os.fspath(Path("runs", self.setup.league) if store is None else store)
        self._take_over = take_over
        self._address = self.store if "://" in self.store else str(Path(self.store).absolute())
        reader = StoreReader(open_backend(self.store))
        record = reader.newest_record()
        self._identity = WriterId.of_this_process()
        if not take_over:
            refuse_if_in_use(record, self.store, self._identity)
        state = resume(self.setup, record, reader).state
        self.steps_before = state.steps
        as_stored = state.model_dump()
        state.imports |= import_players(self.setup, state.imports, keep=lambda _: "a trial")
        self.is_finished = self.setup.plan(state).done and state.model_dump() == as_stored

    @classmethod
    def of(
        cls,
        manifest: Manifest,
        store: Address | None,
        take_over: bool,
        overrides: Sequence[str] = (),
    ) -> Self:
        league = read_league(manifest, overrides)
        return cls(league, read_code(manifest, league), store, take_over)

    def train(
        self, *, serial: bool, metrics_port: int | None, watch: Watcher | None = None
    ) -> Result:
        if not self.is_finished:
            with ExitStack() as stack:
                stack.enter_context(workspace(self.setup.code))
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
        coordinator = partial(
            Coordinator, self.setup, self._address, self._identity, self._take_over
        )
        if not serial:
            return ray_crew(self.setup.spec, coordinator)
        from kubeleague.runtime.serial import serial_crew  # It imports torch.

        return serial_crew(coordinator)


def _try_what_needs_torch(setup: Setup) -> None:
    """Only where it could fail, since torch takes seconds to import."""
    if setup.spec.learners.device == "cuda":
        from kubeleague.learning.device import choose_device

        choose_device(setup.spec.learners, in_pod=False)
    for player in setup.spec.learning_players:
        blueprint = setup.blueprint(player.name)
        if any(network.model.is_users for network in blueprint.networks):
            from kubeleague.policies.weights import Networks

            Networks(blueprint, setup.trust)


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
            crew.coordinator.halt(_HALT_SECONDS)
        progress = crew.coordinator.progress()
        for watch in watchers:
            watch(progress)
        if progress.stage in ("finished", "halted"):
            return progress
        crew.work_for(_POLL_SECONDS)
