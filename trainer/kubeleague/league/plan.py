"""A league as a plan: it writes tickets, records their results, and knows when it is done."""

from collections import deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from kubeleague.league.evaluation import EvaluationRound
from kubeleague.league.history import Happenings
from kubeleague.league.lineups import deal_for_training
from kubeleague.league.matchmaking import draw_opponent, plays_itself
from kubeleague.league.rating_matches import RatingMatches
from kubeleague.league.results import Matches, Tally, merge, tally
from kubeleague.league.rules import Rules
from kubeleague.league.state import Checkpoint, LeagueState, Stopped
from kubeleague.league.stopping import steps_left, stop_reason
from kubeleague.league.summaries import Ledger
from kubeleague.league.tickets import Contender, Ticket, draw_first_seed
from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.summary import Summaries, add_to


class LeaguePlan:
    def __init__(
        self, spec: LeagueSpec, state: LeagueState, rules: Rules, ticket_size: int
    ) -> None:
        state.adopt(spec, rules.tied_sides)
        self.state = state
        self._spec, self._rules = spec, rules
        self._listed = {player.name for player in spec.players}
        self._ticket_size = ticket_size
        self._ratings = RatingMatches(spec, state, rules)
        self._evaluations: dict[str, EvaluationRound] = {}
        self._evaluation_tickets: deque[Ticket] = deque()
        self._happenings = Happenings()
        self._still_learning = {player.name for player in spec.learning_players}
        self._turns = 0
        self._check_stop()
        if state.stopped:
            for player in spec.learning_players:
                if checkpoint := state.learning[player.name].checkpoint:
                    self.receive(player.name, checkpoint, last=True)

    @property
    def done(self) -> bool:
        waiting = self._still_learning or self._evaluations or not self._ratings.complete
        return self.state.stopped is not None and not waiting

    @property
    def files(self) -> set[str]:
        """The store's files that are still needed."""
        evaluated = (evaluation.subject.weights for evaluation in self._evaluations.values())
        return self.state.files | {weights for weights in evaluated if weights}

    def next_ticket(self, trainable: Collection[str]) -> Ticket | None:
        """The most urgent one for an actor that can reach the learners of `trainable`."""
        random = np.random.default_rng([self._spec.seed, self.state.tickets])
        if self._evaluation_tickets:
            ticket: Ticket | None = self._evaluation_tickets.popleft()
        else:
            ticket = self._ratings.order(random) or self._training_ticket(trainable, random)
        if ticket is None:
            return None
        self.state.tickets += 1
        return replace(ticket, id=self.state.tickets)

    def record_training(
        self,
        steps: int,
        own_steps: Mapping[str, int],
        tallies: Sequence[Tally],
        summaries: Summaries,
    ) -> None:
        if self.state.stopped:
            return
        self.state.steps += steps
        self.state.matches += sum(part.matches for part in tallies)
        for player, count in own_steps.items():
            self.state.learning[player].steps += count
        self._remember(tallies)
        add_to(self._happenings.summaries.setdefault("training", {}), summaries)
        self._check_stop()

    def record_time(self, seconds: float) -> None:
        if not self.state.stopped:
            self.state.seconds += seconds
            self._check_stop()

    def record(self, ticket: Ticket, matches: Matches, summaries: Summaries) -> None:
        """Take in all the matches of a ticket that was not for training, once."""
        tallies = tally(ticket, matches)
        self._remember(tallies)
        if ticket.purpose == "rating":
            self._ratings.record(ticket, matches)
            return
        player = self.state.learning[ticket.contenders[0].name]
        if evaluation := self._evaluations[player.name].record(ticket, tallies, summaries):
            finished = self._evaluations.pop(player.name)
            player.evaluation, player.evaluated_weights = evaluation, finished.subject.weights
            self.state.ledger.enter({"evaluation": finished.summaries}, self._listed)
            add_to(self._happenings.summaries.setdefault("evaluation", {}), finished.summaries)
            self._happenings.evaluations.append(evaluation)
            self._check_stop()
            if player.name not in self._still_learning:
                self._evaluate(player.name)

    def wants_weights(self, player: str) -> bool:
        return self._snapshot_is_due(player) or self._evaluation_is_due(player)

    def receive(self, player: str, checkpoint: Checkpoint, *, last: bool) -> None:
        """Take in a learner's saved files. After `last`, it trains no more."""
        self.state.learning[player].checkpoint = checkpoint
        last = last and self.state.stopped is not None
        if last:
            self._still_learning.discard(player)
        newest = self.state.newest_snapshot(player)
        is_new = newest is None or newest.weights != checkpoint.weights
        pool_is_full = len(self.state.pool) >= (self._spec.stop.pool_size or float("inf"))
        if is_new and not pool_is_full and (last or self._snapshot_is_due(player)):
            self.state.take_snapshot(player, checkpoint.weights)
            self._check_stop()
        if last or self._evaluation_is_due(player):
            self._evaluate(player)

    def steps_to_next_event(self) -> float:
        """How far training may run unreported before a snapshot, evaluation or stop is late."""
        distances = [steps_left(self._spec, self.state)]
        for player in self._spec.learning_players:
            steps = self.state.learning[player.name].steps
            for period in (player.snapshot.every_steps, self._spec.evaluation.every_steps):
                distances.append(period - steps % period)
        return min(distances)

    def ledger(self) -> Ledger:
        """Up to this moment."""
        unsaved = self._happenings.summaries.get("training", {})
        return self.state.ledger.including(unsaved, self._listed)

    def take_happenings(self) -> Happenings:
        happenings, self._happenings = self._happenings, Happenings()
        happenings.tallies = merge(happenings.tallies)
        self.state.ledger.enter(
            {"training": happenings.summaries.get("training", {})}, self._listed
        )
        return happenings

    def _training_ticket(
        self, trainable: Collection[str], random: np.random.Generator
    ) -> Ticket | None:
        players = [player for player in self._spec.learning_players if player.name in trainable]
        if self.state.stopped or not players:
            return None
        self._turns += 1
        player = players[self._turns % len(players)]
        opponents, sides = player.opponents, len(self._rules.sides)
        held = max(1, min(int(opponents.share * sides + 1e-9), sides - 1))
        table = deal_for_training(
            Contender(player.name, sides=self.state.learning[player.name].sides),
            sides if plays_itself(opponents, self._rules.has_winner, random) else held,
            opponents.distinct,
            sides,
            [frozen.contender for frozen in self.state.pool],
            partial(draw_opponent, player.name, opponents, self.state.payoffs, random),
            random,
        )
        lineups = tuple(table.lineups[index] for index in random.permutation(len(table.lineups)))
        first_seed = draw_first_seed(random)
        return Ticket("training", table.contenders, lineups, self._ticket_size, first_seed)

    def _snapshot_is_due(self, player: str) -> bool:
        newest = self.state.newest_snapshot(player)
        period = self._spec.player(player).snapshot.every_steps
        return self._has_passed_a_multiple(player, period, newest.steps if newest else 0)

    def _evaluation_is_due(self, player: str) -> bool:
        if player in self._evaluations or not self._spec.evaluation.matches:
            return False
        last, period = self.state.learning[player].evaluation, self._spec.evaluation.every_steps
        return self._has_passed_a_multiple(player, period, last.steps if last else 0)

    def _has_passed_a_multiple(self, player: str, period: int, since: int) -> bool:
        return self.state.learning[player].steps // period > since // period

    def _evaluate(self, name: str) -> None:
        player = self.state.learning[name]
        if name in self._evaluations or not self._spec.evaluation.matches or not player.checkpoint:
            return
        if player.checkpoint.weights == player.evaluated_weights:
            return
        subject = Contender(name, weights=player.checkpoint.weights, sides=player.sides)
        self._evaluations[name] = evaluation = EvaluationRound(
            self._spec, self._rules, subject, player.steps, self.state.scripted
        )
        for ticket in evaluation.tickets:
            self._evaluation_tickets.extend(ticket.split(self._ticket_size))

    def _remember(self, tallies: Sequence[Tally]) -> None:
        self.state.payoffs.record(tallies)
        self._happenings.tallies += tallies

    def _check_stop(self) -> None:
        if not self.state.stopped and (reason := stop_reason(self._spec, self.state)):
            self.state.stopped = Stopped(reason=reason, under=self._spec.stop)
