"""Tables and summaries of a sweep's trials."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from kubeleague.reports.tables import TextTable, cell, interval_cell
from kubeleague.spec.resources.sweep_results import SweepResult, TrialResult

_MAX_FAILURES = 10
_QUANTILES = [0.5, 0.25, 0.75, 0, 1]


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
    paths, is_rated = _paths(trials), any(trial.rating is not None for trial in trials)
    rows = [
        [
            trial.name,
            *(value_text(trial.settings[path]) for path in paths),
            trial.phase,
            cell(trial.repeat, "d"),
            cell(trial.steps, ","),
            cell(trial.score, ".4g"),
            *[cell(trial.rating, ".0f"), interval_cell(trial.interval, ".0f")] * is_rated,
        ]
        for trial in trials
    ]
    titles = ["Trial", *paths, "Phase", "Repeat", "Steps", "Score"]
    titles += ["Rating", "95% interval"] if is_rated else []
    return TextTable(titles, rows, text_columns=len(paths) + 2)


def settings_table(trials: Sequence[TrialResult]) -> TextTable:
    paths, rows = _paths(trials), []
    for values, scores in scores_by(trials, paths).items():
        # Plotly's box plots use the same method, so the table agrees with the report's charts.
        stats = np.quantile(scores, _QUANTILES, method="hazen").tolist() if scores else [None] * 5
        rows.append([*values, str(len(scores)), *(cell(value, ".4g") for value in stats)])
    titles = [*paths, "Trials", "Median", "25%", "75%", "Min", "Max"]
    return TextTable(titles, rows, text_columns=len(paths))


def conclusion(result: SweepResult) -> str:
    """A few sentences that name the objective and the best trial. Empty if no trial has a score."""
    if (best := result.best) is None:
        return ""
    metric = result.objective.metric or ("meanReturn" if best.win_rate is None else "winRate")
    choose, direction = (max, "higher") if result.objective.goal == "maximize" else (min, "lower")
    text = f"The score is {metric}, and {direction} is better."
    if best.settings and any(trial.repeat for trial in result.trials):
        groups = scores_by(result.trials, paths := _paths(result.trials))
        values = choose(filter(groups.get, groups), key=lambda key: float(np.median(groups[key])))
        setting = ", ".join(f"{path}={value}" for path, value in zip(paths, values, strict=True))
        text += f" The setting with the best median is {setting}."
    return f"{text} The best trial is {best.name}."


def failures(result: SweepResult) -> list[str]:
    failed = [trial for trial in result.trials if trial.message][:_MAX_FAILURES]
    return [f"{trial.name} has failed: {trial.message}" for trial in failed]


def _paths(trials: Sequence[TrialResult]) -> list[str]:
    return [*trials[0].settings] if trials else []
