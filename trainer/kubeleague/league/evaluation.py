"""One evaluation of a learning player, from its tickets to its result."""

from kubeleague.league.results import Tally, mean_return, record_of
from kubeleague.league.tickets import Contender, Ticket, deal
from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.progress import Evaluation, OpponentResult


class EvaluationRound:
    def __init__(
        self, spec: LeagueSpec, subject: Contender, steps: int, sides: int, has_winner: bool
    ) -> None:
        self.subject = subject
        self._steps, self._has_winner = steps, has_winner
        scripts = {player.name: player.scripted for player in spec.players if not player.learns}
        names = spec.evaluation.opponents or ([spec.anchor.name] if has_winner else [])
        self._opponents = [Contender(name, scripts.get(name, name)) for name in names if sides > 1]
        tables = [[subject, opponent] for opponent in self._opponents] or [[subject]]
        self.tickets = [
            Ticket(
                "evaluation",
                tuple(table),
                deal([player.name for player in table], sides),
                spec.evaluation.matches,
                # The same for every evaluation, so that two of them differ by the player alone.
                first_seed=spec.seed % 2**30,
                greedy=spec.evaluation.greedy,
            )
            for table in tables
        ]
        self._tallies: list[Tally] = []

    def record(self, tallies: list[Tally]) -> Evaluation | None:
        """The result, once every match is in. Stopping sooner would favour short matches."""
        self._tallies += tallies
        matches = sum(part.matches for part in self._tallies)
        if matches < sum(ticket.count for ticket in self.tickets):
            return None
        results = [self._against(opponent.name) for opponent in self._opponents]
        return Evaluation(
            player=self.subject.name,
            steps=self._steps,
            matches=matches,
            win_rate=min(result.score for result in results) if self._has_winner else None,
            mean_return=mean_return(self.subject.name, self._tallies),
            opponents=results,
        )

    def _against(self, opponent: str) -> OpponentResult:
        tallies = [part for part in self._tallies if opponent in part.lineup]
        record = record_of(self.subject.name, opponent, tallies)
        return OpponentResult(
            opponent=opponent,
            wins=record.wins,
            draws=record.draws,
            timeouts=record.timeouts,
            losses=record.losses,
            score=record.score,
            mean_return=mean_return(self.subject.name, tallies),
        )
