"""Runs a Sweep on this machine."""

import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.runtime.coordinator.coordinator import LONGEST_SAVE_INTERVAL
from kubeleague.runtime.local.cores import usable_cores
from kubeleague.runtime.local.league import LocalRun
from kubeleague.runtime.local.supervision import Interrupted
from kubeleague.runtime.local.tournament import LocalTournament
from kubeleague.runtime.local.trial import TrialJob, TrialProcess
from kubeleague.runtime.local.user_sources import UserSources
from kubeleague.runtime.signals import stop_requests
from kubeleague.runtime.stall_interrupt import raising_on_stall
from kubeleague.runtime.tournament.config import TournamentConfig
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import checked_json, load_saved, open_league
from kubeleague.saved.sweep import SavedSweep, trial_store
from kubeleague.spec.base import API_VERSION
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.resources.league import League
from kubeleague.spec.resources.sweep import Sweep
from kubeleague.spec.resources.sweep_results import SweepResult, TrialResult, scored_result
from kubeleague.spec.resources.tournament import Tournament, TournamentSpec
from kubeleague.spec.resources.trials import Trial, describe, expand, for_code, tournament_fields
from kubeleague.spec.sections.scripts import RANDOM
from kubeleague.spec.wire.code import Code
from kubeleague.spec.wire.progress import Standing
from kubeleague.store.reader import Address, open_backend, writable_address
from kubeleague.store.record import WriterId
from kubeleague.store.retry import RetryingBackend
from kubeleague.store.takeover import refuse_if_in_use
from kubeleague.store.writer import StoreWriter

_POLL_SECONDS = 0.1


class LocalSweep:
    """A Sweep's run on this machine: its trials in parallel processes, and then its tournament."""

    def __init__(self, sweep: Sweep, code: Code, store: Address | None, take_over: bool) -> None:
        """Refuses bad input, before any trial starts."""
        self.name, self._spec = sweep.metadata.name, sweep.spec
        store = store or Path("runs", f"{self.name}-sweep")
        self.store, self._address = os.fspath(store), writable_address(store).rstrip("/")
        self._writer = StoreWriter(open_backend(store), identity := WriterId.of_this_process())
        record = self._writer.previous
        saved = load_saved(record, self._writer, SavedSweep) if record else None
        if not take_over:
            refuse_if_in_use(record, self.store, identity)
        before = saved.trials if saved else []
        adopted = saved.adopted if saved else {}
        self._adopted = {old.name: None for old in before if old.code is None} | adopted
        self._tournaments = saved.tournaments if saved else []
        self._read_code(code, expand(self.name, sweep.spec))
        finished = {result.name: result for result in before if result.phase == "Succeeded"}
        self._results = {trial.name: TrialResult.of(trial) for trial in self.trials}
        self.waiting = [trial for trial in self.trials if trial.name not in finished]
        finished_code = {(describe(r.settings), r.repeat): r.code for r in finished.values()}
        self.outdated = sum(
            finished_code.get((describe(trial.settings), trial.repeat), trial.code) != trial.code
            for trial in self.waiting
        )
        """How many trials run again because the code has changed."""

        for trial in self.trials:
            if trial.name in finished:
                self._results[trial.name] = finished[trial.name].relabelled(trial)
        for trial in {describe(trial.settings): trial for trial in self.waiting}.values():
            self._try_trial(trial)
        if sweep.spec.tournament is not None:
            self._try_tournament()

    def run(self, *, serial: bool, log: Callable[[str], None] = lambda _: None) -> SweepResult:
        self._writer.backend = RetryingBackend(self._writer.backend)  # The address has proved good.
        self._save()
        ranking: Iterable[Standing] = ()
        try:
            self._run_trials(serial, log)
            succeeded = [t for t in self.trials if self._results[t.name].phase == "Succeeded"]
            if not succeeded:
                first = self._results[self.trials[0].name]
                raise KubeLeagueError(f"every trial has failed; the first: {first.message}")
            if self._spec.tournament is not None:
                log(f"Ranking the trials in {self.store}/{self._tournament_folder}.")
                ranking = self._rank(succeeded, serial)
        finally:
            result = self._save(ranking, closed=True)
        return result

    def _read_code(self, code: Code, trials: list[Trial]) -> None:
        """Reads the user's code once, so that an edit while the sweep runs affects no trial."""
        sources, references = UserSources(code), set[str]()
        if self._spec.tournament is not None:
            fields = tournament_fields(self._spec, trials, [trial.name for trial in trials])
            references |= validate(TournamentSpec, fields, ["spec"]).code_references
        with workspace(code):
            self.trials = [
                for_code(trial, sources.digest(trial.spec.code_references), self._adopted)
                for trial in trials
            ]
            references.update(*(trial.spec.code_references for trial in trials))
            digest = sources.digest(frozenset(references))
        self._code = sources.frozen_code
        self._adopted |= {t.name: t.code for t in self.trials if t.name in self._adopted}
        self._adopted = {name: adopted for name, adopted in self._adopted.items() if adopted}
        if self._spec.tournament is not None and digest not in self._tournaments:
            self._tournaments.append(digest)
        is_first = self._tournaments[:1] == [digest]
        self._tournament_folder = "tournament" if is_first else f"tournament-{digest or 'plain'}"

    def _try_trial(self, trial: Trial) -> None:
        try:
            run = LocalRun(self._league(trial), self._code, self._store_of(trial), take_over=True)
        except InputError as error:
            where = f"in the template, with {describe(trial.settings)}"
            raise InputError(f"{error} ({where})") from None
        if self._spec.objective.metric == "winRate" and not run.config.game.has_winner:
            raise InputError("spec.objective.metric: nobody wins this game; use meanReturn")

    def _try_tournament(self) -> None:
        """Checks the tournament's game and its own entrants, with random players for the trials."""
        first = self.trials[0]
        fields = tournament_fields(self._spec, [], [])
        fields["game"] = {"name": first.spec.game.name} | fields.get("game", {})
        fields["entrants"] += [{"name": f"{first.name}-{n}", "scripted": RANDOM} for n in (1, 2)]
        try:
            spec = validate(TournamentSpec, fields, ["spec"])
            with workspace(self._code), raising_on_stall():
                TournamentConfig.of(self.name, spec, self._code, stored=first.spec.game)
        except InputError as error:
            raise InputError(f"{error} (in spec.tournament)") from None

    def _run_trials(self, serial: bool, log: Callable[[str], None]) -> None:
        at_once = min(self._spec.parallelism or usable_cores(), usable_cores())
        running: dict[str, tuple[Trial, TrialProcess]] = {}
        try:
            with stop_requests() as stop:
                while self.waiting or running:
                    if stop.wait(_POLL_SECONDS if running else 0):
                        raise Interrupted(f"Saved in {self.store}.")
                    while self.waiting and len(running) < at_once:
                        trial = self.waiting.pop(0)
                        # A trial that runs alone gets all the cores. Otherwise each is serial.
                        job = TrialJob(
                            league=self._league(trial),
                            code=self._code,
                            store=self._store_of(trial),
                            serial=serial or at_once > 1,
                        )
                        running[trial.name] = trial, TrialProcess(job)
                    ended = [name for name, (_, process) in running.items() if process.has_ended]
                    for name in ended:
                        log(self._record(*running.pop(name)))
                    if time.monotonic() - self._saved_at > LONGEST_SAVE_INTERVAL:
                        self._save()
        finally:
            for _, process in running.values():
                process.stop()
            for _, process in running.values():
                process.outcome()

    def _record(self, trial: Trial, process: TrialProcess) -> str:
        if problem := process.outcome():
            result = TrialResult.of(trial, "Failed", problem)
        else:
            _, saved = open_league(self._store_of(trial))
            state, last = saved.state, saved.state.learning[saved.first_learner].evaluation
            result = TrialResult.of_success(trial, state.steps, state.matches, last)
        self._results[trial.name] = result
        ended = sum(saved.phase != "Pending" for saved in self._save().trials)
        score = "nothing" if result.score is None else f"{result.score:.4g}"
        outcome = f"failed: {result.message}" if problem else f"scores {score}"
        return f"{ended}/{len(self.trials)} {trial.name} ({describe(trial.settings)}) {outcome}"

    def _rank(self, trials: list[Trial], serial: bool) -> Iterable[Standing]:
        fields = tournament_fields(self._spec, trials, [*map(self._store_of, trials)])
        tournament = validate(Tournament, _manifest("Tournament", self.name, fields))
        store = f"{self._address}/{self._tournament_folder}"
        local = LocalTournament(tournament, self._code, store, take_over=True)
        return local.play(serial=serial).players

    def _league(self, trial: Trial) -> League:
        return validate(League, _manifest("League", trial.name, trial.fields))

    def _store_of(self, trial: Trial) -> str:
        return trial_store(self._address, trial.name)

    def _save(self, ranking: Iterable[Standing] = (), *, closed: bool = False) -> SweepResult:
        result = scored_result(self.name, self._spec.objective, [*self._results.values()], ranking)
        saved = SavedSweep(**dict(result), adopted=self._adopted, tournaments=self._tournaments)
        self._writer.commit(checked_json(saved), [], closed=closed)
        self._saved_at = time.monotonic()
        return result


def _manifest(kind: str, name: str, spec: object) -> dict[str, object]:
    return {"apiVersion": API_VERSION, "kind": kind, "metadata": {"name": name}, "spec": spec}
