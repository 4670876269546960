"""The commands that put a player to use elsewhere."""

from pathlib import Path
from typing import Annotated

from typer import Option

from kubeleague.cli.options import (
    AllowCode,
    Store,
    TrainedPlayer,
    default_file,
    log,
    users_output_to_stderr,
    write_file,
)
from kubeleague.errors import InputError


def serve(
    store: Store,
    player: TrainedPlayer = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="It speaks plain HTTP.")] = 8000,
    token: Annotated[
        str | None,
        Option(envvar="KUBELEAGUE_SERVE_TOKEN", help="Ask callers for this bearer token."),
    ] = None,
    follow: Annotated[
        bool, Option("--follow", help="Take up the player's new weights as the league moves on.")
    ] = False,
    allow_code: AllowCode = False,
) -> None:
    """Serve a player over HTTP."""
    from kubeleague.serving.app import listen, serve
    from kubeleague.serving.player import ServedPlayer

    if token is not None and not (token := token.strip()):
        raise InputError("--token: it is empty")
    served = ServedPlayer(store, player, allow_code)
    with listen(host, port) as listener:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log(f"Serving {served.version.player} of {served.version.league} at {address}; see /docs.")
        serve(served, listener, token, follow)


def export(
    store: Store,
    player: TrainedPlayer = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FILE", help="The model.", show_default="PLAYER.onnx"),
    ] = None,
    seat: Annotated[
        str | None,
        Option(help="Needed where seats have different networks, or a network is told its seat."),
    ] = None,
    allow_code: AllowCode = False,
) -> None:
    """Write a player as an ONNX model, with normalisation, masks and memory inside."""
    from kubeleague.saved.league import open_league
    from kubeleague.serving.export import export

    reader, saved = open_league(store)
    player = player or saved.first_learner
    with users_output_to_stderr():
        model = export(reader.file(saved.weights_of(player)), seat, allow_code)
    write_file(out or default_file(f"{player}-{seat}.onnx" if seat else f"{player}.onnx"), model)
