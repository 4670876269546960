"""A league's coordinator."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from kubeleague.errors import KubeLeagueError
from kubeleague.league.state import Clone
from kubeleague.league.tickets import Ticket
from kubeleague.runtime.coordinator.actor_registry import ActorRegistry, report_pause
from kubeleague.runtime.coordinator.league_progress import league_progress
from kubeleague.runtime.coordinator.league_store import LeagueStore, PreparedEdit
from kubeleague.runtime.coordinator.match_shares import MatchShares
from kubeleague.runtime.coordinator.shard_registry import ShardRegistry
from kubeleague.runtime.coordinator.step_rate import StepRate
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.messages import (
    ActorOrders,
    ActorReport,
    CheckpointData,
    HangResponse,
    LearnerAddress,
    LearnerOrders,
    Membership,
    Registration,
)
from kubeleague.spec.wire.progress import LearnerProgress, Progress, ShardProgress, Stage
from kubeleague.store.record import WriterId
from kubeleague.store.retry import clock_without_outages

# The longest time between saves, which show that the writer is alive. Checkpoints also cause one.
LONGEST_SAVE_INTERVAL = 45
# An edit waits this long for the learners to save.
_EDIT_TIMEOUT = 60
# With many actors, one ticket lasts for several reports. More would only flood the run's start.
_MANY_ACTORS, _TICKETS_PER_REPORT_WITH_MANY = 100, 1


class SupersededError(KubeLeagueError):
    """Another learner has registered for the same player, or the league has been edited."""


@dataclass
class _LearnerEntry:
    """The record of one player's leader. It is `active` until it saves its last checkpoint."""

    address: LearnerAddress
    continues_since: int = 0
    progress: LearnerProgress | None = None
    matches_at_once: int | None = None
    active: bool = True


class Coordinator:
    """The centre of a league: it owns the state, hands out tickets and alone writes the store.

    It answers one call at a time. A call that changes the pool saves before it returns, so no
    worker hears of a snapshot that could still be lost.
    """

    def __init__(
        self,
        config: LeagueConfig,
        store: str,
        identity: WriterId,
        take_over: bool,
        clock: Callable[[], float] = clock_without_outages,
        expected_store: str | None = None,
    ) -> None:
        self._config, self._clock = config, clock
        self._store = LeagueStore(config, store, identity, take_over, expected_store)
        self._plan = config.plan(self._store.league.state)
        self._began_stopped = self._plan.state.stopped is not None
        self._actors, self._shards = ActorRegistry(), ShardRegistry()
        self._step_rate = StepRate()
        self._learners: dict[str, _LearnerEntry] = {}
        self._saved_at = clock()
        self._counted_until: float | None = None
        self._halt_by: float | None = None
        self._edit: tuple[PreparedEdit, float] | None = None
        self._closed = False

    def config(self) -> LeagueConfig:
        return self._config

    def revision(self) -> int:
        return self._config.revision

    # Actors call these.

    def report(self, report: ActorReport) -> ActorOrders:
        now, revision = self._clock(), self._config.revision
        self._actors.record_report(report, report.results.steps, now)
        if self._closed or report.revision != revision:
            return ActorOrders([], {}, math.inf, revision, self._actors.pause)
        if report.results.steps and self._counted_until is None:
            self._counted_until = now
        self._record(report)

        learners = self._learners_for(report.actor) if self._stage() == "training" else {}
        current = {name: address.incarnation for name, address in learners.items()}
        trainable = [name for name, _ in report.connected.items() & current.items()]
        shares = self._match_shares()
        share = shares.of(self._actors.rank(report.actor))
        reporting = shares.training_actors if share else shares.actors
        return ActorOrders(
            self._assign_tickets(report, trainable if share else [], share, reporting),
            learners,
            self._plan.steps_to_next_event() / shares.training_actors,
            revision,
            report_pause(reporting),
            training_matches=share,
        )

    def weights(self, file: str) -> bytes:
        return self._store.weights(file)

    def keep_alive(self, actor: str) -> None:
        self._actors.keep_alive(actor, self._clock())

    def remove_worker(self, worker: str) -> None:
        """A player's entry stays while one of its shards is left to take it over."""
        self._actors.remove_worker(worker)
        players = self._shards.remove(worker)
        for player, entry in list(self._learners.items()):
            is_affected = entry.address.name == worker or player in players
            if is_affected and not self._shards.trains(player):
                del self._learners[player]

    # Every learner process calls these. See `ShardRegistry`.

    def join_group(self, shard: ShardProgress, gpu: str | None, revision: int) -> None:
        self._check_revision(revision)
        self._shards.join(shard, gpu)

    def leave_group(self, name: str) -> None:
        self._shards.remove(name)

    def report_shard(self, shard: ShardProgress) -> Membership | None:
        return self._shards.report(shard)

    def regroup(self, name: str, generation: int) -> None:
        self._shards.regroup(name, generation)

    def rendezvous(
        self, name: str, generation: int, values: dict[str, bytes]
    ) -> dict[str, bytes] | None:
        return self._shards.rendezvous(name, generation, values)

    def registration(self, player: str) -> Registration:
        """The player's last checkpoint, and all else that a learner needs to train from it."""
        if (entry := self._learners.get(player)) is None:
            raise SupersededError("the league has been edited")
        state = self._plan.state.learning[player]
        return Registration(
            entry.address.incarnation,
            self._store.read_checkpoint(state.checkpoint) if state.checkpoint else None,
            state.schedule_steps,
            entry.continues_since,
            dict(state.tuned),
            is_cloning=state.is_cloning,
            teacher=self._plan.teacher_of(player),
            clone=self._store.weights(state.clone.weights) if state.clone else None,
        )

    # The leader of a player's shards calls these.

    def register(self, player: str, name: str, revision: int = 0, held: int = 0) -> Registration:
        """`held` is the incarnation whose state the learner has, if it has been a shard before."""
        self._check_revision(revision)
        state, entry = self._plan.state.learning[player], self._learners.get(player)
        since = None
        if entry and entry.address.incarnation == state.incarnation:  # No reset is under way.
            since = entry.continues_since if held >= entry.continues_since else None
        state.incarnation += 1
        return self._assign(player, name, since)

    def report_progress(
        self, incarnation: int, progress: LearnerProgress, matches_at_once: int | None = None
    ) -> LearnerOrders:
        learner = self._learner(progress.player, incarnation)
        # A loss may overflow although the weights stay finite, and JSON has no NaN or infinity.
        progress.metrics = {n: v for n, v in progress.metrics.items() if math.isfinite(v)}
        learner.progress, learner.matches_at_once = progress, matches_at_once
        player = self._plan.state.learning[progress.player]
        if player.is_cloning and progress.updates and self._counted_until is None:
            self._counted_until = self._clock()  # Cloning recorded play takes time, but no steps.
        if "entropy" in progress.metrics:
            player.entropy = progress.metrics["entropy"]
            player.normalized_entropy = progress.metrics.get("normalized_entropy")
        return LearnerOrders(
            actors=self._match_shares().training_actors,
            steps=player.schedule_steps,
            wants_new_weights=self._plan.wants_weights(progress.player),
            stop=self._stage() != "training",
        )

    def draw_tickets(self, player: str, incarnation: int, matches: int) -> list[Ticket]:
        self._learner(player, incarnation)
        return self._plan.draw_tickets(player, matches)

    def replace_diverged(self, player: str, incarnation: int) -> Registration | None:
        """Restarts a diverged player from another member of its population, if there is one."""
        learner = self._learner(player, incarnation)
        if self._closed or not self._plan.replace_diverged(player):
            return None
        self._save()
        return self._assign(player, learner.address.name)

    def save_checkpoint(
        self, player: str, incarnation: int, data: CheckpointData, last: bool
    ) -> Registration | None:
        """Returns a new registration if the player has just been reset or replaced."""
        learner = self._learner(player, incarnation)
        learner.active = not last
        if not self._closed:
            checkpoint, clone = self._store.add_checkpoint(data), None
            if data.ends_cloning:
                metrics = learner.progress.metrics if learner.progress else {}
                clone = Clone(weights=checkpoint.weights, accuracy=metrics.get("held_out_accuracy"))
            self._plan.receive(player, checkpoint, last=last, clone=clone)
            self._save()
        if last or self._plan.state.learning[player].incarnation == incarnation:
            return None
        return self._assign(player, learner.address.name)

    # The process that runs the league calls these.

    def edit(self, config: LeagueConfig) -> None:
        """Applies a new manifest once the learners have saved. Raises if the store refuses it."""
        self._edit = self._store.prepare(config), self._clock() + _EDIT_TIMEOUT

    def report_hang(self, worker: str, seconds: float, is_frozen: bool = False) -> HangResponse:
        if is_frozen and self._shards.has_peers(worker):
            return "replace"  # Nothing is lost with it, and the other shards are waiting for it.
        now, leaders = self._clock(), (entry.address.name for entry in self._learners.values())
        is_learner = worker in leaders or self._shards.has(worker)
        if not is_learner:
            self._actors.note_hang(now)
            if self._counted_until is None:
                self._counted_until = now
        if self.time_left():
            return "wait"
        has_other_actors = self._actors.silence(now) < seconds / 2 + self._actors.pause
        is_closing = self._closed or self._halt_by is not None
        return "replace" if is_learner or has_other_actors or is_closing else "end"

    def time_left(self) -> float:
        """A run that only plays the last matches of an earlier run has no time limit."""
        limit, state, since = self._config.spec.stop.seconds, self._plan.state, self._counted_until
        if self._halt_by is not None:
            return 0
        if state.stopped:
            return 0 if state.stopped.reason == "seconds" and not self._began_stopped else math.inf
        uncounted = 0 if since is None else self._clock() - since
        return max(0, (limit or math.inf) - state.seconds - uncounted)

    def halt(self, timeout: float) -> None:
        """Stops training. The store closes when the learners have saved, or after `timeout`."""
        if self._halt_by is None:
            self._halt_by = self._clock() + timeout

    def progress(self) -> Progress:
        now = self._clock()
        self._count_time(now)
        self._actors.remove_silent(now)
        self._edit_if_due(now)
        if not self._closed:
            self._save_if_due(now)

        stage, state = self._stage(), self._plan.state
        speed = self._step_rate.read(now, state.steps) if stage == "training" else 0.0
        played = speed * state.matches / max(1, state.steps)
        self._plan.sizer.record_throughput(
            self._match_shares().training_actors, played, self._actors.capacity
        )
        return league_progress(
            self._config,
            self._plan,
            stage,
            speed,
            learners=self._learner_progress(),
            shards=self._shards.shards,
            actor_steps=self._actors.actor_steps,
            actor_seconds=dict(self._actors.actor_seconds),
            saved_at=self._store.saved_at,
            store_id=self._store.store_id,
            store_warning=self._store.warning,
            resumed_from_steps=self._store.resumed_from_steps,
        )

    def _stage(self) -> Stage:
        if self._closed:
            return "finished" if self._plan.done else "halted"
        if self._halt_by is not None:
            return "halting"
        if self._edit:
            return "reloading"
        return "finishing" if self._plan.state.stopped else "training"

    def _record(self, report: ActorReport) -> None:
        results, state = report.results, self._plan.state
        if results.steps:
            connected, players = report.connected, state.learning
            reset = {name for name in players if connected.get(name) != players[name].incarnation}
            self._plan.record_training(
                results.steps,
                results.own_steps,
                results.tallies,
                results.summaries,
                reset,
                results.by_task,
            )
        state.cooperation.add(results.cooperation)
        self._stop_rating_if_cooperative()
        frozen_before = len(state.frozen)
        for ticket_id, completed in results.completed.items():
            if ticket := self._actors.complete_ticket(ticket_id, report.actor):
                self._plan.record(ticket, completed.matches, completed.summaries)
        if len(state.frozen) > frozen_before:
            self._save()

    def _stop_rating_if_cooperative(self) -> None:
        config = self._config.if_cooperative
        if config and self._plan.state.cooperation.shows_cooperation and not self._edit:
            config = config.model_copy(update={"settings": self._config.settings})
            self._edit = PreparedEdit(config, {}, ends_contest=True), self._clock() + _EDIT_TIMEOUT

    def _match_shares(self) -> MatchShares:
        limits = [e.matches_at_once for e in self._learners.values() if e.matches_at_once]
        actors, slots = self._actors.actor_count, self._config.slots
        least = self._config.spec.actors.matches or 0
        return MatchShares(max(sum(limits), least) if limits else actors * slots, actors, slots)

    def _assign_tickets(
        self, report: ActorReport, trainable: list[str], share: int, reporting: int
    ) -> list[Ticket]:
        """The actor plays `share` training matches at once. `reporting` actors report as often."""
        tickets: list[Ticket] = []
        wanted = report.tickets_wanted
        if reporting >= _MANY_ACTORS:
            wanted = min(wanted, _TICKETS_PER_REPORT_WITH_MANY)
        while len(tickets) < wanted and self._stage() in ("training", "finishing"):
            ticket = self._actors.next_lost_ticket() or self._plan.next_ticket(trainable)
            if ticket is None:
                break
            if ticket.purpose == "training":
                # With a small share, a full ticket would keep the actor with old opponents.
                count = max(len(ticket.lineups), ticket.count * share // self._config.slots)
                ticket = replace(ticket, count=min(ticket.count, count))
            self._actors.assign(ticket, report.actor)
            tickets.append(ticket)
        return tickets

    def _assign(self, player: str, name: str, continues_since: int | None = None) -> Registration:
        """Makes a learner the leader for the player's present incarnation."""
        address = LearnerAddress(name, self._plan.state.learning[player].incarnation)
        entry = self._learners.setdefault(player, _LearnerEntry(address))
        entry.address, entry.active = address, True
        entry.continues_since = continues_since or address.incarnation
        return self.registration(player)

    def _check_revision(self, revision: int) -> None:
        if revision != self._config.revision:
            raise SupersededError("the league has been edited")

    def _learner(self, player: str, incarnation: int) -> _LearnerEntry:
        learner = self._learners.get(player)
        if learner is None or learner.address.incarnation != incarnation:
            raise SupersededError(f"another learner has taken over {player}")
        return learner

    def _active_learners(self) -> dict[str, LearnerAddress]:
        return {name: learner.address for name, learner in self._learners.items() if learner.active}

    def _learners_for(self, actor: str) -> dict[str, LearnerAddress]:
        place, shards = self._actors.place(actor), self._config.spec.learners.shards
        return {
            player: replace(
                leader, name=self._shards.for_actor(player, place, shards) or leader.name
            )
            for player, leader in self._active_learners().items()
        }

    def _learner_progress(self) -> list[LearnerProgress]:
        return [learner.progress for learner in self._learners.values() if learner.progress]

    def _count_time(self, now: float) -> None:
        """Training time counts from the first step, but only while an actor and a learner exist."""
        has_workers = self._actors.has_actors(now) and self._active_learners()
        if self._stage() != "training" or not has_workers:
            self._counted_until = None
        elif self._counted_until is not None:
            self._plan.record_time(now - self._counted_until)
            self._counted_until = now

    def _edit_if_due(self, now: float) -> None:
        if self._edit is None or self._halt_by is not None:
            return
        edit, deadline = self._edit
        if self._active_learners() and now < deadline:
            return
        self._save()
        self._store.apply(edit)
        self._config = edit.config.model_copy(update={"revision": self._config.revision + 1})
        self._plan = self._config.plan(self._store.league.state)
        self._began_stopped &= self._plan.state.stopped is not None
        self._actors.cancel_tickets()
        self._shards.clear()
        self._learners, self._edit, self._closed = {}, None, False
        self._save()

    def _save_if_due(self, now: float) -> None:
        halted = self._halt_by is not None and (now >= self._halt_by or not self._active_learners())
        if self._plan.done or halted:
            self._save(closed=True)
            self._closed = True
        elif now - self._saved_at >= LONGEST_SAVE_INTERVAL:
            self._save()

    def _save(self, *, closed: bool = False) -> None:
        events = self._plan.take_events()
        files = self._plan.files | self._actors.files
        if self._edit:
            files |= {imported.weights for imported in self._edit[0].imports.values()}
        self._store.save(events, self._learner_progress(), files, closed=closed)
        self._saved_at = self._clock()
