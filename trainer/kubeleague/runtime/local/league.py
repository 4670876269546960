"""Runs a League on this machine."""

import os
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from kubeleague.games.user_code import Trust
from kubeleague.league.training_periods import changes_since
from kubeleague.runtime.buffer_memory import check_buffers_fit_this_machine
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.coordinator.fork import forked_league
from kubeleague.runtime.coordinator.imports import import_players
from kubeleague.runtime.coordinator.resuming import resume_under
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.local.supervision import Watcher, start_workers, supervise
from kubeleague.runtime.stall_interrupt import raising_on_stall
from kubeleague.runtime.stalls import StallWatch
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import SavedLeague, load_game_spec, load_saved, open_league
from kubeleague.spec.resources.league import League
from kubeleague.spec.wire.code import Code
from kubeleague.spec.wire.progress import Evaluation, Standing
from kubeleague.store.reader import Address, StoreReader, open_backend, writable_address
from kubeleague.store.record import WriterId
from kubeleague.store.takeover import refuse_if_in_use


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of a finished league, as `kubeleague.run` returns it."""

    league: str
    store: str
    steps: int
    matches: int
    stop_reason: str
    """The field of `stop` that was met, such as `steps`, or `imitation` if the players only
    clone and have finished."""

    standings: list[Standing]
    """Every player, the strongest first."""

    evaluation: Evaluation | None
    """The last evaluation of the first learning player."""

    best: str | None = None
    """The player that the name `best` stands for."""

    warnings: list[str] = field(default_factory=list)


class LocalRun:
    """A League's run on this machine. The constructor checks the input, and `train` runs it."""

    def __init__(
        self,
        league: League,
        code: Code,
        store: Address | None,
        take_over: bool,
        trust: Trust | None = None,
    ) -> None:
        name = league.metadata.name
        self.store = os.fspath(Path("runs", name) if store is None else store)
        self._take_over = take_over
        self._address = writable_address(store or Path(self.store))
        self.reader = reader = StoreReader(open_backend(store or Path(self.store)))
        record = reader.newest_record()
        with workspace(code), raising_on_stall():
            self.config = LeagueConfig.of(
                name, league.spec, code, trust, load_game_spec(record, reader)
            )
            check_buffers_fit_this_machine(self.config, self.config.spec.learning_players)
            _try_what_needs_torch(self.config)
        self._identity = WriterId.of_this_process()
        if not take_over:
            refuse_if_in_use(record, self.store, self._identity)
        self.forks_from = league.spec.fork.store if league.spec.fork and not record else None
        stored = load_saved(record, reader, SavedLeague) if record else None
        stored = stored or forked_league(self.config, store=None)
        saved = resume_under(self.config, stored, reader.backend.address)
        state, periods = saved.state, saved.training
        with workspace(code):
            self.config.check_recorded_play(state)
        is_recorded = periods and periods[-1].changes is not None
        self.changed_settings = [*changes_since(periods, self.config.spec)] if is_recorded else []
        """The paths of the settings that have changed since this league last trained."""

        self.steps_before = state.steps
        self.restarts_ratings = state.is_rated_in_another_game(self.config.spec.game)
        as_stored = state.model_dump()
        state.imports |= import_players(self.config, state.imports, put_file=lambda _: "a trial")
        self.is_finished = self.config.plan(state).done and state.model_dump() == as_stored

    def train(
        self, *, serial: bool, metrics_port: int | None, watch: Watcher | None = None
    ) -> Result:
        if not self.is_finished:
            coordinator = partial(
                Coordinator, self.config, self._address, self._identity, self._take_over
            )
            with workspace(self.config.code):
                workers = start_workers(self.config.spec, self.config.code, coordinator, serial)
                supervise(workers, self.store, metrics_port, watch)
        _, saved = open_league(self._address)
        state = saved.state
        assert state.stopped is not None
        return Result(
            league=saved.league,
            store=self.store,
            steps=state.steps,
            matches=state.matches,
            stop_reason=state.stopped.reason,
            standings=saved.standings(),
            best=saved.best,
            warnings=saved.warnings(),
            evaluation=state.learning[self.config.spec.learning_players[0].name].evaluation,
        )


def _try_what_needs_torch(config: LeagueConfig) -> None:
    """Checks the GPU and the user's models. torch is slow to import, so only if there are any."""
    for section in ("learners", "actors"):
        if getattr(config.spec, section).device == "cuda":
            from kubeleague.runtime.device import gets_a_gpu

            gets_a_gpu("cuda", section)
    for player in config.spec.learning_players:
        architecture = config.architecture(player.name)
        config.algorithm(player.name).check(architecture)
        if any(network.model.is_custom for network in architecture.networks):
            from kubeleague.networks.weights import Networks

            with StallWatch.of_learner(player.name, config.spec.learners.stall_seconds):
                Networks(architecture, config.trust)
