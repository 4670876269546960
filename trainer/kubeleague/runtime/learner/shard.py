"""A learner process as a member of its group."""

import logging
import math
from collections.abc import Callable
from functools import partial

from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.coordinator.coordinator import Coordinator, SupersededError
from kubeleague.runtime.learner.process_group import ProcessGroup
from kubeleague.runtime.learner.rendezvous import GroupLostError
from kubeleague.runtime.messages import Membership
from kubeleague.runtime.stalls import StallWatch
from kubeleague.runtime.telemetry.activity_timer import ActivityTimer
from kubeleague.spec.wire.progress import Activity, ShardProgress

_REPORT_SECONDS = 0.5
# A lost shard causes a failure or two. So many, with the same members and no update, have a cause
# that trying again will not remove.
_MAX_FAILURES = 5

_log = logging.getLogger(__name__)


class Shard:
    """Reports one process to the coordinator, and keeps its `group` as the coordinator has it."""

    def __init__(
        self,
        progress: ShardProgress,
        count: int,
        address: str,
        coordinator: Coordinator,
        timer: ActivityTimer,
        clock: Callable[[], float],
    ) -> None:
        """`count` is the number of shards when none is missing."""
        self.progress, self.count = progress, count
        self.group = ProcessGroup(address, self._is_current)
        self._coordinator, self.timer, self._clock = coordinator, timer, clock
        self._generation, self._reported_at = 0, -math.inf
        self._members: tuple[str, ...] = ()
        self._failures = 0

    def regroup_if_due(self) -> bool:
        """Forms the group again if its members have changed. Returns whether it did."""
        if self._clock() - self._reported_at < _REPORT_SECONDS:
            return False
        if (membership := self._report()).generation == self._generation:
            return False
        if membership.members != self._members:
            self._members, self._failures = membership.members, 0
        name, self._generation = self.progress.name, membership.generation
        self.group.form(membership, partial(self._coordinator.rendezvous, name, self._generation))
        if self.count > 1:
            _log.info("%s is in a group of %d of %d shards.", name, self.group.size, self.count)
        return True

    def report_ready(self) -> None:
        """Tells the coordinator that this shard has its group's state, and can serve actors."""
        self.progress.ready, self._reported_at = True, -math.inf
        self._coordinator.report_shard(self._snapshot())

    def note_update(self) -> None:
        self._failures = 0

    def give_up_group(self, error: GroupLostError) -> None:
        """After a failed collective. The next `regroup_if_due` forms a new group."""
        self.group.close()
        self._failures += 1
        if self._failures >= _MAX_FAILURES:
            shards = ", ".join(self._members)
            raise KubeLeagueError(f"the shards {shards} cannot exchange data: {error}")
        self._coordinator.regroup(self.progress.name, self._generation)
        self._reported_at = -math.inf

    def charge(self, activity: Activity, waited_as: Activity = "synchronizing") -> None:
        """Like `ActivityTimer.charge`, but any time spent waiting for other shards is set apart."""
        self.timer.charge(activity)
        if seconds := self.group.take_seconds_waited():
            self.timer.move(seconds, activity, waited_as)

    def _is_current(self) -> bool:
        # Waiting for another shard is no hang of this one, so this restarts its stopwatch.
        watch = StallWatch.latest
        membership = watch.untimed(self._report) if watch else self._report()
        return membership.generation == self._generation

    def _report(self) -> Membership:
        self._reported_at = self._clock()
        if (membership := self._coordinator.report_shard(self._snapshot())) is None:
            raise SupersededError(f"another learner has taken the place of {self.progress.name}")
        return membership

    def _snapshot(self) -> ShardProgress:
        return self.progress.model_copy(update={"seconds": dict(self.timer.seconds)})
