"""`kubeleague.run`."""

from collections.abc import Sequence

from kubeleague.errors import InputError
from kubeleague.league.tournament.results import TournamentResult
from kubeleague.runtime.local.league import LocalRun, Result
from kubeleague.runtime.local.notebook import notebook_display
from kubeleague.runtime.local.sweep import LocalSweep
from kubeleague.runtime.local.tournament import LocalTournament
from kubeleague.spec.loading.manifest import Manifest, read_code, read_resource
from kubeleague.spec.resources.league import League
from kubeleague.spec.resources.sweep import Sweep
from kubeleague.spec.resources.sweep_results import SweepResult
from kubeleague.store.reader import Address


def run(
    manifest: Manifest,
    store: Address | None = None,
    *,
    serial: bool = False,
    metrics_port: int | None = None,
    take_over: bool = False,
) -> Result | TournamentResult | SweepResult:
    """Run a League, a Tournament or a Sweep here, to its end. Run again, it resumes.

    `manifest` is a file, a dict or one of those three. `store` defaults to `runs/NAME`,
    `runs/NAME-tournament` or `runs/NAME-sweep`.
    Ctrl-C saves and then raises `KeyboardInterrupt`. In a notebook, it shows a progress bar.
    """
    local = prepare(manifest, store, take_over)
    if isinstance(local, LocalSweep):
        if metrics_port is not None:
            raise InputError("metrics_port: a local Sweep serves no metrics")
        return local.run(serial=serial)
    start = local.train if isinstance(local, LocalRun) else local.play
    return start(serial=serial, metrics_port=metrics_port, watch=notebook_display())


def prepare(
    manifest: Manifest, store: Address | None, take_over: bool, overrides: Sequence[str] = ()
) -> LocalRun | LocalTournament | LocalSweep:
    resource = read_resource(manifest, overrides)
    code = read_code(manifest, resource)
    if isinstance(resource, League):
        return LocalRun(resource, code, store, take_over)
    if isinstance(resource, Sweep):
        return LocalSweep(resource, code, store, take_over)
    return LocalTournament(resource, code, store, take_over)
