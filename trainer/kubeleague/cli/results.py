"""Prints leaderboards, tournament and sweep results and pools, as tables, JSON or CSV."""

import csv
import json
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from kubeleague.cli.options import log
from kubeleague.cli.tables import print_table
from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.league.training_periods import settings_by_period
from kubeleague.reports import sweep_tables
from kubeleague.reports.sweep_conclusion import conclusion
from kubeleague.reports.tables import (
    TextTable,
    cell,
    interval_cell,
    leaderboard_table,
    league_notes,
    openings_note,
    statistics_table,
)
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.resources.sweep_results import SweepResult
from kubeleague.spec.resources.tournament import TOO_FEW_ENTRANTS
from kubeleague.spec.sections.relations import named_snapshots
from kubeleague.spec.wire.progress import Standing

if TYPE_CHECKING:
    from kubeleague.league.tournament.results import TournamentResult

OutputFormat = Literal["table", "json", "csv"]
Row = TypeVar("Row", bound=Standing)

_MAX_PAYOFF_COLUMNS = 10
_MOST_ROWS, _TOP_ROWS = 40, 20
_ALWAYS_SHOWN = ("learning", "scripted")
# A spreadsheet treats text that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def output_format(as_json: bool, as_csv: bool) -> OutputFormat:
    if as_json and as_csv:
        raise InputError("give --json or --csv, not both")
    return "json" if as_json else "csv" if as_csv else "table"


def print_league(
    saved: SavedLeague, output: OutputFormat = "table", top_of: str | None = None
) -> None:
    """With `top_of`, the store's address, the table shows only the top of a large pool."""
    state, rows, warnings = saved.state, saved.standings(), saved.warnings()
    if output == "json":
        periods = zip(saved.training, settings_by_period(saved.training), strict=True)
        fields = {
            "league": saved.league,
            "steps": state.steps,
            "matches": state.matches,
            "variedMatches": state.varied_matches,
            "best": saved.best,
            "warnings": warnings,
            "players": [row.model_dump() for row in rows],
            "training": [
                {"fromSteps": period.from_steps, "toSteps": period.to_steps, "settings": settings}
                for period, settings in periods
            ],
        }
        print(json.dumps(fields, indent=2))
    elif output == "csv":
        _print_csv(map(_columns, rows))
        for warning in warnings:
            log(f"warning: {warning}")
    else:
        print(f"{saved.league}: {state.steps:,} steps, {state.matches:,} matches")
        _print_leaderboard(rows, top_of, saved.best)
        for line in (*league_notes(saved), *(f"warning: {warning}" for warning in warnings)):
            print(line)


def print_tournament(
    result: "TournamentResult", output: OutputFormat = "table", top_of: str | None = None
) -> None:
    for warning in result.warnings:
        log(f"warning: {warning}")
    if output == "json":
        print(result.model_dump_json(indent=2))
    elif output == "csv":
        _print_csv(
            _columns(row)
            | {f"statistic:{name}": mean for name, mean in row.statistics.items()}
            | {f"against:{name}": payoff.score for name, payoff in result.payoffs[row.name].items()}
            for row in result.players
        )
    else:
        print(f"{result.tournament}: {result.matches:,} matches of {result.game}")
        for side, player in result.company.items():
            print(f"{player} takes the side {side} for players that cannot.")
        shown = _print_leaderboard(result.players, top_of)
        if result.varied_matches:
            print(openings_note(result.varied_matches))
        for table in filter(None, [_payoff_table(result), statistics_table(shown)]):
            print()
            print_table(table)
    if result.stop_reason == TOO_FEW_ENTRANTS:
        raise KubeLeagueError("the tournament ended early, since too few entrants were left")


def print_sweep(result: SweepResult, output: OutputFormat = "table") -> None:
    if output == "json":
        print(result.model_dump_json(indent=2, include=set(SweepResult.model_fields)))
    elif output == "csv":
        _print_csv(
            {"name": trial.name}
            | {
                path: v if isinstance(v, int | float) else sweep_tables.value_text(v)
                for path, v in trial.settings.items()
            }
            | trial.model_dump(exclude={"settings", "statistics", "interval"})
            | _interval_columns(trial.interval)
            | {f"statistic:{name}": mean for name, mean in trial.statistics.items()}
            for trial in result.trials
        )
    else:
        print_table(sweep_tables.trials_table(result.trials))
        if any(trial.repeat for trial in result.trials):
            print()
            print_table(sweep_tables.settings_table(result.trials))
        for line in (*sweep_tables.failures(result), *conclusion(result)):
            print(line)


def print_pool(saved: SavedLeague, as_json: bool) -> None:
    named = dict(named_snapshots(saved.spec.players, saved.spec.pool))
    standing = {row.name: row for row in saved.standings()}
    rows: list[dict[str, Any]] = [
        standing[name].model_dump()
        | {"steps": player.steps, "pinned": player.pinned or name in named}
        for name, player in saved.state.frozen.items()
    ]
    if as_json:
        print(json.dumps({"league": saved.league, "players": rows}, indent=2))
        return
    title, key, style = "Mean return", "meanReturn", ".4g"
    if saved.game.has_winner:
        title, key, style = "Rating", "rating", ".0f"
    cells = [
        [
            row["name"],
            row["kind"],
            "retired" if row["retired"] else "pinned" if row["pinned"] else "in the pool",
            cell(row["steps"] or None, ","),
            cell(row[key], style),
            interval_cell(row["interval"], style),
            cell(row["matches"], ","),
        ]
        for row in rows
    ]
    titles = ["Player", "Kind", "State", "Steps", title, "95% interval", "Matches"]
    if any(row["simulations"] for row in rows):
        titles.append("Simulations")
        cells = [
            [*own, cell(row["simulations"] or None, ",")]
            for own, row in zip(cells, rows, strict=True)
        ]
    print_table(TextTable(titles, cells, text_columns=3))


def _print_leaderboard(rows: list[Row], store: str | None, best: str | None = None) -> list[Row]:
    """Returns the rows that it has printed. A large pool keeps the top of each group of sides,
    and the players that the others are measured against."""
    shown, places = rows, Counter[tuple[str, ...]]()
    if store and len(rows) > _MOST_ROWS:
        shown = []
        for row in rows:
            places[sides := tuple(row.sides or ())] += 1
            if places[sides] <= _TOP_ROWS or row.name == best or row.kind in _ALWAYS_SHOWN:
                shown.append(row)
    print_table(leaderboard_table(shown))
    if store and len(shown) < len(rows):
        command = shlex.join(["kubeleague", "standings", store, "--all"])
        print(f"These are {len(shown)} of {len(rows):,} players. To see all, run: {command}")
    return shown


def _payoff_table(result: "TournamentResult") -> TextTable | None:
    best = [row.name for row in result.players if result.payoffs[row.name]][:_MAX_PAYOFF_COLUMNS]
    rows = []
    for place, name in enumerate(best, 1):
        scores = {opponent: payoff.score for opponent, payoff in result.payoffs[name].items()}
        rows.append([f"{place} {name}", *(cell(scores.get(other), ".2f") for other in best)])
    titles = ["Score against", *(str(place) for place in range(1, len(best) + 1))]
    return TextTable(titles, rows, text_columns=1) if best else None


def _columns(row: Standing) -> dict[str, Any]:
    fields = row.model_dump(exclude={"interval", "statistics"})
    return fields | {"sides": " ".join(row.sides or [])} | _interval_columns(row.interval)


def _interval_columns(interval: Sequence[float] | None) -> dict[str, float | None]:
    return dict(zip(("low", "high"), interval or (None, None), strict=True))


def _print_csv(records: Iterable[Mapping[str, Any]]) -> None:
    def escaped(value: Any) -> Any:
        is_formula = isinstance(value, str) and value.startswith(_FORMULA_STARTS)
        return f"'{value}" if is_formula else value

    rows = list(records)
    writer = csv.DictWriter(sys.stdout, dict.fromkeys(title for row in rows for title in row))
    writer.writerow({title: escaped(title) for title in writer.fieldnames})
    writer.writerows({title: escaped(value) for title, value in row.items()} for row in rows)
