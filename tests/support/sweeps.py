"""The results of a sweep that was never run."""

from kubeleague.spec.resources.sweep import ObjectiveSpec
from kubeleague.spec.resources.sweep_results import TrialResult, scored_result
from kubeleague.spec.wire.progress import Standing


def sweep_result(scores_by_value, goal="maximize", ratings=(), measure="rating"):
    """`ratings` are the first trials' results in a tournament, each with an interval of ±1."""
    scores = [(value, *own) for value, all in scores_by_value.items() for own in enumerate(all)]
    trials = [
        TrialResult(
            name=f"trial-{number}",
            settings={"field": value},
            repeat=repeat,
            phase="Succeeded",
            win_rate=score,
        )
        for number, (value, repeat, score) in enumerate(scores)
    ]
    ranking = [
        Standing(
            name=f"{trial.name}/main",
            kind="imported",
            matches=100,
            interval=(rating - 1, rating + 1),
            **{measure: rating},
        )
        for trial, rating in zip(trials, ratings, strict=False)
    ]
    return scored_result("s", ObjectiveSpec(goal=goal), trials, ranking)
