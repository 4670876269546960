"""One evaluation of a learning player, from its tickets to its result."""

from collections.abc import Sequence

from kubeleague.league.lineups import deal
from kubeleague.league.results import Tally, mean_return, record_of
from kubeleague.league.rules import Rules
from kubeleague.league.tickets import Contender, Ticket
from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.progress import Evaluation, OpponentResult
from kubeleague.spec.summary import Summaries, add_to


class EvaluationRound:
    def __init__(
        self,
        spec: LeagueSpec,
        rules: Rules,
        subject: Contender,
        steps: int,
        frozen: Sequence[Contender],
        rung: Contender | None = None,
    ) -> None:
        """`frozen` are the manifest's. A ladder's rung is met too, but is no yardstick."""
        self.subject = subject
        self.speaks_for_the_player = not (spec.evaluation.greedy or spec.evaluation.params)
        """Whether its results tell how the player fares in training."""

        self.summaries: Summaries = {}
        self._steps, self._has_winner = steps, rules.has_winner
        listed = {player.name: player for player in (*frozen, rung) if player}
        names = spec.evaluation.opponents or ([spec.anchor.name] if rules.has_winner else [])
        self._yardsticks = names
        names = [*names, rung.name] if rung else names
        tables = {
            name: table
            for name in names
            # An opponent that is tied to the player's only side cannot meet it.
            if (
                table := deal(
                    [subject, listed.get(name, Contender(name, name))], len(rules.sides), frozen
                )
            )
        }
        self._opponents = list(tables)
        self.tickets = [
            Ticket(
                "evaluation",
                table.contenders,
                table.lineups,
                spec.evaluation.matches,
                # The same for every evaluation, so that two of them differ by the player alone.
                first_seed=spec.seed % 2**30,
                greedy=spec.evaluation.greedy,
                params=spec.evaluation.params,
            )
            for table in tables.values() or [deal([subject], len(rules.sides), frozen)]
            if table
        ]
        self._tallies: dict[tuple[Contender, ...], list[Tally]] = {
            ticket.contenders: [] for ticket in self.tickets
        }

    def record(
        self, ticket: Ticket, tallies: list[Tally], summaries: Summaries
    ) -> Evaluation | None:
        """The result, once every match is in. Stopping sooner would favour short matches."""
        self._tallies[ticket.contenders] += tallies
        add_to(self.summaries, summaries)
        everything = [part for parts in self._tallies.values() for part in parts]
        matches = sum(part.matches for part in everything)
        if matches < sum(ordered.count for ordered in self.tickets):
            return None
        results = list(map(self._against, self._opponents, self._tallies.values()))
        scores = [
            result.score
            for result in results
            if self._has_winner and result.opponent in self._yardsticks
        ]
        return Evaluation(
            player=self.subject.name,
            steps=self._steps,
            matches=matches,
            win_rate=min(scores, default=None),
            mean_return=mean_return(self.subject.name, everything),
            opponents=results,
            statistics=self.summaries[self.subject.name].means,
        )

    def _against(self, opponent: str, tallies: list[Tally]) -> OpponentResult:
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
