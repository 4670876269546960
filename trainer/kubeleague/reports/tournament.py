"""The report of a tournament."""

from kubeleague.reports import charts
from kubeleague.reports.sections import Section, by_side, histograms, page, payoff_chart
from kubeleague.reports.tables import leaderboard_cells, statistics_cells, varied_note
from kubeleague.runtime.tournament.saved import SavedTournament

_BEST_SHOWN = 6
_MOST_ACTIONS = 20


def tournament_report(saved: SavedTournament) -> str:
    result, state = saved.results(), saved.state
    estimates = {
        row.name: (sum(row.interval) / 2, row.interval) for row in result.players if row.interval
    }
    strength = {"By rank, with 95% intervals": charts.whiskers(estimates)} if estimates else {}
    best = {row.name: state.players[row.name].summary for row in result.players[:_BEST_SHOWN]}
    actions = {
        name: {
            action: count / sum(own.actions.values())
            for action, count in [*own.actions.items()][:_MOST_ACTIONS]
        }
        for name, own in best.items()
        if own.actions
    }
    use = {"The best players": charts.bars(actions, are_shares=True)} if actions else {}
    note = varied_note(result.varied_matches) if result.varied_matches else ""
    sections = [
        Section("Leaderboard", note, table=leaderboard_cells(result.players)),
        Section("Strength", charts=strength | payoff_chart(state.counts, state.listed)),
        by_side(state.sides, state.matches, saved.game.has_winner, ""),
        Section("Action use", charts=use),
        Section(
            "The game's statistics", table=statistics_cells(result.players), charts=histograms(best)
        ),
    ]
    summary = f"{result.game}: {result.matches:,} matches among {len(result.players):,} players."
    return page(result.tournament, summary, result.warnings, sections)
