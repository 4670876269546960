"""The report that compares several leagues."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kubeleague.errors import KubeLeagueError
from kubeleague.evaluation.local_matches import code_for
from kubeleague.games.user_code import Trust
from kubeleague.league.training_periods import training_settings
from kubeleague.reports import charts
from kubeleague.reports.answers import describe_gain
from kubeleague.reports.best_of_leagues import meet
from kubeleague.reports.curves import EVALUATION_CURVES, MATCH_CURVES
from kubeleague.reports.history import HistorySummary
from kubeleague.reports.pairings import main_players
from kubeleague.reports.sections import Report, Section
from kubeleague.reports.sweep_tables import value_text
from kubeleague.reports.tables import TextTable
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.algorithms.registry import ALGORITHMS
from kubeleague.store.reader import StoreReader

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
    by_name = {saved.league: (store, saved) for store, saved in stores.values()}
    labelled = by_name if len(by_name) == len(stores) else stores
    leagues = [ComparedLeague(label, *opened) for label, opened in labelled.items()]
    answers, warnings, meeting = list[str](), [], Section("The best players")
    try:
        if matches:
            with workspace(code_for(trust)):
                answers, meeting = meet(labelled, matches, trust)
    except KubeLeagueError as error:
        warnings.append(f"The best players have not met: {error}")
    for league in leagues:
        gain = describe_gain(league.player, league.saved.state, league.saved.rules)
        answers.append(f"In {league.label}, {gain}")
        warnings += [f"{league.label}: {warning}" for warning in league.saved.warnings()]
    sections = [meeting, _overview(leagues), _differing_settings(leagues), *_curves(leagues)]
    summary = f"A comparison of {len(leagues)} leagues. Their ratings are on different scales."
    return Report(" and ".join(labelled), summary, answers, warnings, sections)


def _overview(leagues: list[ComparedLeague]) -> Section:
    rows = []
    for league in leagues:
        saved, state = league.saved, league.saved.state
        speed = f"{state.steps / state.seconds:,.0f}" if state.seconds else "-"
        totals = [f"{state.steps:,}", f"{state.seconds / 60:,.2f}", speed]
        rows.append([league.label, saved.spec.game.name, league.player, saved.best or "-", *totals])
    titles = ["League", "Game", "Curves of", "Best", "Steps", "Minutes", "Steps a second"]
    return Section("The leagues", table=TextTable(titles, rows, text_columns=4))


def _differing_settings(leagues: list[ComparedLeague]) -> Section:
    by_league = [_settings(league.saved) for league in leagues]
    rows = []
    for path in dict.fromkeys(path for settings in by_league for path in settings):
        values = [_setting_text(settings, path) for settings in by_league]
        if len({*filter(None, values)}) > 1:
            rows.append([path, *values])
    if not rows:
        return Section("Settings that differ", sentences=["All training settings are the same."])
    titles = ["Setting", *(league.label for league in leagues)]
    return Section("Settings that differ", table=TextTable(titles, rows, len(titles)))


def _settings(saved: SavedLeague) -> dict[str, Any]:
    spec = saved.spec
    algorithms = {f"players.{p.name}": p.algorithm_settings.section for p in spec.learning_players}
    stop = {f"stop.{field}": value for field, value in spec.stop.model_dump().items() if value}
    return algorithms | training_settings(spec) | stop


def _setting_text(settings: Mapping[str, Any], path: str) -> str:
    """Empty for a setting of an algorithm that the league's player does not use."""
    if path in settings:
        return value_text(settings[path])
    parts = path.split(".")
    is_of_an_algorithm = parts[0] == "players" and len(parts) > 2 and parts[2] in ALGORITHMS
    is_unused = is_of_an_algorithm and settings.get(".".join(parts[:2])) != parts[2]
    return "" if is_unused else "not set"


def _curves(leagues: list[ComparedLeague]) -> tuple[Section, Section]:
    by_steps = Section("Curves by steps")
    by_time = Section("Curves by time", "The time counts only while a league was running.")
    for metric, title in (EVALUATION_CURVES | _CURVES).items():
        steps, minutes, colours = {}, {}, {}
        for colour, league in enumerate(leagues):
            for label, line in league.lines(metric):
                steps[label], minutes[label], colours[label] = line, league.by_time(line), colour
        if steps:
            by_steps.charts[title] = charts.point_lines(steps, charts.STEPS, colours)
            by_time.charts[title] = charts.point_lines(minutes, "minutes of training", colours)
    return by_steps, by_time
