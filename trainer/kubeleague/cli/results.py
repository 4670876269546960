"""Leaderboards and pools, as tables, JSON or CSV."""

import csv
import json
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from kubeleague.cli.options import say
from kubeleague.cli.tables import print_cells
from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.league.training_periods import settings_by_period
from kubeleague.reports.tables import (
    Cells,
    cell,
    interval_cell,
    leaderboard_cells,
    league_notes,
    statistics_cells,
    varied_note,
)
from kubeleague.spec.sections.relations import named_snapshots
from kubeleague.spec.wire.progress import Standing

if TYPE_CHECKING:
    from kubeleague.league.tournament.results import TournamentResult
    from kubeleague.saved.league import SavedLeague
    from kubeleague.spec.resources.sweep_results import SweepResult

Form = Literal["table", "json", "csv"]

_MOST_PAYOFF_COLUMNS = 10
# A spreadsheet takes text that starts with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def form_of(as_json: bool, as_csv: bool) -> Form:
    if as_json and as_csv:
        raise InputError("give --json or --csv, not both")
    return "json" if as_json else "csv" if as_csv else "table"


def print_league(saved: "SavedLeague", form: Form = "table") -> None:
    state, rows, warnings = saved.state, saved.standings(), saved.warnings()
    if form == "json":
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
                for period, settings in zip(
                    saved.training, settings_by_period(saved.training), strict=True
                )
            ],
        }
        print(json.dumps(fields, indent=2))
    elif form == "csv":
        _print_csv([_columns(row) for row in rows])
        for warning in warnings:
            say(f"warning: {warning}")
    else:
        print(f"{saved.league}: {state.steps:,} steps, {state.matches:,} matches")
        print_cells(leaderboard_cells(rows))
        for line in (*league_notes(saved), *(f"warning: {warning}" for warning in warnings)):
            print(line)


def print_tournament(result: "TournamentResult", form: Form = "table") -> None:
    from kubeleague.spec.resources.tournament import TOO_FEW_ENTRANTS

    for warning in result.warnings:
        say(f"warning: {warning}")
    if form == "json":
        print(result.model_dump_json(indent=2))
    elif form == "csv":
        rows = []
        for row in result.players:
            rows.append(_columns(row))
            rows[-1] |= {f"statistic:{name}": mean for name, mean in row.statistics.items()}
            rows[-1] |= {
                f"against:{o}": payoff.score for o, payoff in result.payoffs[row.name].items()
            }
        _print_csv(rows)
    else:
        print(f"{result.tournament}: {result.matches:,} matches of {result.game}")
        for side, player in result.company.items():
            print(f"Those who cannot take {side} play beside {player}.")
        print_cells(leaderboard_cells(result.players))
        if result.varied_matches:
            print(varied_note(result.varied_matches))
        for more in filter(None, [_payoff_cells(result), statistics_cells(result.players)]):
            print()
            print_cells(more)
    if result.stop_reason == TOO_FEW_ENTRANTS:
        raise KubeLeagueError("the tournament ended early, since too few entrants were left")


def print_sweep(result: "SweepResult", form: Form = "table") -> None:
    from kubeleague.reports.sweep_tables import (
        conclusion,
        failures,
        setting_cells,
        trial_cells,
        value_text,
    )
    from kubeleague.spec.resources.sweep_results import SweepResult

    if form == "json":
        print(result.model_dump_json(indent=2, include=set(SweepResult.model_fields)))
    elif form == "csv":
        _print_csv(
            [
                {"name": trial.name}
                | {
                    path: v if isinstance(v, int | float) else value_text(v)
                    for path, v in trial.settings.items()
                }
                | trial.model_dump(exclude={"settings", "statistics", "interval"})
                | _ends(trial.interval)
                | {f"statistic:{name}": mean for name, mean in trial.statistics.items()}
                for trial in result.trials
            ]
        )
    else:
        print_cells(trial_cells(result.trials))
        if any(trial.repeat for trial in result.trials):
            print()
            print_cells(setting_cells(result.trials))
        for line in filter(None, [*failures(result), conclusion(result)]):
            print(line)


def print_pool(saved: "SavedLeague", as_json: bool) -> None:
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
    title, key, form = (
        ("Rating", "rating", ".0f")
        if saved.game.has_winner
        else ("Mean return", "meanReturn", ".4g")
    )
    cells = [
        [
            row["name"],
            row["kind"],
            "retired" if row["retired"] else "pinned" if row["pinned"] else "in the pool",
            cell(row["steps"] or None, ","),
            cell(row[key], form),
            interval_cell(row["interval"], form),
            cell(row["matches"], ","),
        ]
        for row in rows
    ]
    print_cells(
        Cells(
            ["Player", "Kind", "State", "Steps", title, "95% interval", "Matches"], cells, texts=3
        )
    )


def _payoff_cells(result: "TournamentResult") -> Cells | None:
    best = [row.name for row in result.players if result.payoffs[row.name]][:_MOST_PAYOFF_COLUMNS]
    rows = []
    for place, name in enumerate(best, 1):
        scores = {opponent: payoff.score for opponent, payoff in result.payoffs[name].items()}
        rows.append([f"{place} {name}", *(cell(scores.get(other), ".2f") for other in best)])
    titles = ["Score against", *(str(place) for place in range(1, len(best) + 1))]
    return Cells(titles, rows, texts=1) if best else None


def _columns(row: Standing) -> dict[str, Any]:
    fields = row.model_dump(exclude={"interval", "statistics"})
    return fields | {"sides": " ".join(row.sides or [])} | _ends(row.interval)


def _ends(interval: Sequence[float] | None) -> dict[str, float | None]:
    return dict(zip(("low", "high"), interval or (None, None), strict=True))


def _print_csv(rows: Sequence[Mapping[str, Any]]) -> None:
    def inert(value: Any) -> Any:
        return (
            f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA_STARTS) else value
        )

    writer = csv.DictWriter(sys.stdout, dict.fromkeys(title for row in rows for title in row))
    writer.writerow({title: inert(title) for title in writer.fieldnames})
    writer.writerows({title: inert(value) for title, value in row.items()} for row in rows)
