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
        Option(metavar="PLAYER", help="Never retire this player. Brings it back if it is retired."),
    ] = None,
    unpin: Annotated[list[str] | None, Option(metavar="PLAYER", help="Undo --pin.")] = None,
    retire: Annotated[
        list[str] | None,
        Option(metavar="PLAYER", help="Stop using this player as an opponent. Its rating stays."),
    ] = None,
    add: Annotated[
        str | None,
        Option(
            metavar="NAME=SOURCE",
            help="Add a player, which the next run rates. SOURCE is a scripted player such as "
            "mcts:100, a .safetensors file that KubeLeague wrote, or a store.",
        ),
    ] = None,
    player: Annotated[
        str | None,
        Option(
            help="Which player to take, if the SOURCE of --add is a store.",
            show_default="its first learning player",
        ),
    ] = None,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """List a league's frozen players, or pin, retire or add players.

    Changes need a league that is not running, and still apply when it resumes. To change a running
    league, edit pool.pinned, pool.retired or players in its manifest.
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
        raise InputError(f"{min(both)} cannot be pinned and also unpinned or retired")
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
    store: Store, folder: Annotated[str, Argument(metavar="DIR", help="Target folder or bucket.")]
) -> None:
    """Copy a store, for example from league/NAME on a cluster to a local folder.

    The league may be running. Run the command again to fetch only what is new. You can resume
    training from the copy, but after that you cannot fetch into it again.
    """
    from kubeleague.store.copying import copy_store
    from kubeleague.store.reader import StoreReader, open_backend, writable_address

    target = StoreReader(open_backend(writable_address(folder)))
    record = copy_store(StoreReader(open_backend(store)), target)
    log(f"Copied {store} to {folder}, as of its record {record.number}.")


def verify(
    store: Store,
    roll_back: Annotated[
        bool, Option("--roll-back", help="Go back to the last whole record. Nothing is deleted.")
    ] = False,
) -> None:
    """Check the hash of every file in a store, and list the damaged files.

    Each save writes a numbered record, which is "whole" if neither it nor any file that it refers
    to is damaged. The exit status is 1 if the newest record is not whole and is not rolled back.
    """
    from kubeleague.evaluation.open_store import saved_of_any_kind
    from kubeleague.saved.league import load_segment
    from kubeleague.store import verifying
    from kubeleague.store.reader import StoreReader, open_backend, writable_address

    reader = StoreReader(open_backend(writable_address(store) if roll_back else store))
    result = verifying.verify(
        reader, partial(saved_of_any_kind, reader), partial(load_segment, reader)
    )
    for name, cause in sorted(result.damage.items()):
        print(f"{name}: {cause}")
    intact, checked = result.last_intact, f"{len(result.checked):,} files checked"
    if result.is_intact:
        print(f"The present record, {result.present}, is whole; {checked}.")
    elif intact is None:
        raise KubeLeagueError(f"no record of {store} is whole; restore those files from a copy")
    elif roll_back:
        verifying.roll_back(reader, intact, result.present)
        print(f"Rolled back from record {result.present} to {intact.number}; {checked}.")
    else:
        problem = f"the present record, {result.present}, is not whole"
        raise KubeLeagueError(f"{problem}; --roll-back goes on from record {intact.number}")
