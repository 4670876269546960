"""`kubeleague.run`."""

from collections.abc import Sequence

from kubeleague.league.tournament.results import TournamentResult
from kubeleague.runtime.local import LocalRun, Result
from kubeleague.runtime.tournament.local import LocalTournament
from kubeleague.spec.league import League
from kubeleague.spec.manifest import Manifest, read_code, read_resource
from kubeleague.store.reader import Address


def run(
    manifest: Manifest,
    store: Address | None = None,
    *,
    serial: bool = False,
    metrics_port: int | None = None,
    take_over: bool = False,
) -> Result | TournamentResult:
    """Train a League, or play a Tournament, here and to its end. Run again, it resumes.

    `manifest` is a file, a dict, a `League` or a `Tournament`. `store` defaults to `runs/NAME`, or
    `runs/NAME-tournament`. Ctrl-C saves and then raises `KeyboardInterrupt`.
    """
    local = prepare(manifest, store, take_over)
    start = local.train if isinstance(local, LocalRun) else local.play
    return start(serial=serial, metrics_port=metrics_port)


def prepare(
    manifest: Manifest, store: Address | None, take_over: bool, overrides: Sequence[str] = ()
) -> LocalRun | LocalTournament:
    resource = read_resource(manifest, overrides)
    code = read_code(manifest, resource)
    if isinstance(resource, League):
        return LocalRun(resource, code, store, take_over)
    return LocalTournament(resource, code, store, take_over)
