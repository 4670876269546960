"""Prints tables and summaries for people to read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table

from kubeleague.reports.tables import TextTable, cell, short_list

if TYPE_CHECKING:
    from kubeleague.evaluation.check import CheckResult
    from kubeleague.evaluation.exploitability import Exploitability
    from kubeleague.evaluation.versus import Versus
    from kubeleague.league.tournament.state import TournamentPlayer
    from kubeleague.runtime.league_config import LeagueConfig
    from kubeleague.runtime.tournament.config import TournamentConfig

_PIPED_WIDTH = 1000


def plain_console(*, stderr: bool = False) -> Console:
    """A console that does not interpret markup, since names are text from the user."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def print_table(table: TextTable) -> None:
    console = plain_console()
    if not console.is_terminal:
        console.width = _PIPED_WIDTH
    console.print(rich_table(table))


def print_versus(result: "Versus") -> None:
    against = f" against {result.opponent}" if result.opponent else ""
    if result.interval is None:
        low, high = result.return_interval or (result.mean_return,) * 2
        spread = f" (95%: {low:.4g} to {high:.4g})" if result.return_interval else ""
        print(f"{result.player}{against}: a mean return of {result.mean_return:.4g}{spread}")
    else:
        low, high = result.interval
        print(f"{result.player}{against}: {result.score:.3f} (95%: {low:.3f} to {high:.3f})")
    for name, simulations in result.simulations.items():
        print(f"{name} searches. Simulations for each move: {simulations:,}")
    if moves := result.varied_opening_moves:
        print(
            f"The two only repeated themselves, so the openings were varied: {moves} random moves, "
            "the same from both sides. --opening-moves 0 turns that off."
        )
    columns = {
        "Matches": ("matches", ","),
        "Distinct": ("distinct_matches", ","),
        "Mean return": ("mean_return", ".4g"),
    }
    if result.score is not None:
        counts = ("wins", "draws", "timeouts", "losses")
        columns |= {count.title(): (count, ",") for count in counts} | {"Score": ("score", ".3f")}
    outcomes = [*((outcome.side, outcome) for outcome in result.sides), ("all", result)]
    cells = (
        [side, *(cell(getattr(outcome, field), style) for field, style in columns.values())]
        for side, outcome in outcomes
    )
    print_table(TextTable(["Side", *columns], [*cells], text_columns=1))
    for name, mean in result.statistics.items():
        print(f"{name}: {mean:.4g}")


def print_exploitability(subject: str, result: "Exploitability") -> None:
    if result.method == "exact":
        print(
            f"{subject}: NashConv {result.nash_conv:.4f}, or {result.exploitability:.4f} per seat"
        )
        return
    text = f"has a mean return of {result.mean_return:.4g}"
    if result.interval:
        low, high = result.interval
        text = f"scores {result.score:.3f} (95%: {low:.3f} to {high:.3f}) and {text}"
    print(f"{subject}: a best response of {result.steps:,} steps {text}")


def print_check(config: "LeagueConfig", result: "CheckResult") -> None:
    from kubeleague.runtime.buffer_memory import buffer_bytes

    game = config.game
    print(f"{config.league} is valid.")
    print(f"Game: {config.spec.game.name}, with the sides {short_list(game.sides)}")
    for number, kind in enumerate(game.kinds):
        seats = short_list([seat.name for seat in game.seats if seat.kind == number])
        print(f"  {seats}: observation {kind.observation}, action {kind.action}")
    if config.reading:
        print(config.reading)
    for player in config.spec.players:
        anchor = ", the anchor" if player.anchor else ""
        control = "learning" if player.learns else player.scripted or "frozen"
        source = f", from {player.checkpoint.source}" if player.checkpoint else ""
        print(f"Player {player.name}: {control}{source}{anchor}")
        for network in result.networks.get(player.name, ()):
            shape, size = network.architecture, sum(p.numel() for p in network.parameters())
            memory = f" and {shape.model.memory}" if shape.model.memory else ""
            seats = short_list([game.seats[seat].name for seat in shape.seats])
            note = ", with the seat as an input" if shape.seat_input else ""
            print(
                f"  {shape.name}: {shape.type}{memory} with {size:,} parameters, for {seats}{note}"
            )
            for group in shape.entities:
                mask = f"the mask {group.mask!r}" if group.mask else "zeros for absent ones"
                actions = ", ".join(map(repr, group.pointers))
                pointers = f", and the pointer actions {actions}" if actions else ""
                print(f"    Entities in {group.name!r}, with {mask}{pointers}.")
        if player.imitation:
            print(f"  It clones {player.imitation.source}.")
        elif player.role != "main" and any(other.imitation for other in config.spec.players):
            cloner = config.spec.cloner_for(player)
            print(f"  It starts from {f'the clone of {cloner.name}' if cloner else 'no clone'}.")
        if player.learns and (buffers := buffer_bytes(config, player.name)):
            print(f"  A full replay buffer takes {buffers / 2**20:,.0f} MiB.")
    length = result.steps / result.matches
    print(f"Played {result.matches} matches of {length:.1f} steps on average.")
    for name, updates in result.updates.items():
        if updates:
            print(f"Trained {name} for {updates} updates, with a save and a restart.")


def print_entrants(config: "TournamentConfig", players: Sequence["TournamentPlayer"]) -> None:
    print(f"{config.name} is valid.")
    print(f"Game: {config.game_spec.name}, with the sides {short_list(config.game.sides)}")
    for entrant in config.spec.entrants:
        names = [player.name for player in players if player.entrant == entrant.name]
        print(f"Entrant {entrant.name}: {short_list(names) or 'no players yet'}")


def rich_table(source: TextTable) -> Table:
    titles, split = source.titles, source.text_columns
    columns = [Column(title, overflow="fold") for title in titles[:split]]
    columns += [Column(title, justify="right", no_wrap=True) for title in titles[split:]]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in source.rows:
        table.add_row(*row)
    return table
