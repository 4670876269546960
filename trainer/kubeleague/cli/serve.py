"""The commands that serve or export a trained player."""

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
    host: Annotated[
        str, Option(help="The address to listen on. Empty means all of them.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port, for plain HTTP.")] = 8000,
    token: Annotated[
        str | None,
        Option(envvar="KUBELEAGUE_SERVE_TOKEN", help="Require this bearer token from clients."),
    ] = None,
    follow: Annotated[
        bool, Option("--follow", help="Reload the player's weights as the league saves new ones.")
    ] = False,
    allow_code: AllowCode = False,
) -> None:
    """Serve a trained player's actions over HTTP."""
    from kubeleague.serving.app import listen, serve
    from kubeleague.serving.player import ServedPlayer

    if token is not None and not (token := token.strip()):
        raise InputError("--token: it is empty")
    served = ServedPlayer(store, player, allow_code)
    with listen(host, port) as listener:
        host, port, *_ = listener.getsockname()
        address = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        log(f"Serving {served.version.player} of {served.version.league} at {address}; see /docs.")
        serve(served, listener, token, follow)


def export(
    store: Store,
    player: TrainedPlayer = None,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FILE", help="Output file.", show_default="PLAYER.onnx"),
    ] = None,
    seat: Annotated[
        str | None,
        Option(help="The seat to play. Needed if networks differ by seat or take it as an input."),
    ] = None,
    allow_code: AllowCode = False,
) -> None:
    """Export a player as an ONNX model that includes its normalisation, masking and memory."""
    from kubeleague.saved.league import open_league
    from kubeleague.serving.export import export

    reader, saved = open_league(store)
    player = player or saved.first_learner
    with users_output_to_stderr():
        model = export(reader.file(saved.bare_weights_of(player)), seat, allow_code)
    write_file(out or default_file(f"{player}-{seat}.onnx" if seat else f"{player}.onnx"), model)
