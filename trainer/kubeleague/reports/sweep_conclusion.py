"""Says which trial and which setting of a sweep is best, and how sure that is."""

import statistics
from collections.abc import Mapping, Sequence

from kubeleague.reports.answers import Measure, Measured, describe_best, measure_of
from kubeleague.reports.sweep_tables import value_text
from kubeleague.reports.tables import interval_cell
from kubeleague.spec.resources.sweep_results import SweepResult, TrialResult

_SCORE = Measure("score", ".4g")


def tournament_ranking(trials: Sequence[TrialResult]) -> list[Measured]:
    """The trials that the final tournament has measured, the strongest first."""
    ranking = [
        Measured(trial.name, value, trial.interval)
        for trial in trials
        if (value := trial.tournament_return if trial.rating is None else trial.rating) is not None
    ]
    return sorted(ranking, key=lambda trial: -trial.value)


def conclusion(result: SweepResult) -> list[str]:
    """A few sentences, which go by the final tournament if there is one. Empty without results."""
    trials, best, sentences = result.trials, result.best, []
    ranking = tournament_ranking(trials)
    if ranking:
        measure = measure_of(any(trial.rating is not None for trial in trials))
        subject = "The best trial in the final tournament"
        sentences += describe_best(subject, ranking[0], ranking, measure)
    # A status has the ratings of only the best trials, which would flatter the others' settings.
    ranks_all = len(ranking) == sum(trial.phase == "Succeeded" for trial in trials) > 0
    if ranks_all:
        sentences.append(_best_setting(trials, {t.name: t.value for t in ranking}, measure, 1))
    if best:
        objective = result.objective
        metric = objective.metric or ("meanReturn" if best.win_rate is None else "winRate")
        sign, direction = (1, "higher") if objective.goal == "maximize" else (-1, "lower")
        scores = {trial.name: trial.score for trial in trials if trial.score is not None}
        if not ranks_all:
            sentences.append(_best_setting(trials, scores, _SCORE, sign))
        equals = sum(score == best.score for score in scores.values()) - 1
        tie = f", which {equals} more trial{'s' * (equals > 1)} reached too" if equals else ""
        sentences.append(
            f"The score is {metric}, and {direction} is better. "
            f"{best.name} has the best score, {best.score:.4g}{tie}."
        )
    return [*filter(None, sentences)]


def _best_setting(
    trials: Sequence[TrialResult], values: Mapping[str, float], measure: Measure, sign: int
) -> str:
    """Names the setting with the best median, and compares its spread with the runner-up's."""
    groups: dict[str, list[float]] = {}
    for trial in (trial for trial in trials if trial.name in values):
        setting = ", ".join(f"{path}={value_text(value)}" for path, value in trial.settings.items())
        groups.setdefault(setting, []).append(values[trial.name])
    if len(groups) < 2:
        return ""
    first, second, *_ = sorted(groups, key=lambda name: -sign * statistics.median(groups[name]))
    median = f"{statistics.median(groups[first]):{measure.style}}"
    text = f"The setting with the best median {measure.name}, {median}, is {first}."
    if min(len(groups[first]), len(groups[second])) < 2:
        return (
            f"{text} Its lead over the runner-up, {second}, may be luck, since one trial of a "
            "setting shows no spread between seeds. More repeats would tell."
        )
    own, other = ((min(groups[name]), max(groups[name])) for name in (first, second))
    own_text, other_text = (interval_cell(spread, measure.style) for spread in (own, other))
    if own[0] <= other[1] and other[0] <= own[1]:
        return (
            f"{text} It is no clear winner: its trials' spread, {own_text}, overlaps the "
            f"{other_text} of the runner-up, {second}."
        )
    return (
        f"{text} All its trials, at {own_text}, are ahead of the {other_text} of the runner-up, "
        f"{second}."
    )
