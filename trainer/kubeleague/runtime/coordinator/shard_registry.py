"""The coordinator's list of learner processes, and of the groups that they form.

The processes that train the same players are the *shards* of one group. Each change of its members
starts a new *generation*, for which they connect to each other again.
"""

import itertools
from dataclasses import dataclass, field

from kubeleague.runtime.messages import Membership
from kubeleague.spec.wire.progress import ShardProgress


@dataclass
class _Group:
    """`members` are in the order in which they joined, so the first has trained for longest."""

    generation: int = 0
    members: dict[str, ShardProgress] = field(default_factory=dict)
    rendezvous: dict[str, bytes] = field(default_factory=dict)


class ShardRegistry:
    """Tells each shard its place in its group, and each actor the shard that it sends to."""

    def __init__(self) -> None:
        self._groups: dict[tuple[str, ...], _Group] = {}
        self._gpus: dict[str, str | None] = {}
        self._generations = itertools.count(1)

    @property
    def shards(self) -> list[ShardProgress]:
        groups = (group.members.values() for group in self._groups.values())
        return sorted(itertools.chain(*groups), key=lambda shard: (shard.players, shard.shard))

    def join(self, shard: ShardProgress, gpu: str | None) -> None:
        """The newcomer replaces any member with the same shard number."""
        group = self._groups.setdefault(tuple(shard.players), _Group())
        others = {name: each for name, each in group.members.items() if each.shard != shard.shard}
        group.members, self._gpus[shard.name] = others | {shard.name: shard}, gpu
        self._start_generation(group)

    def remove(self, name: str) -> list[str]:
        """Returns the players that the shard trained."""
        if (group := self._group_of(name)) is None:
            return []
        self._start_generation(group)
        return group.members.pop(name).players

    def clear(self) -> None:
        self._groups, self._gpus = {}, {}

    def report(self, shard: ShardProgress) -> Membership | None:
        """None if the shard is no member any more."""
        if (group := self._group_of(shard.name)) is None:
            return None
        group.members[shard.name] = shard
        names, gpus = tuple(group.members), {self._gpus[name] for name in group.members} - {None}
        return Membership(group.generation, names.index(shard.name), names, len(gpus) == len(names))

    def regroup(self, name: str, generation: int) -> None:
        """Starts a new generation after a failure in this one, unless that has happened already."""
        if (group := self._group_of(name)) and group.generation == generation:
            self._start_generation(group)

    def rendezvous(
        self, name: str, generation: int, values: dict[str, bytes]
    ) -> dict[str, bytes] | None:
        """Adds the shard's values, and returns those of all. None if the generation is over."""
        if (group := self._group_of(name)) is None or group.generation != generation:
            return None
        group.rendezvous = group.rendezvous | values
        return group.rendezvous

    def has(self, name: str) -> bool:
        return self._group_of(name) is not None

    def has_peers(self, name: str) -> bool:
        """Whether another shard could carry on with this one's players."""
        group = self._group_of(name)
        return any(s.ready and s.name != name for s in group.members.values()) if group else False

    def trains(self, player: str) -> bool:
        return any(player in players and group.members for players, group in self._groups.items())

    def for_actor(self, player: str, place: int, shards: int) -> str | None:
        """The name of a ready shard. An actor gets another only while its own is missing."""
        group = next((group for players, group in self._groups.items() if player in players), None)
        ready = {s.shard: s.name for s in group.members.values() if s.ready} if group else {}
        turn, own = divmod(place, shards)
        return ready.get(own, list(ready.values())[turn % len(ready)]) if ready else None

    def _group_of(self, name: str) -> _Group | None:
        return next((group for group in self._groups.values() if name in group.members), None)

    def _start_generation(self, group: _Group) -> None:
        group.generation, group.rendezvous = next(self._generations), {}
