"""The report of a tournament."""

from kubeleague.league.ratings.cycles import clear_wins, find_cycles
from kubeleague.reports import charts
from kubeleague.reports.answers import describe_leaders, measure_of
from kubeleague.reports.payoffs import cycles_section, describe_cycles, payoff_chart
from kubeleague.reports.sections import Report, Section, by_side, histograms
from kubeleague.reports.tables import leaderboard_table, openings_note, statistics_table
from kubeleague.runtime.tournament.saved import SavedTournament

_BEST_SHOWN = 6
_MAX_ACTIONS = 20


def tournament_report(saved: SavedTournament) -> Report:
    result, state = saved.results(), saved.state
    estimates = {
        row.name: (sum(row.interval) / 2, row.interval) for row in result.players if row.interval
    }
    strength = {"By rank, with 95% intervals": charts.error_bars(estimates)} if estimates else {}
    best = {row.name: state.players[row.name].summary for row in result.players[:_BEST_SHOWN]}
    actions = {
        name: {
            action: count / sum(summary.actions.values())
            for action, count in [*summary.actions.items()][:_MAX_ACTIONS]
        }
        for name, summary in best.items()
        if summary.actions
    }
    action_charts = {"The best players": charts.bars(actions, are_shares=True)} if actions else {}
    note = openings_note(result.varied_matches) if result.varied_matches else ""
    ranked = [row.name for row in result.players]
    wins = [
        win for win in clear_wins(state.counts) if {win.winner, win.loser} <= result.payoffs.keys()
    ]
    cycles = find_cycles(wins)
    sections = [
        Section("Leaderboard", note, table=leaderboard_table(result.players)),
        Section("Strength", charts=strength | payoff_chart(state.counts, state.listed)),
        cycles_section(cycles),
        by_side(state.sides, state.matches, saved.game.has_winner, ""),
        Section("Action use", charts=action_charts),
        Section("The game's statistics", "", statistics_table(result.players), histograms(best)),
    ]
    measure = measure_of(saved.game.has_winner)
    leaders = describe_leaders("The best player", result.players, ranked, measure, wins)
    answers = [
        *(leaders or ["No player has been measured yet."]),
        describe_cycles(cycles),
        "" if result.stop_reason else "The tournament has not ended, so the ranking may change.",
    ]
    summary = f"{result.game}: {result.matches:,} matches among {len(result.players):,} players."
    return Report(result.tournament, summary, answers, result.warnings, sections)
