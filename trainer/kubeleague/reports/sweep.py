"""The report of a sweep."""

from kubeleague.reports import charts, sweep_tables
from kubeleague.reports.sections import Section, page
from kubeleague.spec.resources.sweep_results import SweepResult


def sweep_report(result: SweepResult) -> str:
    trials, best = result.trials, result.best
    succeeded = sum(trial.phase == "Succeeded" for trial in trials)
    conclusion = sweep_tables.conclusion(result)
    summary = f"{succeeded} of {len(trials)} trials have succeeded. {conclusion}"
    by_field = Section("Scores by field", "Each box covers all values of the other fields.")
    if best:
        for path in best.settings:
            by_values = sweep_tables.scores_by(trials, [path])
            groups = {value: scores for (value,), scores in by_values.items()}
            is_numeric = all(type(trial.settings[path]) in (int, float) for trial in trials)
            order = sorted(groups, key=float) if is_numeric else groups
            by_field.charts[path] = charts.boxes({value: groups[value] for value in order})
    sections = [
        Section("Scores by setting", table=sweep_tables.settings_table(trials)),
        by_field,
        Section("Trials", table=sweep_tables.trials_table(trials)),
    ]
    return page(result.sweep, summary, sweep_tables.failures(result), sections)
