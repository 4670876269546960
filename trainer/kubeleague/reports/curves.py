"""The sections of a league's report that show curves over its training."""

from collections.abc import Iterator

from kubeleague.reports import charts
from kubeleague.reports.history import Curve, HistorySummary
from kubeleague.reports.sections import Section
from kubeleague.saved.league import SavedLeague
from kubeleague.saved.metrics import STATISTIC
from kubeleague.spec.algorithms.registry import LEARNER_METRICS, SECTIONS

EVALUATION_CURVES = {
    "evaluation_score": "Evaluation score",
    "evaluation_return": "Mean return in evaluation",
}
MATCH_CURVES = {
    "return_mean": "Mean return in training",
    "match_steps": "Match length",
    "draw_share": "Share of draws and timeouts",
}
_ALGORITHM_CURVES = {
    "entropy": "Entropy",
    "action_std": "Standard deviation of the actions",
    "policy_loss": "Policy loss",
    "value_loss": "Value loss",
    "explained_variance": "Explained variance",
    "replay_size": "Samples in the replay buffer",
    **{name: title for kind in SECTIONS.values() for name, title in kind.traits.charts.items()},
}
_MAX_STAGES_MARKED = 8


def learning_curves(saved: SavedLeague, history: HistorySummary, player: str) -> Section:
    """The curves that any algorithm has. They mark the stages that `player` has passed."""
    marks, learner = stage_marks(saved, player), saved.state.learning[player]
    note = f"A dotted line marks where {player} passed a stage." if marks else ""
    section = Section("Learning curves", note)
    for name, title in EVALUATION_CURVES.items():
        if points := history.evaluations[name]:
            section.charts[title] = charts.point_lines(points, charts.OWN_STEPS).mark(marks)
    marks = {
        name: steps * saved.state.steps / max(1, learner.steps) for name, steps in marks.items()
    }
    for name, title in MATCH_CURVES.items():
        if curves := history.curves[name]:
            section.charts[title] = charts.lines(curves).mark(marks)
    return section


def stage_marks(saved: SavedLeague, player: str) -> dict[str, float]:
    """The player's own steps when it passed each of its latest stages."""
    curriculum = saved.state.learning[player].curriculum
    return dict([*curriculum.passed.items()][-_MAX_STAGES_MARKED:]) if curriculum else {}


def algorithm_curves(saved: SavedLeague, history: HistorySummary) -> Iterator[Section]:
    """A section for each algorithm, since one's losses do not compare with another's."""
    known = {"rating", *MATCH_CURVES, *LEARNER_METRICS}
    of_plugins = (name for name in history.curves if name not in known)
    titles = _ALGORITHM_CURVES | {n: n for n in of_plugins if not n.startswith(STATISTIC)}
    algorithms = {}
    for player in saved.spec.learning_players:
        settings = player.algorithm_settings
        cloning = "imitation, then " if player.imitation and not player.only_clones else ""
        algorithms[player.name] = cloning + getattr(settings, "name", settings.section)
    grouped: dict[str, dict[str, dict[str, Curve]]] = {}
    for name, title in titles.items():
        for label, curve in history.curves[name].items():
            algorithm = algorithms.get(label, "players that the manifest no longer lists")
            grouped.setdefault(algorithm, {}).setdefault(title, {})[label] = curve
    for algorithm, by_title in grouped.items():
        drawn = {title: charts.lines(curves) for title, curves in by_title.items()}
        yield Section(f"Training: {algorithm}", charts=drawn)
