"""The report of a sweep."""

from kubeleague.evaluation.report import charts
from kubeleague.evaluation.report.sections import Section, page
from kubeleague.evaluation.sweep_tables import scores_by, setting_cells, trial_cells
from kubeleague.spec.sweep_results import SweepResult
from kubeleague.spec.trials import describe


def sweep_report(result: SweepResult) -> str:
    trials, best = result.trials, result.best
    succeeded = sum(trial.phase == "Succeeded" for trial in trials)
    summary = f"{succeeded} of {len(trials)} trials have succeeded."
    by_field = Section("Scores by field", "Each is over all values of the other fields.")
    if best:
        summary += f" The best is {best.name}, with {describe(best.settings) or 'the template'}."
        for path in best.settings:
            groups = {value: scores for (value,), scores in scores_by(trials, [path]).items()}
            is_numeric = all(type(trial.settings[path]) in (int, float) for trial in trials)
            order = sorted(groups, key=float) if is_numeric else groups
            by_field.charts[path] = charts.boxes({value: groups[value] for value in order})
    failures = [f"{trial.name} has failed: {trial.message}" for trial in trials if trial.message]
    sections = [
        Section("Scores by setting", table=setting_cells(trials)),
        by_field,
        Section("Trials", table=trial_cells(trials)),
    ]
    return page(result.sweep, summary, failures[:10], sections)
