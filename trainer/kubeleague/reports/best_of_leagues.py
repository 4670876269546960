"""Plays the best players of several leagues against each other, for a comparison."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, islice

from kubeleague.errors import KubeLeagueError
from kubeleague.evaluation.head_to_head import play_matchups
from kubeleague.evaluation.versus import VersusScore, matchup_of
from kubeleague.games.user_code import Trust
from kubeleague.league.ratings.intervals import wilson_interval
from kubeleague.league.tickets import PlayerRef
from kubeleague.reports.answers import MEAN_RETURN, Measure, Measured, describe_best, in_words
from kubeleague.reports.sections import Section
from kubeleague.reports.tables import TextTable, interval_cell
from kubeleague.saved.league import SavedLeague
from kubeleague.store.reader import StoreReader

_SCORE = Measure("score", ".2f")

Entrants = Mapping[str, Sequence[PlayerRef]]
"""By the name to show: a league's best player, or its best for each of two sides."""

Play = Callable[[Sequence[Sequence[PlayerRef]]], list[VersusScore]]
"""Gives the first player's results in each group of players."""


def meet(
    leagues: Mapping[str, tuple[StoreReader, SavedLeague]], matches: int, trust: Trust
) -> tuple[list[str], Section]:
    """The answers and the section. Raises if they cannot meet. Call it inside a `workspace`."""
    (host, (_, first)), *others = leagues.items()
    for label, (_, other) in others:
        if _game_of(other) != _game_of(first):
            raise KubeLeagueError(f"{host} and {label} have different games or spaces")
    stores = {file: store for store, saved in leagues.values() for file in saved.state.files}

    def play(groups: Sequence[Sequence[PlayerRef]]) -> list[VersusScore]:
        matchups = [*filter(None, (matchup_of(first, *group) for group in groups))]
        if len(matchups) < len(groups):
            raise KubeLeagueError("their sides do not make up a match")
        return play_matchups(first, matchups, matches, lambda file: stores[file].file(file), trust)

    best = {
        label: saved.find(saved.best or saved.first_learner)
        for label, (_, saved) in leagues.items()
    }
    teams = {label: [ref] for label, ref in best.items()}
    if first.game.has_winner and any(ref.sides for ref in best.values()):
        teams = {label: _best_by_side(label, saved) for label, (_, saved) in leagues.items()}
    elif len({ref.sides for ref in best.values()}) > 1:
        raise KubeLeagueError("they are tied to different sides")
    entrants = {
        f"{in_words([*dict.fromkeys(ref.name for ref in team)])} of {label}": team
        for label, team in teams.items()
    }
    answers, table = (_head_to_head if first.game.has_winner else _by_return)(entrants, play)
    note = f"These matches were played for this report, with the game settings of {host}."
    return answers, Section("The best players", note, table)


def _game_of(saved: SavedLeague) -> object:
    return saved.spec.game.name, saved.game.signature()


def _best_by_side(label: str, saved: SavedLeague) -> list[PlayerRef]:
    """Each league must play both sides, or one side's advantage would pass for strength."""
    if len(saved.game.sides) > 2:
        raise KubeLeagueError("they are tied to some of more than two sides")
    team = []
    for index, side in enumerate(saved.game.sides):
        able = [ref for ref in map(saved.find, saved.ranked_players()) if ref.can_take(index)]
        if not able:
            raise KubeLeagueError(f"{label} has no rated snapshot for the side {side}")
        team.append(able[0]._replace(sides=(index,)))
    return team


def _head_to_head(entrants: Entrants, play: Play) -> tuple[list[str], TextTable]:
    pairs = [*combinations(entrants, 2)]
    groups = [group for a, b in pairs for group in zip(entrants[a], entrants[b][::-1], strict=True)]
    results = iter(play(groups))
    answers, rows, beaten = [], [], dict.fromkeys(entrants, 0)
    for first, second in pairs:
        parts = [*islice(results, len(entrants[first]))]
        score = sum(part.score or 0 for part in parts) / len(parts)
        if score < 0.5:
            first, second, score = second, first, 1 - score
        interval = wilson_interval(score, len(parts) * min(p.distinct_matches for p in parts))
        beaten[first] += interval[0] > 0.5
        verdict = "beats" if interval[0] > 0.5 else "cannot be told apart from"
        answers.append(
            f"{first} {verdict} {second}: it scores {_SCORE.with_interval(score, interval)}."
        )
        played = f"{sum(part.matches for part in parts):,}"
        rows.append([first, second, f"{score:.2f}", interval_cell(interval, ".2f"), played])
    if len(pairs) > 1:
        leader = max(beaten, key=beaten.__getitem__)
        answers = [f"{leader} clearly beats the best players of all other leagues."]
        if beaten[leader] < len(beaten) - 1:
            answers = ["No league's best player clearly beats all the others."]
    titles = ["Player", "Opponent", "Score", "95% interval", "Matches"]
    return answers, TextTable(titles, rows, text_columns=2)


def _by_return(entrants: Entrants, play: Play) -> tuple[list[str], TextTable]:
    measured, rows = [], []
    for name, result in zip(entrants, play([*entrants.values()]), strict=True):
        measured.append(Measured(name, result.mean_return, result.return_interval))
        interval = interval_cell(result.return_interval, MEAN_RETURN.style)
        rows.append([name, f"{result.mean_return:.4g}", interval, f"{result.matches:,}"])
    best = max(measured, key=lambda row: row.value)
    table = TextTable(["Player", "Mean return", "95% interval", "Matches"], rows, text_columns=1)
    return describe_best("The best player", best, measured, MEAN_RETURN), table
