from collections import Counter, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from kubeleague.league.curriculum.curriculum import curriculum_for
from kubeleague.league.curriculum.results import TaskTally
from kubeleague.league.evaluation import EvaluationRound
from kubeleague.league.history import HistoryEvents
from kubeleague.league.matchmaking.lineups import Matchup
from kubeleague.league.matchmaking.matchmaker import Matchmaker
from kubeleague.league.matchmaking.opponent_view import OpponentView
from kubeleague.league.matchmaking.strategies import Ladder
from kubeleague.league.pool.population import Population
from kubeleague.league.pool.resets import Resets
from kubeleague.league.pool.retirement import trim_pool
from kubeleague.league.pool.snapshot_gates import snapshot_is_due, steps_to_gate
from kubeleague.league.ratings.bradley_terry import ANCHOR_RATING
from kubeleague.league.ratings.playoff import Playoff
from kubeleague.league.ratings.rating_matches import RatingMatches
from kubeleague.league.results import Matches, Tally, merge, tally
from kubeleague.league.rules import GameRules
from kubeleague.league.state import Checkpoint, Clone, LeagueState
from kubeleague.league.stopping import steps_left, stop_reason
from kubeleague.league.summaries import SummaryTotals
from kubeleague.league.ticket_size import TicketSizer
from kubeleague.league.tickets import PlayerRef, Ticket, draw_first_seed
from kubeleague.league.warnings import add_recent_results
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.curriculum import TaskSpec
from kubeleague.spec.sections.scripts import split_search
from kubeleague.spec.wire.summary import Summaries, add_to

# Repeats show only among several matches of one lineup.
_MIN_PLAYOFF_TICKET = 16


class LeaguePlan:
    """Decides what a league does next. It writes tickets (orders for matches), records their
    results, takes snapshots, starts evaluations, and knows when the league is done."""

    def __init__(
        self,
        spec: LeagueSpec,
        state: LeagueState,
        rules: GameRules,
        ticket_size: int,
        tasks_from_file: Sequence[TaskSpec] = (),
    ) -> None:
        state.apply_spec(spec, rules.tied_sides)
        if rules.has_winner and state.frozen[state.anchor].rating not in (None, ANCHOR_RATING):
            state.refit(len(rules.sides))  # Another player has become the anchor.
        trim_pool(spec, state, rules.has_winner)
        self.state = state
        self.sizer = TicketSizer(ticket_size)
        self._spec, self._rules = spec, rules
        self._listed = {player.name for player in spec.players}
        self._ratings = RatingMatches(spec, state, rules)
        self._playoff = Playoff(spec, state, rules, self._ratings)
        self._matchmakers = {
            player.name: Matchmaker(OpponentView(player.name, spec, state, rules))
            for player in spec.learning_players
        }
        self.curricula = {
            name: curriculum_for(spec.curriculum, tasks_from_file, state, name)
            for name in self._matchmakers
            if spec.curriculum
        }
        self._resets = Resets(spec)
        self._population = Population(spec, state, rules.has_winner)
        self._evaluations: dict[str, EvaluationRound] = {}
        self._queued: deque[Ticket] = deque()
        """The tickets of evaluations and of the playoff, which go before all others."""

        self._events = HistoryEvents()
        self._still_learning = set(self._matchmakers)
        self._turns = deque(self._matchmakers.values())
        self._check_stop()
        if state.stopped:
            for player in spec.learning_players:
                if checkpoint := state.learning[player.name].checkpoint:
                    self.receive(player.name, checkpoint, last=True)

    @property
    def done(self) -> bool:
        return self._is_ready_for_playoff and self._playoff.is_over

    @property
    def files(self) -> set[str]:
        """The store's files that are still needed."""
        evaluated = (evaluation.subject.weights for evaluation in self._evaluations.values())
        return self.state.files | {weights for weights in evaluated if weights}

    def next_ticket(self, trainable: Collection[str]) -> Ticket | None:
        """The most urgent ticket for an actor that can reach the learners of `trainable`."""
        random = np.random.default_rng([self._spec.seed, self.state.tickets])
        if self._queued:
            ticket: Ticket | None = self._queued.popleft()
        else:
            ticket = self._ratings.next_ticket(random, self._ticket_size)
            ticket = ticket or self._training_ticket(trainable, random)
        if ticket is None:
            return None
        self.state.tickets += 1
        return replace(ticket, id=self.state.tickets)

    def draw_tickets(self, name: str, matches: int) -> list[Ticket]:
        """Tickets for at least `matches` training matches, for an algorithm that schedules them."""
        matchmaker, counts = self._matchmakers[name], Counter[Matchup]()
        random = np.random.default_rng([self._spec.seed, self.state.tickets])
        self.state.tickets += 1
        while counts.total() < matches:
            matchup = matchmaker.matchup(random)
            matchup = replace(matchup, lineups=tuple(sorted(matchup.lineups)))
            counts[matchup] += len(matchup.lineups)
        tickets = []
        for matchup, count in counts.items():
            players, lineups, seed = matchup.player_refs, matchup.lineups, draw_first_seed(random)
            ticket = Ticket("training", players, lineups, count, seed, trainees=(name,))
            tickets.append(self._with_tasks_and_rewards(ticket, name, random))
        return tickets

    def record_training(
        self,
        steps: int,
        own_steps: Mapping[str, int],
        tallies: Sequence[Tally],
        summaries: Summaries,
        restarted: Collection[str] = (),
        by_task: Sequence[TaskTally] = (),
    ) -> None:
        """Records finished training matches. The players in `restarted` have been reset since they
        played them, so these matches do not count toward their win rates."""
        if self.state.stopped:
            return
        self.state.steps += steps
        matches = sum(part.matches for part in tallies)
        self.state.matches += matches
        self._ratings.add_budget(matches / self.sizer.load_factor)
        for player, count in own_steps.items():
            self.state.learning[player].steps += count
        self._events.tallies += tallies
        tallies = [part for part in tallies if not any(p in restarted for p in part.lineup)]
        self.state.payoffs.record(tallies, self._spec.pool.decay)
        for name, matchmaker in self._matchmakers.items():
            if played := [part for part in tallies if name in part.lineup]:
                learner = self.state.learning[name]
                learner.matches_since_snapshot += sum(part.matches for part in played)
                matchmaker.strategy.record_results(played)
            if name in summaries and name not in restarted:
                add_recent_results(self.state.learning[name], summaries[name])
        for player, task, sums in by_task:
            if player not in restarted:
                self.curricula[player].record(task, sums)
        for curriculum in self.curricula.values():
            curriculum.advance()
        add_to(self._events.summaries.setdefault("training", {}), summaries)
        self._check_stop()

    def record_time(self, seconds: float) -> None:
        if not self.state.stopped:
            self.state.seconds += seconds
            self._check_stop()

    def record(self, ticket: Ticket, matches: Matches, summaries: Summaries) -> None:
        """Records all the matches of an evaluation or rating ticket. Call it once per ticket."""
        tallies = tally(ticket, matches)
        self._events.tallies += tallies
        if ticket.purpose == "rating":
            self._ratings.record(ticket, matches, tallies)
            self._population.rank_members(self._random_for(ticket.id))
        else:
            self._record_evaluation(ticket, matches, summaries)
        self._advance_playoff()

    def wants_weights(self, player: str) -> bool:
        return (
            self._snapshot_is_due(player)
            or self._resets.awaits_checkpoint_of(player)
            or self._evaluation_is_due(player)
            or self.state.learning[player].is_to_copy is not None
            or self._awaited_clone(player) is not None
        )

    def receive(
        self, name: str, checkpoint: Checkpoint, *, last: bool, clone: Clone | None = None
    ) -> None:
        """Records a learner's checkpoint. After the `last` one, the learner trains no more. With a
        `clone`, the checkpoint completes the player's imitation.

        If the player is now reset or copies another, its checkpoint and its incarnation change.
        """
        player = self.state.learning[name]
        if self._spec.player(name).only_clones and not player.is_cloning:
            checkpoint = Checkpoint(weights=checkpoint.weights)  # An edit may add `ppo`.
        player.checkpoint, player.start = checkpoint, player.start or checkpoint.weights
        self._resets.record_checkpoint(name)
        if player.is_cloning:
            self._end_cloning_if_due(name, clone)
        last = last and self.state.stopped is not None
        if last:
            self._still_learning.discard(name)
        has_learnt = player.steps > 0 or self._spec.player(name).imitation is not None
        is_due = has_learnt if last else self._snapshot_is_due(name)
        was_frozen = is_due and self._take_snapshot(name, checkpoint.weights, player.steps)
        if last or clone or self._evaluation_is_due(name):
            self._evaluate(name)
        if not self.state.stopped:
            self._restart_if_due(name, was_frozen)
        self._advance_playoff()

    def teacher_of(self, name: str) -> PlayerRef | None:
        """The teacher of a player that is cloning."""
        imitation = self._spec.player(name).imitation
        if not (imitation and imitation.teacher and self.state.learning[name].is_cloning):
            return None
        teacher, simulations = split_search(imitation.teacher)
        frozen = self.state.frozen.get(teacher)
        ref = frozen.ref if frozen else PlayerRef(teacher, script=teacher)
        return ref if simulations is None else ref.with_search(simulations)

    def replace_diverged(self, name: str) -> bool:
        """Makes a diverged player copy another member of its population. False if it cannot."""
        random = self._random_for(self.state.learning[name].incarnation)
        if weight_copy := self._population.replace_diverged(name, random):
            self._events.successions.append(weight_copy)
            if evaluation := self._evaluations.get(name):
                evaluation.is_current = False
        return weight_copy is not None

    def steps_to_next_event(self) -> float:
        """How far training may run unreported before a snapshot, evaluation or stop is late."""
        distances, period = [steps_left(self._spec, self.state)], self._spec.evaluation.every_steps
        for matchmaker in self._matchmakers.values():
            view = matchmaker.view
            distances += [steps_to_gate(view), period - view.learner.steps % period]
        return min(distances)

    def summary_totals(self) -> SummaryTotals:
        """The totals of the players' match summaries, including training since the last save."""
        unsaved = self._events.summaries.get("training", {})
        return self.state.ledger.including(unsaved, self._listed)

    def take_events(self) -> HistoryEvents:
        events, self._events = self._events, HistoryEvents()
        events.tallies = merge(events.tallies)
        # Not at retirement, since the results of a player's last matches arrive after that.
        self.state.payoffs.forget({p.name for p in self.state.frozen.values() if p.retired})
        self.state.ledger.add({"training": events.summaries.get("training", {})}, self._listed)
        return events

    @property
    def _ticket_size(self) -> int:
        return self.sizer.min_size * self.sizer.factor(len(self.state.frozen))

    @property
    def _is_ready_for_playoff(self) -> bool:
        if not self.state.stopped or self._still_learning or self._evaluations:
            return False
        return self._ratings.complete

    def _advance_playoff(self) -> None:
        if not self._is_ready_for_playoff:
            return
        self._ratings.refit_if_stale()
        if not self._playoff.is_over:
            for ticket in self._playoff.next_round(self._random_for(0)):
                self._queued.extend(ticket.split(max(self.sizer.min_size, _MIN_PLAYOFF_TICKET)))

    def _record_evaluation(self, ticket: Ticket, matches: Matches, summaries: Summaries) -> None:
        player = self.state.learning[ticket.player_refs[0].name]
        finished = self._evaluations[player.name]
        if retry := finished.record(ticket, matches, summaries):
            self._queued.extend(retry.split(self.sizer.min_size))
        if (evaluation := finished.result()) is None:
            return
        del self._evaluations[player.name]
        for whole, results, _ in finished.played.values() if finished.is_current else ():
            self.state.payoffs.record(tally(whole, results), self._spec.pool.decay)
        player.evaluation, player.evaluated_weights = evaluation, finished.subject.weights
        self.state.ledger.add({"evaluation": finished.summaries}, self._listed)
        add_to(self._events.summaries.setdefault("evaluation", {}), finished.summaries)
        self._events.evaluations.append(evaluation)
        ladder = self._ladder(player.name)
        if ladder and not self.state.stopped and ladder.climb(evaluation):
            assert finished.subject.weights is not None
            self._take_snapshot(player.name, finished.subject.weights, evaluation.steps)
        if finished.is_as_in_training and self._rules.has_winner:
            self._ratings.record_evaluation(finished.played.values())
        self._check_stop()
        self._population.rank_members(self._random_for(ticket.id))
        if player.name not in self._still_learning:
            self._evaluate(player.name)

    def _training_ticket(
        self, trainable: Collection[str], random: np.random.Generator
    ) -> Ticket | None:
        for _ in range(0 if self.state.stopped else len(self._turns)):
            self._turns.rotate(-1)
            matchmaker = self._turns[0]
            if not matchmaker.view.learns_from_any_match(matchmaker.view.name):
                continue
            matchup = matchmaker.matchup(random)
            order = random.permutation(len(matchup.lineups))
            lineups = tuple(matchup.lineups[index] for index in order)
            players, size, seed = matchup.player_refs, self._ticket_size, draw_first_seed(random)
            trainees = matchmaker.trainees(matchup)
            ticket = Ticket("training", players, lineups, size, seed, trainees=trainees)
            if ticket.live_players <= set(trainable):
                return self._with_tasks_and_rewards(ticket, matchmaker.view.name, random)
        return None

    def _with_tasks_and_rewards(
        self, ticket: Ticket, player: str, random: np.random.Generator
    ) -> Ticket:
        curriculum, steps = self.curricula.get(player), self.state.learning[player].schedule_steps
        weights = tuple(term.weight_at(steps) for term in self._spec.game.rewards)
        tasks = curriculum.draw(random) if curriculum else ()
        return replace(ticket, tasks=tasks, reward_weights=weights)

    def _awaited_clone(self, name: str) -> Clone | None:
        """The main player's finished clone, if this exploiter has not yet started from it."""
        if not self.state.learning[name].is_cloning:
            return None
        cloner = self._spec.cloner_for(self._spec.player(name))
        return self.state.learning[cloner.name].clone if cloner else None

    def _end_cloning_if_due(self, name: str, own: Clone | None) -> None:
        if own:
            self._take_snapshot(name, own.weights, self.state.learning[name].steps)
        if clone := own or self._awaited_clone(name):
            self.state.end_cloning(name, clone)
            self._check_stop()

    def _restart_if_due(self, name: str, was_frozen: bool) -> None:
        view = self._matchmakers[name].view
        random = self._random_for(view.learner.steps)
        weights = self._resets.draw(view, random) if was_frozen else None
        if weight_copy := self._population.copy_into(name, random):
            self._events.successions.append(weight_copy)
        elif weights:
            self.state.reset(name, weights)
        if (weight_copy or weights) and (evaluation := self._evaluations.get(name)):
            evaluation.is_current = False

    def _random_for(self, occasion: int) -> np.random.Generator:
        return np.random.default_rng([self._spec.seed, self.state.tickets, occasion])

    def _snapshot_is_due(self, name: str) -> bool:
        matchmaker = self._matchmakers[name]
        if matchmaker.view.learner.is_cloning:  # The finished clone is its first snapshot.
            return False
        return snapshot_is_due(matchmaker) and self._resets.prepare(matchmaker.view.spec)

    def _take_snapshot(self, name: str, weights: str, steps: int) -> bool:
        newest = self.state.newest_snapshot(name)
        pool_is_full = len(self.state.pool) >= (self._spec.stop.pool_size or float("inf"))
        if pool_is_full or (newest and newest.weights == weights):
            return False
        simulations = self._spec.player(name).algorithm_settings.simulations_at_play
        self.state.take_snapshot(name, weights, steps, simulations)
        trim_pool(self._spec, self.state, self._rules.has_winner)
        self._check_stop()
        return True

    def _ladder(self, player: str) -> Ladder | None:
        strategy = self._matchmakers[player].strategy
        return strategy if isinstance(strategy, Ladder) else None

    def _evaluation_is_due(self, name: str) -> bool:
        if name in self._evaluations or not self._spec.evaluation.matches:
            return False
        player, period = self.state.learning[name], self._spec.evaluation.every_steps
        since = player.evaluation.steps if player.evaluation else 0
        return player.steps // period > since // period

    def _evaluate(self, name: str) -> None:
        player = self.state.learning[name]
        if name in self._evaluations or not self._spec.evaluation.matches or not player.checkpoint:
            return
        if player.checkpoint.weights == player.evaluated_weights:
            return
        subject = PlayerRef(name, weights=player.checkpoint.weights, sides=player.sides)
        ladder, listed, repeats = self._ladder(name), self.state.listed, self._ratings.repeats
        rung = ladder.rung() if ladder else None
        self._evaluations[name] = evaluation = EvaluationRound(
            self._spec, self._rules, subject, player.steps, listed, repeats, rung
        )
        for ticket in evaluation.tickets.values():
            self._queued.extend(ticket.split(self.sizer.min_size))

    def _check_stop(self) -> None:
        if not self.state.stopped and (reason := stop_reason(self._spec, self.state)):
            self.state.stop(reason, self._spec.stop)
