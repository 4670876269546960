"""The results of a tournament: its ranking, payoff table and warnings."""

from collections.abc import Iterator

from kubeleague.league.matchmaking.nash import nash_by_sides
from kubeleague.league.ratings import bradley_terry
from kubeleague.league.ratings.standings import side_names, strength
from kubeleague.league.rules import GameRules
from kubeleague.league.tournament.state import TournamentPlayer, TournamentState
from kubeleague.spec.base import Data
from kubeleague.spec.wire.progress import Notice, Ranked


class Payoff(Data):
    """One player's mean score against another, where a win is 1 and a draw is 0.5."""

    score: float
    matches: int


class TournamentResult(Data):
    """The ranking and the payoff table of a tournament, which may still be running."""

    tournament: str
    game: str
    steps: int
    matches: int
    varied_matches: int
    """How many of the matches got random openings, because their players only repeated."""

    stop_reason: str | None
    """The manifest's field that ended the tournament, such as `stop.matches`, or else None."""

    players: list[Ranked]
    """The strongest first."""

    payoffs: dict[str, dict[str, Payoff]]
    """By player and then by opponent, for the pairs that have met."""

    company: dict[str, str]
    """In a game without a winner: who took each side that a measured player could not take."""

    warnings: list[str]


def results(name: str, game: str, state: TournamentState, rules: GameRules) -> TournamentResult:
    by_side = len(rules.sides) == 2
    rows = ranking(state, rules, bradley_terry.fit(state.counts, [*state.players], by_side=by_side))
    payoffs, played = state.counts.payoffs(), [player for player in state.listed if player.matches]
    if by_side and rules.has_winner:
        shares = nash_by_sides(played, played, payoffs)
        for row in rows:
            row.nash = shares.get(row.name, 0) if row.matches else None
    return TournamentResult(
        tournament=name,
        game=game,
        steps=state.steps,
        matches=state.matches,
        varied_matches=state.varied_matches,
        stop_reason=state.stop_reason,
        players=rows,
        payoffs={
            row.name: {
                other.name: Payoff(score=payoffs.win_rate(row.name, other.name), matches=matches)
                for other in rows
                if (matches := payoffs.matches(row.name, other.name))
            }
            for row in rows
        },
        company=state.company,
        warnings=[notice.message for notice in notices(state)],
    )


def ranking(state: TournamentState, rules: GameRules, fit: bradley_terry.Fit) -> list[Ranked]:
    anchor = state.players.get(state.anchor or "")
    zero = anchor.name if anchor and anchor.matches else None
    rows = (_ranked(player, rules, fit, zero) for player in state.listed)
    return sorted(rows, key=strength, reverse=True)


def notices(state: TournamentState) -> Iterator[Notice]:
    for player in state.listed:
        if player.problem:
            fate = "was withdrawn" if player.withdrawn else "has had matches voided"
            message = f"{player.name} {fate}: {player.problem}"
            yield Notice(player=player.name, cause="voidedMatches", message=message)


def _ranked(
    player: TournamentPlayer, rules: GameRules, fit: bradley_terry.Fit, anchor: str | None
) -> Ranked:
    row = Ranked(
        name=player.name,
        kind=player.kind,
        sides=side_names(player.sides, rules),
        matches=player.matches,
        statistics=player.summary.means,
        voided=player.voided,
        simulations=player.simulations,
    )
    if player.matches:
        row.mean_return, row.interval = player.total_return / player.matches, player.return_interval
        if rules.has_winner:
            row.rating, row.interval = fit.rating(player.name, anchor)
            row.mu, row.sigma = player.skill.mu, player.skill.sigma
    return row
