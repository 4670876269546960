"""The sections about snapshots: when one is taken, what follows it, and how long it stays."""

from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import Field, model_validator

from kubeleague.spec.base import Count, FieldError, Section, Share
from kubeleague.spec.sections.opponents import PlayerOrSnapshot

_MIN_STEPS, _WIN_RATE = 250_000, 0.7


@dataclass(frozen=True)
class Gate:
    """The rule for when a player takes a snapshot: a `snapshot` section with defaults filled in."""

    every_steps: int | None
    win_rate: float | None = None
    min_steps: int = 0
    slows_with_age: bool = field(default=False, compare=False)


class SnapshotSpec(Section):
    """When a snapshot (a frozen copy of the player) joins the pool. One is also taken when training
    ends. Default: `minSteps: 250000`, with growing intervals after 50M steps."""

    every_steps: Count | None = None
    """The player's own steps between snapshots. With `winRate`, this is the longest interval.
    Default: twice `minSteps`."""

    win_rate: Share | None = None
    """A snapshot is taken once the player's win rate passes this against every opponent that its
    role or strategy must beat. Default: 0.7 if `minSteps` is given."""

    min_steps: Count | None = None
    """The minimum of the player's own steps between two snapshots that `winRate` triggers."""

    min_matches: Count = 50
    """The minimum number of matches against an opponent before its win rate counts."""

    @property
    def gate(self) -> Gate:
        if self.min_steps is None and (self.every_steps or self.win_rate is not None):
            return Gate(self.every_steps, self.win_rate)
        min_steps = self.min_steps or _MIN_STEPS
        win_rate = _WIN_RATE if self.win_rate is None else self.win_rate
        return Gate(self.every_steps or 2 * min_steps, win_rate, min_steps, not self.min_steps)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        if self.min_steps and self.every_steps and self.min_steps > self.every_steps:
            raise FieldError("minSteps", problem="must not be above everySteps")
        if self.win_rate == 1:
            raise FieldError("winRate", problem="no win rate passes 1")
        return self


class ResetSpec(Section):
    """Whether the player restarts from other weights after a snapshot, to find another strategy."""

    probability: Share | None = None
    """The chance of a reset after each snapshot. Default: 1 for a main exploiter, 0.25 for a league
    exploiter and 0 for a main player."""

    to: Literal["start", "earlier", "main"] | None = None
    """The weights to restart from: the player's initial weights, one of its earlier snapshots, or a
    main player's newest. Default: `start` if the player has a `checkpoint` or starts from a clone,
    and otherwise the first of `earlier`, `main` and `start` that is available."""

    min_win_rate: Share = 0.2
    """An `earlier` snapshot must score at least this against the main players."""

    max_win_rate: Share = 0.5
    """An `earlier` snapshot must score at most this against the main players."""

    @model_validator(mode="after")
    def _leaves_a_range(self) -> Self:
        if self.min_win_rate > self.max_win_rate:
            raise FieldError("minWinRate", problem="must not be above maxWinRate")
        return self


class PoolSpec(Section):
    """The pool: the frozen players that can be drawn as opponents."""

    max_size: Count | None = None
    """Above this size, the least useful snapshots are retired from the pool. Default: no limit."""

    pinned: list[PlayerOrSnapshot] = Field(default_factory=list, max_length=1024)
    """Snapshots that are never retired. A retired one returns to the pool if it has its weights."""

    retired: list[PlayerOrSnapshot] = Field(default_factory=list, max_length=1024)
    """Snapshots to retire, whatever the pool's size."""

    retain_weights: bool = True
    """Whether a retired snapshot's weights stay in the store. Its rating and history always do."""

    decay: float = Field(0.99, gt=0, le=1)
    """The factor by which a learning player's results against an opponent decay in each match."""
