"""The report of a league."""

import math
import shlex
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from kubeleague.errors import KubeLeagueError
from kubeleague.evaluation.local_matches import code_for
from kubeleague.games.user_code import Trust
from kubeleague.league.ratings.cycles import ClearWin, clear_wins, find_cycles
from kubeleague.league.training_periods import settings_by_period
from kubeleague.reports import charts
from kubeleague.reports.answers import describe_gain, describe_leaders, measure_of
from kubeleague.reports.curves import algorithm_curves, learning_curves, stage_marks
from kubeleague.reports.history import HistorySummary
from kubeleague.reports.newest_snapshots import NewestSnapshots
from kubeleague.reports.pairings import main_players
from kubeleague.reports.payoffs import cycles_section, describe_cycles, group_labels, payoff_chart
from kubeleague.reports.replays.playback import play_back
from kubeleague.reports.replays.recording import record, ticket_for
from kubeleague.reports.replays.rendering import viewer_data
from kubeleague.reports.replays.single_match import FRAMES, TEXT
from kubeleague.reports.sections import Report, Section, by_side, histograms
from kubeleague.reports.tables import TextTable, leaderboard_table, league_notes
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import SavedLeague
from kubeleague.saved.metrics import STATISTIC
from kubeleague.store.reader import StoreReader

_MAX_ACTIONS = 20
_MAX_LEVELS = 8
_MAX_BYTES_OF_A_REPLAY = 1_500_000


def league_report(
    store: StoreReader, saved: SavedLeague, matches: int, replays: int, trust: Trust
) -> Report:
    """`matches` is the number that each newest snapshot should have against each opponent."""
    history, state, warnings = HistorySummary.of(store, saved), saved.state, saved.warnings()
    newest, players = NewestSnapshots(saved), main_players(saved)
    viewers = Section("Replays", "These matches were played for this report, with sampled actions.")
    with workspace(code_for(trust)):
        warnings += newest.play_missing(store, matches, trust)
        try:
            viewers.replays += islice(_replays(store, saved, players[0], trust), replays)
        except KubeLeagueError as error:
            warnings.append(f"Replays are missing: {error}")
    cycles = find_cycles(wins := clear_wins(newest.counts))
    answers = [
        *_best_players(saved, wins),
        *(describe_gain(player, state, saved.rules, newest.counts) for player in players),
        *newest.describe_forgetting(wins),
        describe_cycles(cycles),
        *_stages(saved, players),
    ]
    sections = [
        _strength(saved, newest, players[0]),
        newest.section(),
        cycles_section(cycles),
        newest.search_section(),
        Section("Leaderboard", " ".join(league_notes(saved)), leaderboard_table(saved.standings())),
        _curriculum(saved),
        learning_curves(saved, history, players[0]),
        *algorithm_curves(saved, history),
        _opponents(saved, history),
        _lineage(saved, history),
        by_side(history.sides, history.matches, saved.game.has_winner, "From training matches."),
        _actions(history),
        _statistics(saved, history),
        _settings(saved),
        viewers,
    ]
    summary = (
        f"{saved.spec.game.name}: {state.steps:,} steps, {state.matches:,} training matches and "
        f"{state.rating_matches:,} rating matches. Players in the pool: {len(state.pool):,}."
    )
    return Report(saved.league, summary, answers, warnings, sections)


def _best_players(saved: SavedLeague, wins: list[ClearWin]) -> list[str]:
    rows = [row for row in saved.standings() if row.kind != "learning"]
    measure, ranked = measure_of(saved.game.has_winner), saved.ranked_players()
    leaders = describe_leaders("The best trained player", rows, ranked, measure, wins)
    return leaders or ["No snapshot has been measured yet, so there is no best player."]


def _stages(saved: SavedLeague, players: list[str]) -> Iterator[str]:
    stages = saved.spec.curriculum.stages if saved.spec.curriculum else None
    names = [stage.name for stage in stages or ()]
    for player in players:
        if (state := saved.state.learning[player].curriculum) and state.stage in names:
            place = f"{names.index(state.stage) + 1} of {len(names)}"
            yield f"{player} has reached the curriculum's stage {state.stage}, number {place}."


def _strength(saved: SavedLeague, newest: NewestSnapshots, learner: str) -> Section:
    has_winner, frozen = saved.game.has_winner, saved.state.frozen
    rated = [player for player in frozen.values() if math.isfinite(player.strength(has_winner))]
    estimates = {
        player.name: (player.strength(has_winner), player.bounds(has_winner)) for player in rated
    }
    title = "Ratings" if has_winner else "Mean returns"
    note = "" if has_winner else "All players are measured on the same sequence of seeds."
    lines: dict[str, dict[int, charts.Estimate]] = {}
    for player in rated:
        if player.origin:
            lines.setdefault(player.origin, {})[player.steps] = estimates[player.name]
    listed = [player.name for player in rated if not player.origin][:_MAX_LEVELS]
    section = Section("Strength", note)
    if lines:
        levels = {name: estimates[name][0] for name in listed}
        chart = charts.bands(lines, levels).mark(stage_marks(saved, learner))
        section.charts[f"{title} of the snapshots, with 95% intervals"] = chart
    guests = [name for name in saved.spec.evaluation.opponents or () if name not in frozen]
    section.charts |= payoff_chart(newest.counts, rated, guests)
    return section


def _settings(saved: SavedLeague) -> Section:
    """A table of the seed, and of each setting that changed during training."""
    by_period = [*settings_by_period(saved.training)]
    stored = [settings for settings in by_period if settings]
    paths = dict.fromkeys(path for settings in stored for path in settings)
    shown = [p for p in paths if p == "seed" or any(s.get(p) != stored[0].get(p) for s in stored)]
    rows = [
        [
            f"{period.from_steps:,} to {period.to_steps:,}",
            ", ".join(f"{path}: {settings.get(path, 'not set')}" for path in shown)
            if settings
            else "Not recorded by the release that trained these steps",
        ]
        for period, settings in zip(saved.training, by_period, strict=True)
    ]
    note = "The seed, and any settings that changed. `kubeleague standings --json` lists all."
    table = TextTable(["Steps", "Trained with"], rows, text_columns=2)
    return Section("Settings", note, table if rows else None)


def _curriculum(saved: SavedLeague) -> Section:
    rows = [
        [
            player.name,
            task,
            f"{record.matches:,}",
            f"{record.recent.mean_return:.4g}",
            "" if record.recent.win_rate is None else f"{record.recent.win_rate:.3f}",
            f"{state.passed[task]:,}" if task in state.passed else "",
        ]
        for player in saved.state.learning.values()
        if (state := player.curriculum)
        for task, record in state.records.items()
    ]
    titles = ["Player", "Stage or task", "Matches", "Mean return", "Win rate", "Passed at step"]
    note = "The returns and win rates are from the latest training matches."
    return Section("Curriculum", note, TextTable(titles, rows, text_columns=2) if rows else None)


def _opponents(saved: SavedLeague, history: HistorySummary) -> Section:
    section = Section("Who trained against whom", "Each opponent's share of the training matches.")
    labels = {name: f"{name} (live)" for name in saved.state.learning}
    labels |= group_labels([*saved.state.frozen.values()])
    for player, counts in sorted(history.opponents.items()) if len(saved.game.sides) > 1 else ():
        by_group: dict[int, Counter[str]] = {steps: Counter() for steps in counts}
        for steps, met in counts.items():
            for opponent, matches in met.items():
                by_group[steps][labels.get(opponent, opponent)] += matches
        present = set().union(*by_group.values())
        order = [label for label in dict.fromkeys(labels.values()) if label in present]
        section.charts[player] = charts.shares_over_time(by_group, order)
    return section


def _lineage(saved: SavedLeague, history: HistorySummary) -> Section:
    section = Section("Lineage", "Each arrow points from a strong member to one that copied it.")
    if copies := [(copy.steps, copy.parent, copy.player) for copy in history.weight_copies]:
        listed = saved.spec.population.members(saved.spec.players) if saved.spec.population else []
        first = {player.name: player.algorithm_settings.tunable() for player in listed}
        members = [n for n in saved.state.learning if n in first or any(n in c for c in copies)]
        section.charts["Copies"] = charts.lineage(members, copies, saved.state.steps)
        settings: dict[str, dict[str, dict[int, float]]] = {}
        for copy in history.weight_copies:
            for name, value in copy.settings.items():
                settings.setdefault(name, {}).setdefault(copy.player, {})[copy.steps] = value
        for name, curves in settings.items():
            for member, values in first.items():
                curves.setdefault(member, {}).setdefault(0, values[name])
            section.charts[f"Each member's {name}"] = charts.step_lines(curves, saved.state.steps)
    return section


def _actions(history: HistorySummary) -> Section:
    section = Section("Action use", f"The {_MAX_ACTIONS} most used actions' shares in training.")
    for player, counts in sorted(history.actions.items()):
        total: Counter[str] = Counter()
        for counter in counts.values():
            total.update(counter)
        order = sorted(action for action, _ in total.most_common(_MAX_ACTIONS))
        section.charts[player] = charts.shares_over_time(counts, order)
    return section


def _statistics(saved: SavedLeague, history: HistorySummary) -> Section:
    means = {
        name.removeprefix(STATISTIC): charts.lines(curves)
        for name, curves in sorted(history.curves.items())
        if name.startswith(STATISTIC)
    }
    evaluated = saved.state.ledger.last.get("evaluation", {})
    last = {name: summary for name, summary in evaluated.items() if name in saved.state.learning}
    note = "From training matches" + (". Histograms show the last evaluation." if last else ".")
    spreads = histograms(last or saved.state.ledger.totals.get("training", {}))
    return Section("The game's statistics", note, charts=means | spreads)


def _replays(
    store: StoreReader, saved: SavedLeague, player: str, trust: Trust
) -> Iterator[dict[str, Any]]:
    for seed, players in enumerate(_lineups(saved, player)):
        ticket = ticket_for(saved, [*map(saved.find, players)], seed, greedy=False)
        replay = record(store, saved, ticket, trust)
        scenes = play_back(replay, [TEXT, FRAMES], trust)
        options = ["--seed", str(seed), "--page", "FILE", *["--allow-code"] * trust.everything]
        command = shlex.join(["kubeleague", "replay", "STORE", *players, *options])
        yield viewer_data(replay, scenes, _MAX_BYTES_OF_A_REPLAY) | {"command": command}


def _lineups(saved: SavedLeague, player: str) -> Iterator[list[str]]:
    """Players for the replays: the newest weights against the anchor, a snapshot and themselves."""
    state, newest = saved.state, saved.find(player)
    earlier = [p for p in state.pool if p.origin and p.weights != newest.weights]
    rivals = [state.frozen[state.anchor], *earlier[len(earlier) // 2 :][:1]]
    while True:
        for rival in rivals if len(saved.game.sides) > 1 else ():
            if newest.can_meet(rival.ref):
                yield [player, rival.name]
        yield [player]
