"""The commands that serve or export a trained player."""

from enum import StrEnum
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


class ExportFormat(StrEnum):
    """The values of `export --format`."""

    ONNX = "onnx"
    NUMPY = "numpy"


def export(
    store: Store,
    player: TrainedPlayer = None,
    out: Annotated[
        Path | None,
        Option(
            "--out", "-o", metavar="FILE", help="Output file.", show_default="PLAYER.onnx or .py"
        ),
    ] = None,
    file_format: Annotated[
        ExportFormat,
        Option("--format", help="`numpy` writes one Python file that needs only NumPy."),
    ] = ExportFormat.ONNX,
    seat: Annotated[
        str | None,
        Option(help="The seat to play. ONNX needs it if networks differ by seat or are told it."),
    ] = None,
    allow_code: AllowCode = False,
) -> None:
    """Export a player, with its normalisation, masking and memory, to run without KubeLeague."""
    from kubeleague.saved.league import open_league
    from kubeleague.serving.export import export
    from kubeleague.serving.numpy_export import export_numpy

    reader, saved = open_league(store)
    player = player or saved.first_learner
    weights, name = (
        reader.file(saved.bare_weights_of(player)),
        f"{player}-{seat}" if seat else player,
    )
    if file_format is ExportFormat.NUMPY:
        write_file(out or default_file(f"{name}.py"), export_numpy(weights, seat))
        return
    with users_output_to_stderr():
        model = export(weights, seat, allow_code)
    write_file(out or default_file(f"{name}.onnx"), model)
