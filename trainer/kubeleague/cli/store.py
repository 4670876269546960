"""The commands that change, copy or check a store."""

from functools import partial
from typing import Annotated

from typer import Argument, Option

from kubeleague.cli.options import AllowCode, AsJson, Store, log, users_output_to_stderr
from kubeleague.errors import InputError, KubeLeagueError


def pool(
    store: Store,
    pin: Annotated[
        list[str] | None,
        Option(metavar="PLAYER", help="Never retire it. A retired one comes back."),
    ] = None,
    unpin: Annotated[list[str] | None, Option(metavar="PLAYER", help="Undo --pin.")] = None,
    retire: Annotated[
        list[str] | None, Option(metavar="PLAYER", help="Draw it no more. It keeps its rating.")
    ] = None,
    add: Annotated[
        str | None,
        Option(
            metavar="NAME=SOURCE",
            help="A script like mcts:100, a .safetensors file that KubeLeague wrote, or a store. "
            "The next run rates it.",
        ),
    ] = None,
    player: Annotated[
        str | None,
        Option(help="Which of the store that --add names.", show_default="its first learner"),
    ] = None,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """List a league's frozen players, and pin, retire or add some.

    Changes are for a league that is not running, and hold when it goes on. A running league takes
    them through its manifest: pool.pinned, pool.retired and players.
    """
    from kubeleague.cli.results import print_pool
    from kubeleague.runtime.coordinator.pool_editor import PoolEditor
    from kubeleague.saved.league import open_league

    if player and not add:
        raise InputError("--player goes with --add")
    if not (pin or unpin or retire or add):
        print_pool(open_league(store)[1], as_json)
        return
    if both := set(pin or []) & {*(unpin or []), *(retire or [])}:
        raise InputError(f"{min(both)} cannot be both pinned and let go")
    editor = PoolEditor(store)
    editor.pin(pin or [])
    editor.unpin(unpin or [])
    editor.retire(retire or [])
    if add:
        from kubeleague.evaluation.pool_import import import_player

        name, _, source = add.partition("=")
        if not source:
            raise InputError(f"--add {add}: expected NAME=SOURCE, such as search=mcts:100")
        with users_output_to_stderr():
            editor.add(import_player(editor.saved, name, source, player, allow_code))
    editor.save()
    print_pool(editor.saved, as_json)


def fetch(
    store: Store, folder: Annotated[str, Argument(metavar="DIR", help="A folder or a bucket.")]
) -> None:
    """Copy a store, as from league/NAME. Run again, it fetches what is new.

    The store may be written meanwhile. The copy can be trained on, and then takes no more fetches.
    """
    from kubeleague.store.copying import copy_store
    from kubeleague.store.reader import StoreReader, open_backend, writable_address

    target = StoreReader(open_backend(writable_address(folder)))
    record = copy_store(StoreReader(open_backend(store)), target)
    log(f"Copied {store} to {folder}, as of its record {record.number}.")


def verify(
    store: Store,
    roll_back: Annotated[
        bool, Option("--roll-back", help="Go on from the last whole record. Nothing is deleted.")
    ] = False,
) -> None:
    """Read all of a store, check every hash, and name each damaged file.

    It exits with 1 unless the present record is whole.
    """
    from kubeleague.evaluation.open_store import saved_of_any_kind
    from kubeleague.saved.league import segment_in
    from kubeleague.store import verifying
    from kubeleague.store.reader import StoreReader, open_backend, writable_address

    reader = StoreReader(open_backend(writable_address(store) if roll_back else store))
    result = verifying.verify(
        reader, partial(saved_of_any_kind, reader), partial(segment_in, reader)
    )
    for name, cause in sorted(result.damage.items()):
        print(f"{name}: {cause}")
    intact, checked = result.last_whole, f"{len(result.checked):,} files checked"
    if result.is_whole:
        print(f"The present record, {result.present}, is whole; {checked}.")
    elif intact is None:
        raise KubeLeagueError(f"no record of {store} is whole; restore those files from a copy")
    elif roll_back:
        verifying.roll_back(reader, intact, result.present)
        print(f"Rolled back from record {result.present} to {intact.number}; {checked}.")
    else:
        problem = f"the present record, {result.present}, is not whole"
        raise KubeLeagueError(f"{problem}; --roll-back goes on from record {intact.number}")
