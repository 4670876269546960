"""A sweep's trials, one by one and by setting."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from kubeleague.evaluation.tabulating import Cells, cell
from kubeleague.spec.sweep_results import TrialResult


def value_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def scores_by(
    trials: Sequence[TrialResult], paths: Sequence[str]
) -> dict[tuple[str, ...], list[float]]:
    """By the values of these fields."""
    groups: dict[tuple[str, ...], list[float]] = {}
    for trial in trials:
        scores = groups.setdefault(tuple(value_text(trial.settings[path]) for path in paths), [])
        scores += [] if trial.score is None else [trial.score]
    return groups


def trial_cells(trials: Sequence[TrialResult]) -> Cells:
    paths, is_rated = _paths(trials), any(trial.rating is not None for trial in trials)
    rows = [
        [
            trial.name,
            *(value_text(trial.settings[path]) for path in paths),
            trial.phase,
            cell(trial.repeat, "d"),
            cell(trial.steps, ","),
            cell(trial.score, ".4g"),
            *[cell(trial.rating, ".0f")] * is_rated,
        ]
        for trial in trials
    ]
    titles = ["Trial", *paths, "Phase", "Repeat", "Steps", "Score", *["Rating"] * is_rated]
    return Cells(titles, rows, texts=len(paths) + 2)


def setting_cells(trials: Sequence[TrialResult]) -> Cells:
    paths, rows = _paths(trials), []
    for values, scores in scores_by(trials, paths).items():
        figures = np.quantile(scores, [0.5, 0.25, 0.75, 0, 1]).tolist() if scores else [None] * 5
        rows.append([*values, str(len(scores)), *(cell(figure, ".4g") for figure in figures)])
    return Cells(
        [*paths, "Trials", "Median", "25%", "75%", "Least", "Most"], rows, texts=len(paths)
    )


def _paths(trials: Sequence[TrialResult]) -> list[str]:
    return [*trials[0].settings] if trials else []
