"""The report of a sweep."""

from contextlib import suppress

from kubeleague.errors import KubeLeagueError
from kubeleague.reports import charts, sweep_tables
from kubeleague.reports.answers import describe_gain
from kubeleague.reports.sections import Report, Section
from kubeleague.reports.sweep_conclusion import conclusion, tournament_ranking
from kubeleague.saved.league import open_league
from kubeleague.saved.sweep import SavedSweep, trial_store
from kubeleague.spec.resources.sweep_results import SweepResult


def sweep_report(result: SweepResult, address: str) -> Report:
    trials, best = result.trials, result.best
    by_field = Section("Scores by field", "Each box covers all values of the other fields.")
    if best:
        for path in best.settings:
            by_values = sweep_tables.scores_by(trials, [path])
            groups = {value: scores for (value,), scores in by_values.items()}
            is_numeric = all(type(trial.settings[path]) in (int, float) for trial in trials)
            order = sorted(groups, key=float) if is_numeric else groups
            by_field.charts[path] = charts.boxes({value: groups[value] for value in order})
    ranking, final = tournament_ranking(trials), Section("The final tournament")
    if ranking:
        results = {trial.name: trial.value for trial in ranking}
        final.note = "The table sums up the trials' results in the tournament, by setting."
        final.table = sweep_tables.settings_table(
            [trial.model_copy(update={"score": results.get(trial.name)}) for trial in trials]
        )
    if estimates := {t.name: (t.value, t.interval) for t in ranking if t.interval}:
        final.charts["By rank, with 95% intervals"] = charts.error_bars(estimates)
    answers = conclusion(result) or ["No trial has a score yet."]
    winner = ranking[0] if ranking else best
    if winner and isinstance(result, SavedSweep):
        with suppress(KubeLeagueError):  # A trial's store may have been deleted to save space.
            _, saved = open_league(trial_store(address, winner.name))
            gain = describe_gain(saved.first_learner, saved.state, saved.rules)
            answers.append(f"In {winner.name}, {gain}")
    sections = [
        final,
        Section("Scores by setting", table=sweep_tables.settings_table(trials)),
        by_field,
        Section("Trials", table=sweep_tables.trials_table(trials)),
    ]
    succeeded = sum(trial.phase == "Succeeded" for trial in trials)
    summary = f"{succeeded} of {len(trials)} trials have succeeded."
    return Report(result.sweep, summary, answers, sweep_tables.failures(result), sections)
