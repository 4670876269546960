"""The report that compares several leagues."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from kubeleague.errors import KubeLeagueError
from kubeleague.evaluation.head_to_head import play_matchups
from kubeleague.evaluation.local_matches import code_for
from kubeleague.evaluation.versus import VersusScore, matchup_of
from kubeleague.games.user_code import Trust
from kubeleague.league.training_periods import training_settings
from kubeleague.reports import charts
from kubeleague.reports.answers import MEAN_RETURN, Measure, Measured, describe_best, describe_gain
from kubeleague.reports.curves import EVALUATION_CURVES, MATCH_CURVES
from kubeleague.reports.history import HistorySummary
from kubeleague.reports.newest_snapshots import main_players
from kubeleague.reports.sections import Report, Section
from kubeleague.reports.sweep_tables import value_text
from kubeleague.reports.tables import TextTable, interval_cell
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import SavedLeague
from kubeleague.store.reader import StoreReader

_SCORE = Measure("score", ".2f")
_CURVES = MATCH_CURVES | {"entropy": "Entropy"}


@dataclass
class ComparedLeague:
    """One of the leagues, under the label that the report gives it."""

    label: str
    store: StoreReader
    saved: SavedLeague

    @property
    def player(self) -> str:
        """The learning player whose curves stand for the league."""
        return main_players(self.saved)[0]

    @property
    def best(self) -> str:
        return self.saved.best or self.player

    @property
    def best_label(self) -> str:
        return f"{self.best} of {self.label}"

    @cached_property
    def history(self) -> HistorySummary:
        return HistorySummary.of(self.store, self.saved)

    def lines(self, metric: str) -> Iterator[tuple[str, charts.Line]]:
        """The player's lines of a metric, over the league's steps."""
        state, player = self.saved.state, self.player
        if curve := self.history.curves[metric].get(player):
            yield self.label, sorted(curve.items())
        # Evaluations are saved with the player's own steps, which may be a part of the league's.
        scale = state.steps / max(1, state.learning[player].steps)
        for label, points in self.history.evaluations[metric].items():
            name, space, rest = label.partition(" ")
            if name == player:
                yield self.label + space + rest, [(steps * scale, y) for steps, y in points]

    def by_time(self, line: charts.Line) -> charts.Line:
        """Between two saves that recorded the time, the speed is taken to be constant."""
        state = self.saved.state
        known = sorted(({0: 0.0} | self.history.seconds | {state.steps: state.seconds}).items())
        steps, values = zip(*line, strict=True)
        minutes = np.interp(steps, *np.transpose(known)) / 60
        return [*zip(minutes.tolist(), values, strict=True)]


def comparison_report(
    stores: Mapping[str, tuple[StoreReader, SavedLeague]], matches: int, trust: Trust
) -> Report:
    """`stores` are keyed by their addresses, which label leagues that have the same name."""
    names = [saved.league for _, saved in stores.values()]
    labels = names if len(set(names)) == len(names) else [*stores]
    leagues = [ComparedLeague(a, *b) for a, b in zip(labels, stores.values(), strict=True)]
    warnings = [f"{own.label}: {warning}" for own in leagues for warning in own.saved.warnings()]
    answers, meeting = list[str](), Section("The best players")
    try:
        if matches:
            with workspace(code_for(trust)):
                answers, meeting = _meet(leagues, matches, trust)
    except KubeLeagueError as error:
        warnings.append(f"The best players have not met: {error}")
    for own in leagues:
        frozen, has_winner = [*own.saved.state.frozen.values()], own.saved.game.has_winner
        answers.append(f"In {own.label}, {describe_gain(own.player, frozen, has_winner)}")
    sections = [meeting, _overview(leagues), _differing_settings(leagues), *_curves(leagues)]
    summary = f"A comparison of {len(leagues)} leagues. Their ratings are on different scales."
    return Report(" and ".join(labels), summary, answers, warnings, sections)


def _meet(leagues: list[ComparedLeague], matches: int, trust: Trust) -> tuple[list[str], Section]:
    """Plays the leagues' best players in the first league's game."""
    first, *others = leagues
    saved = first.saved
    for other in others:
        game = other.saved.spec.game.name, other.saved.game.signature()
        if game != (saved.spec.game.name, saved.game.signature()):
            raise KubeLeagueError(f"{first.label} and {other.label} have different games or spaces")
    players = {own.best_label: own.saved.find(own.best) for own in leagues}
    stores = {file: own.store for own in reversed(leagues) for file in own.saved.state.files}
    groups = combinations(players, 2 if saved.game.has_winner else 1)
    dealt = {names: matchup_of(saved, *(players[name] for name in names)) for names in groups}
    if not (matchups := {names: matchup for names, matchup in dealt.items() if matchup}):
        raise KubeLeagueError("they are tied to the same side")
    results = play_matchups(
        saved, [*matchups.values()], matches, lambda file: stores[file].file(file), trust
    )
    describe = _head_to_head if saved.game.has_winner else _returns
    answers, table = describe(dict(zip(matchups, results, strict=True)))
    note = f"These matches were played for this report, with the game settings of {first.label}."
    return answers, Section("The best players", note, table)


def _head_to_head(results: Mapping[tuple[str, ...], VersusScore]) -> tuple[list[str], TextTable]:
    answers, rows, beaten = [], [], {name: 0 for pair in results for name in pair}
    for (first, second), result in results.items():
        score, (low, high) = result.score or 0, result.interval or (0, 1)
        if score < 0.5:
            first, second, score, low, high = second, first, 1 - score, 1 - high, 1 - low
        beaten[first] += low > 0.5
        verdict = "beats" if low > 0.5 else "cannot be told apart from"
        text = _SCORE.with_interval(score, (low, high))
        answers.append(f"{first} {verdict} {second}: it scores {text}.")
        interval = interval_cell((low, high), _SCORE.style)
        rows.append([first, second, f"{score:.2f}", interval, f"{result.matches:,}"])
    if len(results) > 1:
        leader = max(beaten, key=beaten.__getitem__)
        answers = [f"{leader} clearly beats the best players of all other leagues."]
        if beaten[leader] < len(beaten) - 1:
            answers = ["No league's best player clearly beats all the others."]
    titles = ["Player", "Opponent", "Score", "95% interval", "Matches"]
    return answers, TextTable(titles, rows, text_columns=2)


def _returns(results: Mapping[tuple[str, ...], VersusScore]) -> tuple[list[str], TextTable]:
    measured, rows = [], []
    for (name,), result in results.items():
        measured.append(Measured(name, result.mean_return, result.return_interval))
        interval = interval_cell(result.return_interval, MEAN_RETURN.style)
        rows.append([name, f"{result.mean_return:.4g}", interval, f"{result.matches:,}"])
    best = max(measured, key=lambda own: own.value)
    table = TextTable(["Player", "Mean return", "95% interval", "Matches"], rows, text_columns=1)
    return describe_best("The best player", best, measured, MEAN_RETURN), table


def _overview(leagues: list[ComparedLeague]) -> Section:
    rows = []
    for own in leagues:
        state = own.saved.state
        speed = f"{state.steps / state.seconds:,.0f}" if state.seconds else "-"
        totals = [f"{state.steps:,}", f"{state.seconds / 60:,.1f}", speed]
        rows.append([own.label, own.saved.spec.game.name, own.player, own.best, *totals])
    titles = ["League", "Game", "Curves of", "Best", "Steps", "Minutes", "Steps a second"]
    return Section("The leagues", table=TextTable(titles, rows, text_columns=4))


def _differing_settings(leagues: list[ComparedLeague]) -> Section:
    by_league: list[dict[str, Any]] = []
    for spec in (own.saved.spec for own in leagues):
        stop = {f"stop.{field}": value for field, value in spec.stop.model_dump().items() if value}
        by_league.append(training_settings(spec) | stop)
    rows = []
    for path in dict.fromkeys(path for settings in by_league for path in settings):
        values = [value_text(own[path]) if path in own else "not set" for own in by_league]
        if len(set(values)) > 1:
            rows.append([path, *values])
    if not rows:
        return Section("Settings that differ", sentences=["All training settings are the same."])
    titles = ["Setting", *(own.label for own in leagues)]
    return Section("Settings that differ", table=TextTable(titles, rows, len(titles)))


def _curves(leagues: list[ComparedLeague]) -> tuple[Section, Section]:
    by_steps = Section("Curves by steps")
    by_time = Section("Curves by time", "The time counts only while a league was running.")
    for metric, title in (EVALUATION_CURVES | _CURVES).items():
        if lines := [(own, *line) for own in leagues for line in own.lines(metric)]:
            steps = {label: line for _, label, line in lines}
            minutes = {label: own.by_time(line) for own, label, line in lines}
            by_steps.charts[title] = charts.point_lines(steps, charts.STEPS)
            by_time.charts[title] = charts.point_lines(minutes, "minutes of training")
    return by_steps, by_time
