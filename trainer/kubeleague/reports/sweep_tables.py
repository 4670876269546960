"""Tables of a sweep's trials."""

import json
from collections.abc import Sequence
from typing import Any

from kubeleague.reports.tables import BOX_TITLES, TextTable, box_statistics, cell, interval_cell
from kubeleague.spec.resources.sweep_results import SweepResult, TrialResult

_MAX_FAILURES = 10


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def scores_by(
    trials: Sequence[TrialResult], paths: Sequence[str]
) -> dict[tuple[str, ...], list[float]]:
    """The trials' scores, grouped by the values of the fields at `paths`."""
    groups: dict[tuple[str, ...], list[float]] = {}
    for trial in trials:
        scores = groups.setdefault(tuple(value_text(trial.settings[path]) for path in paths), [])
        scores += [] if trial.score is None else [trial.score]
    return groups


def trials_table(trials: Sequence[TrialResult]) -> TextTable:
    paths = _paths(trials)
    titles = ["Trial", *paths, "Phase", "Repeat", "Steps", "Score"]
    rows = [
        [
            trial.name,
            *(value_text(trial.settings[path]) for path in paths),
            trial.phase,
            cell(trial.repeat, "d"),
            cell(trial.steps, ","),
            cell(trial.score, ".4g"),
        ]
        for trial in trials
    ]
    for title, style, values in (
        ("Rating", ".0f", [trial.rating for trial in trials]),
        ("Tournament return", ".4g", [trial.tournament_return for trial in trials]),
    ):
        if any(value is not None for value in values):
            titles += [title, "95% interval"]
            for row, trial, value in zip(rows, trials, values, strict=True):
                row += [cell(value, style), interval_cell(trial.interval, style)]
    return TextTable(titles, rows, text_columns=len(paths) + 2)


def settings_table(trials: Sequence[TrialResult]) -> TextTable:
    paths, rows = _paths(trials), []
    for values, scores in scores_by(trials, paths).items():
        stats = [cell(value, ".4g") for value in box_statistics(scores)] if scores else ["-"] * 5
        rows.append([*values, str(len(scores)), *stats])
    titles = [*paths, "Trials", *BOX_TITLES]
    return TextTable(titles, rows, text_columns=len(paths))


def failures(result: SweepResult) -> list[str]:
    failed = [trial for trial in result.trials if trial.message][:_MAX_FAILURES]
    return [f"{trial.name} has failed: {trial.message}" for trial in failed]


def _paths(trials: Sequence[TrialResult]) -> list[str]:
    return [*trials[0].settings] if trials else []
