"""The command with which a person plays against a league's players."""

import itertools
import secrets
import sys
import threading
import webbrowser
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from kubeleague.cli.options import AllowCode, Greedy, Store, default_file, log, write_file
from kubeleague.errors import InputError

if TYPE_CHECKING:
    from kubeleague.data.recorded.replay_file import Replay


def play(
    store: Store,
    player: Annotated[
        str | None,
        Argument(
            metavar="[PLAYER]",
            help="Your opponent, such as best, best+search:200 or mcts:100.",
            show_default="the first learning player",
        ),
    ] = None,
    browser: Annotated[
        bool, Option("--browser", help="Play on a web page, which is served on 127.0.0.1.")
    ] = False,
    port: Annotated[
        int, Option(min=0, max=65535, help="The page's port.", show_default="any free one")
    ] = 0,
    side: Annotated[
        str | None, Option(help="The side you play.", show_default="the first that is free")
    ] = None,
    greedy: Greedy = False,
    seed: Annotated[
        int | None, Option(min=0, max=2**30, help="The first match's seed.", show_default="random")
    ] = None,
    reveal: Annotated[
        bool,
        Option("--reveal", help="Show the whole game, even where it hides things from your seat."),
    ] = False,
    out: Annotated[
        Path | None, Option("--out", "-o", metavar="FILE", help="Save a replay of the match here.")
    ] = None,
    allow_code: AllowCode = False,
) -> None:
    """Play a turn-based game yourself against any player, in the terminal or in a browser."""
    from kubeleague.evaluation.local_matches import code_for
    from kubeleague.games.user_code import Trust
    from kubeleague.reports.play.human_match import HumanMatch, human_game
    from kubeleague.reports.play.terminal import play_in_terminal
    from kubeleague.reports.replays.single_match import FRAMES, TEXT
    from kubeleague.runtime.workspace import workspace
    from kubeleague.saved.league import open_league

    if port and not browser:
        raise InputError("--port: only --browser serves a page")
    reader, saved = open_league(store)
    player, seed = player or saved.first_learner, secrets.randbits(30) if seed is None else seed
    trust, modes = Trust(frozenset([player]), allow_code), [FRAMES, TEXT] if browser else [TEXT]
    # The workspace changes the working folder.
    file = (out or "replays" / default_file(saved.league, "you.json")).absolute()
    with (
        workspace(code_for(trust)),
        human_game(reader, saved, modes, trust, greedy=greedy, reveal=reveal) as game,
    ):
        if browser:
            from kubeleague.reports.play.session import BrowserSession
            from kubeleague.reports.play.web import serve
            from kubeleague.serving.app import listen

            session = BrowserSession(game, player, side, seed, partial(_save_new, file=file))
            with listen("127.0.0.1", port) as listener:
                serve(session, listener, _announce)
            return
        play_in_terminal(match := HumanMatch(game, player, side, seed))
    print(match.verdict or "\nYou have left the match.")
    if match.is_over and not game.hides_information:
        print(match.replay().outcome)
    if match.is_over and out:
        write_file(out, match.replay().model_dump_json())


def _announce(address: str) -> None:
    log(f"Play at {address} and press Ctrl-C here when you have finished.")
    if sys.stderr.isatty():
        # Some browsers return only once their page has loaded.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _save_new(replay: "Replay", file: Path) -> str:
    """Numbers the file if it exists, since a person may save many matches."""
    numbered = (file.with_stem(f"{file.stem}-{number}") for number in itertools.count(2))
    free = next(path for path in itertools.chain([file], numbered) if not path.exists())
    write_file(free, replay.model_dump_json())
    return str(free)
