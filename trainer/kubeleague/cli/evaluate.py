"""The commands that say how good players are."""

import tempfile
from contextlib import closing
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from kubeleague.cli.options import (
    AllowCode,
    AsCsv,
    AsJson,
    Greedy,
    Overrides,
    Serial,
    Store,
    default_file,
    log,
    users_output_to_stderr,
    write_file,
)
from kubeleague.errors import InputError


def standings(store: Store, as_json: AsJson = False, as_csv: AsCsv = False) -> None:
    """Print a league's leaderboard, or the results of a tournament or a sweep.

    It works while the league runs. --json prints league, steps, matches, variedMatches, best,
    warnings and players, each with name, kind (learning, snapshot, scripted or imported), sides,
    retired, rating, interval (at 95%), mu, sigma, matches and meanReturn. A player's matches are
    those against other frozen players, and its figures are null until it has had one. meanReturn
    replaces the rating where nobody wins.
    """
    from kubeleague.cli.results import output_format, print_league, print_sweep, print_tournament
    from kubeleague.evaluation.open_store import open_store_of_any_kind
    from kubeleague.spec.resources.sweep_results import SweepResult

    output, saved = output_format(as_json, as_csv), open_store_of_any_kind(store)
    if isinstance(saved, tuple):
        print_league(saved[1], output)
    elif isinstance(saved, SweepResult):
        print_sweep(saved, output)
    else:
        print_tournament(saved.results(), output)


def rank(
    entrants: Annotated[
        list[str],
        Argument(
            metavar="ENTRANT",
            help="Stores, folders of weights, scripts like mcts:100 and served policies' URLs. "
            "NAME=STORE gives one a name.",
        ),
    ],
    players: Annotated[
        list[str] | None,
        Option(
            metavar="PATTERN",
            help="Which of the stores' players, as in `main@*`. It need not fit in every store.",
            show_default="all frozen ones with weights",
        ),
    ] = None,
    game: Annotated[str | None, Option(help="Needed where no entrant is a store.")] = None,
    matches: Annotated[
        int | None, Option(min=1, help="How many in all.", show_default="400 for each player")
    ] = None,
    schedule: Annotated[
        Literal["roundRobin", "adaptive"], Option(help="How pairs are chosen.")
    ] = "roundRobin",
    greedy: Greedy = False,
    seed: Annotated[int, Option(min=0, max=2**30, help="Seeds the pairings and matches.")] = 0,
    store: Annotated[
        str | None, Option(metavar="URL", help="Keep the tournament here, to resume or report it.")
    ] = None,
    overrides: Overrides = None,
    serial: Serial = False,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Play a tournament without writing a manifest.

    A store's players are named LEAGUE/main@3. For a URL's token, add
    `--set spec.entrants.NAME.remote.secretName=S` and set `KUBELEAGUE_SECRET_S__token`.
    """
    from kubeleague.cli.results import output_format, print_tournament
    from kubeleague.cli.run import resumable
    from kubeleague.evaluation.local_matches import code_for
    from kubeleague.evaluation.ranking import tournament_manifest
    from kubeleague.games.user_code import Trust
    from kubeleague.runtime.local.tournament import LocalTournament
    from kubeleague.spec.loading.manifest import read_resource
    from kubeleague.spec.resources.tournament import Tournament

    output = output_format(as_json, as_csv)
    spec = {"seed": seed, "schedule": schedule, "greedy": greedy, "allowCode": allow_code}
    sections = {"game": {"name": game}, "stop": {"matches": matches}}
    manifest = tournament_manifest(entrants, players or [], spec | sections, log)
    tournament = read_resource(manifest, overrides or [])
    assert isinstance(tournament, Tournament)
    code = code_for(Trust(tournament.spec.code_references, allow_code))
    hint = "Run it again to resume." if store else "With no --store, that is thrown away."
    with (
        tempfile.TemporaryDirectory(prefix="kubeleague-rank-") as scratch,
        resumable(hint) as watch,
    ):
        local = LocalTournament(tournament, code, store or scratch, take_over=False)
        result = local.play(serial=serial, watch=watch)
    print_tournament(result, output)


def versus(
    store: Store,
    player: Annotated[
        str, Argument(metavar="A", help="main, main@3, best, or a scripted player like mcts:100.")
    ],
    opponent: Annotated[
        str | None, Argument(metavar="[B]", help="Likewise. A one-sided game needs none.")
    ] = None,
    matches: Annotated[int, Option(min=1, max=10_000_000, help="How many to play.")] = 400,
    greedy: Greedy = False,
    opening_moves: Annotated[
        int | None,
        Option(
            min=0,
            help="Begin each match with random moves, the same from both sides.",
            show_default="as in training, or up to 4 if the players only repeat themselves",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**30, help="The first match's seed.")] = 0,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Play A against B with sides swapped, and print A's score with a 95% interval.

    The score is the wins and half the ties, from 0 to 1, and the interval is Wilson's for the
    number of distinct matches. Two players that only repeat themselves, as greedy networks do, get
    random openings unless --opening-moves is given. Where nobody wins, the league's listed players
    take the sides that A cannot.

    --json prints score, interval, meanReturn, returnInterval, matches, distinctMatches, wins,
    draws, timeouts and losses; the same for each of sides; variedOpeningMoves; and A's statistics
    and actions.
    """
    from kubeleague.cli.tables import print_versus
    from kubeleague.evaluation.versus import versus

    with users_output_to_stderr():
        result = versus(store, player, opponent, matches, greedy, seed, allow_code, opening_moves)
    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        print_versus(result)


def exploitability(
    store: Store,
    player: Annotated[
        str | None,
        Argument(metavar="[PLAYER]", help="As for versus.", show_default="the pool's mixture"),
    ] = None,
    mixture: Annotated[
        Literal["uniform", "nash"] | None,
        Option(help="How the pool's trained players are mixed.", show_default="uniform"),
    ] = None,
    method: Annotated[
        Literal["auto", "exact", "trained"], Option(help="auto is exact wherever it can be.")
    ] = "auto",
    steps: Annotated[int, Option(min=1, help="Training steps of a best response.")] = 2_000_000,
    matches: Annotated[int, Option(min=1, max=10_000_000, help="Matches that score it.")] = 2000,
    seed: Annotated[int, Option(min=0, max=2**30, help="Seeds its training and those.")] = 0,
    serial: Serial = False,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Print exact NashConv for a small OpenSpiel game, or else a fresh best response's score.

    Of a mixture, one player is drawn for a whole match. The store is only read.

    exact is for an OpenSpiel game of at most 600,000 histories, without teams or scripted seats,
    and players without memory. It prints NashConv by OpenSpiel's own code: the sum over the seats
    of what a best response would gain. Divided by the seats, that is OpenSpiel's exploitability. A
    player that is tied to sides is judged together with the other sides' learners.

    trained is for any game of several sides, and gives a lower bound. The response has the model
    and ppo of the league's first learner for its sides, with learning rate and entropy falling to
    0.

    --json prints method and mixture; then nashConv and exploitability, or steps, matches, score,
    interval and meanReturn.
    """
    from kubeleague.cli.progress import progress_display
    from kubeleague.cli.tables import print_exploitability
    from kubeleague.evaluation.best_response import TrainingBudget
    from kubeleague.evaluation.exploitability import exploitability

    if player and mixture:
        raise InputError("--mixture is for the pool; give either it or PLAYER")
    mixture, budget = mixture or "uniform", TrainingBudget(steps, matches, seed, serial)
    with users_output_to_stderr(), progress_display() as watch:
        result = exploitability(store, player, mixture, method, budget, allow_code, watch)
    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        print_exploitability(player or f"The pool's {mixture} mixture", result)


def report(
    store: Store,
    out: Annotated[
        Path | None,
        Option("--out", "-o", metavar="FILE", help="The page.", show_default="NAME-report.html"),
    ] = None,
    replays: Annotated[
        int, Option(min=0, max=20, help="How many matches to show, each of at most 300 steps.")
    ] = 3,
    tensorboard: Annotated[
        Path | None, Option(metavar="DIR", help="Also write the curves here as event files.")
    ] = None,
    allow_code: AllowCode = False,
) -> None:
    """Write one HTML page about a league, a tournament or a sweep. It needs no network."""
    from kubeleague.evaluation.open_store import open_store_of_any_kind
    from kubeleague.games.user_code import Trust
    from kubeleague.reports.league import league_report
    from kubeleague.reports.sweep import sweep_report
    from kubeleague.reports.tensorboard import TensorBoardWriter
    from kubeleague.reports.tournament import tournament_report
    from kubeleague.spec.resources.sweep_results import SweepResult

    if isinstance(saved := open_store_of_any_kind(store), tuple):
        reader, league = saved
        if tensorboard:
            with closing(TensorBoardWriter(reader, tensorboard)) as writer:
                writer.catch_up()
        with users_output_to_stderr():
            page = league_report(reader, league, replays, Trust(everything=allow_code))
        name = league.league
    elif tensorboard:
        raise InputError("--tensorboard: only a League has curves")
    elif isinstance(saved, SweepResult):
        name, page = saved.sweep, sweep_report(saved)
    else:
        name, page = saved.tournament, tournament_report(saved)
    write_file(out or default_file(name, "report.html"), page)
