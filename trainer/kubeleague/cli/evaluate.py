"""The commands that evaluate players and print the results."""

import tempfile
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
    log,
    users_output_to_stderr,
)
from kubeleague.errors import InputError


def standings(
    store: Store,
    everyone: Annotated[
        bool, Option("--all", help="List every player of a large pool, as --json and --csv do.")
    ] = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Print a league's leaderboard, or the results of a tournament or a sweep.

    The league may be running. Match counts include only matches between frozen players, and a
    player has no rating until it has played one. A learning player shows the results of its newest
    snapshot. In a game without winners, the mean return replaces the rating.

    For a league, --json prints league, steps, matches, variedMatches, best, warnings, training and
    players. Each player has name, kind (learning, snapshot, scripted or imported), sides, retired,
    rating, interval (at 95%), mu, sigma, matches and meanReturn. A value not yet measured is null.
    """
    from kubeleague.cli.results import output_format, print_league, print_sweep, print_tournament
    from kubeleague.evaluation.open_store import open_store_of_any_kind
    from kubeleague.spec.resources.sweep_results import SweepResult

    output, saved = output_format(as_json, as_csv), open_store_of_any_kind(store)
    top_of = None if everyone else store
    if isinstance(saved, tuple):
        print_league(saved[1], output, top_of)
    elif isinstance(saved, SweepResult):
        print_sweep(saved, output)
    else:
        print_tournament(saved.results(), output, top_of)


def rank(
    entrants: Annotated[
        list[str],
        Argument(
            metavar="ENTRANT",
            help="A store, a folder of weights, a scripted player such as mcts:100, or the URL of "
            "a served policy. Write NAME=STORE to choose an entrant's name.",
        ),
    ],
    players: Annotated[
        list[str] | None,
        Option(
            metavar="PATTERN",
            help="Enter only the stores' players that match this pattern, such as `main@*`. "
            "A store with no matching player is left out.",
            show_default="all frozen players that have weights",
        ),
    ] = None,
    game: Annotated[str | None, Option(help="The game, if no entrant is a store.")] = None,
    matches: Annotated[
        int | None,
        Option(min=1, help="Total number of matches.", show_default="400 for each player"),
    ] = None,
    schedule: Annotated[
        Literal["roundRobin", "adaptive"], Option(help="How opponents are paired.")
    ] = "roundRobin",
    greedy: Greedy = False,
    seed: Annotated[int, Option(min=0, max=2**30, help="Seed for pairings and matches.")] = 0,
    store: Annotated[
        str | None, Option(metavar="URL", help="Save the tournament here, to resume or report it.")
    ] = None,
    overrides: Overrides = None,
    serial: Serial = False,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
    as_csv: AsCsv = False,
) -> None:
    """Rank players in a tournament, without writing a manifest.

    Players from a store get names such as LEAGUE/main@3. If the URL of entrant NAME needs a token,
    add `--set spec.entrants.NAME.remote.secretName=S` and put the token in the environment variable
    `KUBELEAGUE_SECRET_S__token`.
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
    hint = "Run it again to resume." if store else "Without --store, the results are lost."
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
        str,
        Argument(
            metavar="A", help="A player, such as main, main@3, best, best+search:200 or mcts:100."
        ),
    ],
    opponent: Annotated[
        str | None, Argument(metavar="[B]", help="The opponent. A one-sided game has none.")
    ] = None,
    matches: Annotated[int, Option(min=1, max=10_000_000, help="Number of matches.")] = 400,
    greedy: Greedy = False,
    opening_moves: Annotated[
        int | None,
        Option(
            min=0,
            help="Random moves that start each match. Each opening is played from both sides.",
            show_default="as in training, or up to 4 if the players keep repeating a match",
        ),
    ] = None,
    seed: Annotated[int, Option(min=0, max=2**30, help="The first match's seed.")] = 0,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Play A against B, alternating sides, and print A's score with a 95% interval.

    The score is the share of matches won, with a tie as half a win. The interval is a Wilson
    interval whose sample size is the number of distinct matches. If the two players keep repeating
    the same match, as greedy networks do, matches start with random moves unless you give
    --opening-moves. In a game without winners, B is optional, and players from the league's
    manifest take the sides that A cannot.

    --json prints score, interval, meanReturn, returnInterval, matches, distinctMatches, wins,
    draws, timeouts and losses, both in total and under sides. It also prints variedOpeningMoves,
    the simulations of a player that searches, and A's statistics and actions.
    """
    from kubeleague.cli.tables import print_versus
    from kubeleague.evaluation.versus import versus

    with users_output_to_stderr():
        result = versus(
            store,
            player,
            opponent,
            matches,
            greedy=greedy,
            seed=seed,
            allow_code=allow_code,
            opening_moves=opening_moves,
        )
    if as_json:
        print(result.model_dump_json(indent=2))
    else:
        print_versus(result)


def exploitability(
    store: Store,
    player: Annotated[
        str | None,
        Argument(
            metavar="[PLAYER]",
            help="A player, such as main, main@3, best or mcts:100.",
            show_default="the whole pool",
        ),
    ] = None,
    mixture: Annotated[
        Literal["uniform", "nash"] | None,
        Option(help="How to weight the pool's trained players.", show_default="uniform"),
    ] = None,
    method: Annotated[
        Literal["auto", "exact", "trained"], Option(help="auto uses exact where possible.")
    ] = "auto",
    steps: Annotated[int, Option(min=1, help="Steps to train the best response.")] = 2_000_000,
    matches: Annotated[
        int, Option(min=1, max=10_000_000, help="Matches to score the best response on.")
    ] = 2000,
    seed: Annotated[
        int, Option(min=0, max=2**30, help="Seed for the best response's training and scoring.")
    ] = 0,
    serial: Serial = False,
    allow_code: AllowCode = False,
    as_json: AsJson = False,
) -> None:
    """Measure how much a best response gains against a player, or against the whole pool.

    The pool plays as a mixture, from which one player is drawn for each match. The store is not
    changed.

    The exact method prints NashConv, computed by OpenSpiel: what a best response would gain, summed
    over the seats. NashConv divided by the number of seats is OpenSpiel's exploitability. The
    method needs an OpenSpiel game with at most 600,000 histories and no teams or scripted seats,
    and players without memory. A player that is limited to some sides is measured together with the
    learning players of the other sides.

    The trained method trains a new best response and prints its score, which is a lower bound. It
    works for any game with several sides. The response copies the model and PPO settings of the
    league's first learning player for its sides, with the learning rate and entropy bonus decaying
    to 0.

    --json prints method and mixture. The exact method adds nashConv and exploitability, and the
    trained method adds steps, matches, score, interval and meanReturn.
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
