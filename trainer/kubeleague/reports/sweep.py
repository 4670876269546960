"""The report of a sweep."""

from kubeleague.reports import charts
from kubeleague.reports.sections import Section, page
from kubeleague.reports.sweep_tables import (
    conclusion,
    failures,
    scores_by,
    setting_cells,
    trial_cells,
)
from kubeleague.spec.resources.sweep_results import SweepResult


def sweep_report(result: SweepResult) -> str:
    trials, best = result.trials, result.best
    succeeded = sum(trial.phase == "Succeeded" for trial in trials)
    summary = f"{succeeded} of {len(trials)} trials have succeeded. {conclusion(result)}"
    by_field = Section("Scores by field", "Each is over all values of the other fields.")
    if best:
        for path in best.settings:
            groups = {value: scores for (value,), scores in scores_by(trials, [path]).items()}
            is_numeric = all(type(trial.settings[path]) in (int, float) for trial in trials)
            order = sorted(groups, key=float) if is_numeric else groups
            by_field.charts[path] = charts.boxes({value: groups[value] for value in order})
    sections = [
        Section("Scores by setting", table=setting_cells(trials)),
        by_field,
        Section("Trials", table=trial_cells(trials)),
    ]
    return page(result.sweep, summary, failures(result), sections)
