"""Formats leaderboards and their notes as text, for both the terminal and HTML reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from kubeleague.spec.wire.progress import Ranked, Standing

if TYPE_CHECKING:
    from kubeleague.saved.league import SavedLeague


MOST_NAMES = 5
BOX_TITLES = ["Median", "25%", "75%", "Min", "Max"]


@dataclass(frozen=True)
class TextTable:
    """A table of formatted cells, which can be printed or rendered as HTML."""

    titles: list[str]
    rows: list[list[str]]

    text_columns: int
    """The number of leading columns that hold text. The rest hold numbers, and align right."""


def leaderboard_table(players: Sequence[Standing]) -> TextTable:
    # Players are grouped by their sides, since only those with the same sides are comparable.
    players = sorted(players, key=lambda row: (not row.sides, row.sides or []))
    columns = {
        "Player": [row.name for row in players],
        "Kind": ["retired" if row.retired else row.kind for row in players],
    }
    if any(row.sides for row in players):
        columns["Sides"] = [short_list(row.sides or ["any"]) for row in players]
    text_columns, is_rated = len(columns), any(row.rating is not None for row in players)
    style = ".0f" if is_rated else ".4g"
    if is_rated:
        columns["Rating"] = [cell(row.rating, style) for row in players]
    else:
        columns["Mean return"] = [cell(row.mean_return, style) for row in players]
    if any(row.interval for row in players):
        columns["95% interval"] = [interval_cell(row.interval, style) for row in players]
    if is_rated:
        columns["Mu"] = [cell(row.mu, ".2f") for row in players]
        columns["Sigma"] = [cell(row.sigma, ".2f") for row in players]
    columns["Matches"] = [cell(row.matches, ",") for row in players]
    if any(row.simulations for row in players):
        columns["Simulations"] = [cell(row.simulations or None, ",") for row in players]
    ranked = [row for row in players if isinstance(row, Ranked)]
    if any(row.voided for row in ranked):
        columns["Voided"] = [cell(row.voided, ",") for row in ranked]
    if any(row.nash for row in ranked):
        columns["Nash"] = [cell(row.nash, ".2f") for row in ranked]
    return TextTable([*columns], [*map(list, zip(*columns.values(), strict=True))], text_columns)


def statistics_table(players: Sequence[Ranked]) -> TextTable | None:
    names = list(dict.fromkeys(name for row in players for name in row.statistics))
    rows = [
        [row.name, *(cell(row.statistics.get(name), ".4g") for name in names)] for row in players
    ]
    return TextTable(["Player", *names], rows, text_columns=1) if names else None


def openings_note(matches: int) -> str:
    return (
        f"Some players only repeated themselves, so {matches:,} of the rated matches began with "
        "random moves, the same from both sides."
    )


def league_notes(saved: "SavedLeague") -> list[str]:
    """The notes shown with a league's leaderboard."""
    state, best = saved.state, saved.best
    notes = [openings_note(state.varied_matches)] if state.varied_matches else []
    if best and state.playoff and state.playoff.winner == best and state.playoff.matches:
        notes.append(f"best is {best}, which won a playoff of {state.playoff.matches:,} matches.")
    elif best:
        notes.append(f"best is {best}.")
    return notes


def box_statistics(values: Sequence[float]) -> list[float]:
    """The values of `BOX_TITLES`. Plotly's box plots use the same method, so the two agree."""
    return [*np.quantile(values, [0.5, 0.25, 0.75, 0, 1], method="hazen").tolist()]


def short_list(names: Sequence[str]) -> str:
    if len(names) <= MOST_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[: MOST_NAMES - 1])} and {len(names) - MOST_NAMES + 1:,} more"


def interval_cell(interval: Sequence[float] | None, style: str) -> str:
    return " to ".join(format(end, style) for end in interval or ()) or "-"


def cell(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
