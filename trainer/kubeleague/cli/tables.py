"""What the commands print for people."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Column, Table

from kubeleague.spec.progress import Standing

if TYPE_CHECKING:
    from kubeleague.evaluation.check import Trial
    from kubeleague.evaluation.exploitability import Exploitability
    from kubeleague.evaluation.versus import Outcome, Versus
    from kubeleague.runtime.setup import Setup


def plain_console(*, stderr: bool = False) -> Console:
    """Names are the user's text, and never markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def standings_table(rows: Sequence[Standing]) -> Table:
    if any(row.rating is not None for row in rows):
        figures = {"Rating": ("rating", ".0f"), "Mu": ("mu", ".2f"), "Sigma": ("sigma", ".2f")}
    else:
        figures = {"Mean return": ("mean_return", ".4g")}
    figures["Matches"] = ("matches", ",")
    tied = any(row.sides for row in rows)
    cells = (
        [row.name, "retired" if row.retired else row.kind, *[_some(row.sides or ["any"])] * tied]
        + [_cell(getattr(row, field), form) for field, form in figures.values()]
        # Players of the same sides stand together, since only they compare.
        for row in sorted(rows, key=lambda row: (not row.sides, row.sides or []))
    )
    return _table(["Player", "Kind", *["Sides"] * tied], [*figures], cells)


def print_standings(league: str, steps: int, matches: int, rows: Sequence[Standing]) -> None:
    print(f"{league}: {steps:,} steps, {matches:,} matches")
    plain_console().print(standings_table(rows))


def print_versus(result: "Versus") -> None:
    against = f" against {result.opponent}" if result.opponent else ""
    if result.interval is None:
        low, high = result.return_interval or (result.mean_return,) * 2
        spread = f" (95%: {low:.4g} to {high:.4g})" if result.return_interval else ""
        print(f"{result.player}{against}: a mean return of {result.mean_return:.4g}{spread}")
    else:
        low, high = result.interval
        print(f"{result.player}{against}: {result.score:.3f} (95%: {low:.3f} to {high:.3f})")
    figures = {"Matches": ("matches", ","), "Mean return": ("mean_return", ".4g")}
    if result.score is not None:
        counts = ("wins", "draws", "timeouts", "losses")
        figures |= {count.title(): (count, ",") for count in counts} | {"Score": ("score", ".3f")}
    outcomes: list[tuple[str, Outcome]] = [*((o.side, o) for o in result.sides), ("all", result)]
    cells = (
        [side, *(_cell(getattr(outcome, field), form) for field, form in figures.values())]
        for side, outcome in outcomes
    )
    plain_console().print(_table(["Side"], [*figures], cells))
    for name, mean in result.statistics.items():
        print(f"{name}: {mean:.4g}")


def print_exploitability(subject: str, result: "Exploitability") -> None:
    if result.method == "exact":
        print(f"{subject}: NashConv {result.nash_conv:.4f}, or {result.exploitability:.4f} a seat")
        return
    figures = f"has a mean return of {result.mean_return:.4g}"
    if result.interval:
        low, high = result.interval
        figures = f"scores {result.score:.3f} (95%: {low:.3f} to {high:.3f}) and {figures}"
    print(f"{subject}: a best response of {result.steps:,} steps {figures}")


def print_trial(setup: "Setup", trial: "Trial") -> None:
    game = setup.game
    print(f"{setup.league} is valid.")
    print(f"Game: {setup.spec.game.name}, with the sides {_some(game.sides)}")
    for number, kind in enumerate(game.kinds):
        seats = _some([seat.name for seat in game.seats if seat.kind == number])
        print(f"  {seats}: observation {kind.observation}, action {kind.action}")
    for player in setup.spec.players:
        anchor = ", the anchor" if player.anchor else ""
        nature = "learning" if player.learns else player.scripted or "frozen"
        source = f", from {player.checkpoint.source}" if player.checkpoint else ""
        print(f"Player {player.name}: {nature}{source}{anchor}")
        for network in trial.networks.get(player.name, ()):
            shape, size = network.blueprint, sum(p.numel() for p in network.parameters())
            body = shape.model.type or ("cnn" if shape.planes else "mlp")
            memory = f" and {shape.model.memory}" if shape.model.memory else ""
            seats = _some([game.seats[seat].name for seat in shape.seats])
            print(f"  {shape.name}: {body}{memory} with {size:,} parameters, for {seats}")
    print(f"Played {trial.matches} matches of {trial.steps / trial.matches:.1f} steps on average.")


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - 4} more" if len(names) > 5 else ""
    return ", ".join(names[: 4 if more else 5]) + more


def _cell(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _table(texts: list[str], numbers: list[str], rows: Iterable[list[str]]) -> Table:
    columns = [Column(title, overflow="fold") for title in texts]
    columns += [Column(title, justify="right", no_wrap=True) for title in numbers]
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    return table
