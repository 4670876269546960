"""One evaluation of a learning player, from its tickets to its result."""

from collections.abc import Sequence
from dataclasses import replace

from kubeleague.league.matchmaking.lineups import deal
from kubeleague.league.ratings.repeats import Repeats
from kubeleague.league.results import Array, Matches, mean_return, record_of, tally
from kubeleague.league.rules import GameRules
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.wire.progress import Evaluation, OpponentResult
from kubeleague.spec.wire.summary import Summaries, add_to


class EvaluationRound:
    def __init__(
        self,
        spec: LeagueSpec,
        rules: GameRules,
        subject: PlayerRef,
        steps: int,
        frozen: Sequence[PlayerRef],
        repeats: Repeats,
        rung: PlayerRef | None = None,
    ) -> None:
        """`frozen` are the manifest's. A ladder's rung is met too, but is no yardstick."""
        self.subject = subject
        self.is_as_in_training = not (spec.evaluation.greedy or spec.evaluation.params)
        self.is_current = self.is_as_in_training
        """Whether its results tell how the player fares in training."""

        self.summaries: Summaries = {}
        self.played: dict[tuple[PlayerRef, ...], tuple[Ticket, Matches, Array]] = {}
        """By players, once all their matches are in: those, and which of them were distinct."""

        self._steps, self._has_winner, self._repeats = steps, rules.has_winner, repeats
        listed = {player.name: player for player in (*frozen, rung) if player}
        names = spec.evaluation.opponents or ([spec.anchor.name] if rules.has_winner else [])
        self._win_rate_opponents = names
        names = [*names, rung.name] if rung else names
        matchups = {}
        for name in names:
            opponent = listed.get(name, PlayerRef(name, name))
            # An opponent that is tied to the player's only side cannot meet it.
            if matchup := deal([subject, opponent], len(rules.sides), frozen):
                matchups[name] = matchup
        self._opponents = list(matchups)
        tickets = [
            Ticket(
                "evaluation",
                matchup.player_refs,
                matchup.lineups,
                spec.evaluation.matches,
                # The same for every evaluation, so that two of them differ by the player alone.
                first_seed=spec.seed % 2**30,
                greedy=spec.evaluation.greedy,
                params=spec.evaluation.params,
                opening_moves=_opening_moves(spec, matchup.player_refs),
            )
            for matchup in matchups.values() or [deal([subject], len(rules.sides), frozen)]
            if matchup
        ]
        self.tickets = {ticket.player_refs: ticket for ticket in tickets}
        self._parts: dict[tuple[PlayerRef, ...], list[tuple[Matches, Summaries]]] = {}

    def record(self, part: Ticket, matches: Matches, summaries: Summaries) -> Ticket | None:
        """Takes in a part of one of the `tickets`. Returns a ticket that is to be played again with
        random openings, if its players only repeated themselves."""
        ticket, parts = self.tickets[part.player_refs], self._parts.setdefault(part.player_refs, [])
        numbers = matches.numbers + part.first_seed - ticket.first_seed
        parts.append((replace(matches, numbers=numbers), summaries))
        if sum(len(played_part) for played_part, _ in parts) < ticket.count:
            return None
        del self._parts[part.player_refs]
        whole = Matches.join([played_part for played_part, _ in parts])
        if self._has_winner:
            distinct = self._repeats.distinct(ticket, whole)
        else:
            distinct = whole.are_distinct(ticket)
        if distinct is None:
            self.tickets[part.player_refs] = self._repeats.varied(ticket)
            return self.tickets[part.player_refs]
        self.played[part.player_refs] = ticket, whole, distinct
        for _, sums in parts:
            add_to(self.summaries, sums)
        return None

    def result(self) -> Evaluation | None:
        """None until every match is in. Stopping sooner would favour short matches."""
        if len(self.played) < len(self.tickets):
            return None
        played = [self.played[players] for players in self.tickets]
        everything = [part for ticket, matches, _ in played for part in tally(ticket, matches)]
        pairs = zip(self._opponents, played, strict=False)
        results = [self._against(name, *outcome) for name, outcome in pairs]
        counted = self._win_rate_opponents if self._has_winner else ()
        scores = [result.score for result in results if result.opponent in counted]
        return Evaluation(
            player=self.subject.name,
            steps=self._steps,
            matches=sum(part.matches for part in everything),
            win_rate=min(scores, default=None),
            mean_return=mean_return(self.subject.name, everything),
            opponents=results,
            statistics=self.summaries[self.subject.name].means,
        )

    def _against(
        self, opponent: str, ticket: Ticket, matches: Matches, distinct: Array
    ) -> OpponentResult:
        tallies = tally(ticket, matches)
        record = record_of(self.subject.name, opponent, tallies)
        return OpponentResult(
            opponent=opponent,
            wins=record.wins,
            draws=record.draws,
            timeouts=record.timeouts,
            losses=record.losses,
            score=record.score,
            mean_return=mean_return(self.subject.name, tallies),
            distinct_matches=int(distinct.sum()),
            varied_opening_moves=ticket.opening_moves or 0,
        )


def _opening_moves(spec: LeagueSpec, players: Sequence[PlayerRef]) -> int | None:
    """None lets the openings be varied once the players only repeat themselves.

    A player comes to repeat itself against a fixed script just as it learns
    to beat it. Random openings would then make the yardstick harder in the middle of a run.
    """
    is_fixed = not spec.evaluation.greedy and all(player.script for player in players[1:])
    return 0 if is_fixed and not spec.game.opening_moves else None
