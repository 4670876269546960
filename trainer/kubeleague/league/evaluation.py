from collections.abc import Sequence
from dataclasses import replace

from kubeleague.league.matchmaking.lineups import deal
from kubeleague.league.ratings.repeats import Repeats, distinct_matches
from kubeleague.league.results import Array, Matches, mean_return, record_of, tally
from kubeleague.league.rules import GameRules
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.scripts import split_search
from kubeleague.spec.wire.progress import Evaluation, OpponentResult
from kubeleague.spec.wire.summary import Summaries, add_to


class EvaluationRound:
    """One evaluation of a player's checkpoint: its tickets, their matches and the final result."""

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
        """`frozen` are the manifest's frozen players. `rung` is the current opponent on a ladder,
        which is played too but does not count toward the win rate."""
        self.subject = subject
        self.is_as_in_training = not (spec.evaluation.greedy or spec.evaluation.params)
        self.is_current = self.is_as_in_training
        """Whether the results show how the player does in training. A reset makes this false."""

        self.summaries: Summaries = {}
        self.played: dict[tuple[PlayerRef, ...], tuple[Ticket, Matches, Array]] = {}
        """For each complete matchup: its ticket, its matches, and which matches were distinct."""

        self._steps, self._has_winner, self._repeats = steps, rules.has_winner, repeats
        listed = {player.name: player for player in (*frozen, rung) if player}
        names = spec.evaluation.opponents or ([spec.anchor.name] if rules.has_winner else [])
        self._win_rate_opponents = names
        names = [*names, rung.name] if rung else names
        matchups = {}
        for name in names:
            player, simulations = split_search(name)
            opponent = listed.get(player, PlayerRef(name, name))
            if simulations is not None:
                opponent = opponent.with_search(simulations)._replace(name=name)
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
                # Every evaluation uses the same seeds, so that only the weights differ.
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
        """Records the matches of a part of one of the `tickets`. If the players only repeated the
        same match, returns a ticket to play in its place, with random openings."""
        ticket, parts = self.tickets[part.player_refs], self._parts.setdefault(part.player_refs, [])
        numbers = matches.numbers + part.first_seed - ticket.first_seed
        parts.append((replace(matches, numbers=numbers), summaries))
        if sum(len(played_part) for played_part, _ in parts) < ticket.count:
            return None
        del self._parts[part.player_refs]
        whole = Matches.join([played_part for played_part, _ in parts])
        distinct = distinct_matches(self._repeats, ticket, whole, self._has_winner)
        if distinct is None:
            self.tickets[part.player_refs] = self._repeats.with_openings(ticket)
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
    """0 forbids random openings, and None allows them once the players only repeat one match.

    A player starts to repeat itself against a fixed script just as it learns to beat the script.
    Random openings would then make the evaluation harder in the middle of a run.
    """
    is_fixed = not spec.evaluation.greedy and all(player.script for player in players[1:])
    return 0 if is_fixed and not spec.game.opening_moves else None
