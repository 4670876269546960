"""The command that records or shows a single match."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from kubeleague.cli.options import (
    AllowCode,
    Greedy,
    default_file,
    log,
    users_output_to_stderr,
    write_file,
)
from kubeleague.errors import InputError

if TYPE_CHECKING:
    from kubeleague.data.recorded.replay_file import Replay
    from kubeleague.games.user_code import Trust


def replay(
    source: Annotated[str, Argument(metavar="STORE_OR_FILE", help="A store, or a replay file.")],
    players: Annotated[
        list[str] | None,
        Argument(
            metavar="[PLAYER]...",
            help="Who plays, in the order of the sides.",
            show_default="the first learning player",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**30, help="The match's seed.")] = 0,
    greedy: Greedy = False,
    out: Annotated[
        Path | None,
        Option(
            "--out",
            "-o",
            metavar="FILE",
            help="Where to save a new replay.",
            show_default="in replays/",
        ),
    ] = None,
    page: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write an HTML page on which to step through the match."),
    ] = None,
    video: Annotated[
        Path | None, Option(metavar="FILE", help="Write a video, whose name ends in .mp4 or .webm.")
    ] = None,
    fps: Annotated[int, Option(min=1, max=240, help="Steps per second in the video.")] = 10,
    allow_code: AllowCode = False,
) -> None:
    """Record a match from a store, or play back a replay file.

    The match is shown in the terminal, unless you give --page or --video.
    """
    from kubeleague.data.recorded.replay_file import read_replay
    from kubeleague.evaluation.local_matches import code_for
    from kubeleague.games.user_code import Trust
    from kubeleague.reports.replays.playback import play_back
    from kubeleague.reports.replays.rendering import as_page, as_text, as_video
    from kubeleague.reports.replays.single_match import FRAMES, TEXT
    from kubeleague.runtime.workspace import workspace

    trust = Trust(frozenset(players or []), everything=allow_code)
    if not (Path(source).is_file() or source.endswith(".json")):
        match = _record(source, players or [], seed, greedy, out, trust)
    elif players or out or seed or greedy:
        raise InputError(
            f"{source} is recorded already; players, --seed, --greedy and --out need a store"
        )
    else:
        match = read_replay(Path(source))
    files: dict[Path, str | bytes] = {}
    with workspace(code_for(trust)), users_output_to_stderr():
        if video:
            files[video] = as_video(play_back(match, [FRAMES], trust), video, fps)
        if page:
            files[page] = as_page(match, play_back(match, [FRAMES, TEXT], trust))
        lines = [match.outcome] if files else [*as_text(match, play_back(match, [TEXT], trust))]
    for path, content in files.items():
        write_file(path, content)
    print(*lines, sep="\n")


def _record(
    store: str, players: list[str], seed: int, greedy: bool, out: Path | None, trust: "Trust"
) -> "Replay":
    from kubeleague.evaluation.local_matches import code_for
    from kubeleague.reports.replays.recording import record, ticket_for
    from kubeleague.runtime.workspace import workspace
    from kubeleague.saved.league import open_league

    reader, saved = open_league(store)
    players = players or [saved.first_learner]
    ticket = ticket_for(saved, [*map(saved.find, players)], seed, greedy)
    out = out or "replays" / default_file(saved.league, *players, f"{seed}.json")
    folder = out.absolute().with_name(f"{out.stem}-game")
    with workspace(code_for(trust)), users_output_to_stderr():
        match = record(reader, saved, ticket, trust, str(folder))
    write_file(out, match.model_dump_json())
    if folder.exists():
        log(f"The game's own replays are in {folder}.")
    return match
