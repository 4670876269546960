"""Progress in words, for a terminal or a log."""

import math
import time
from collections.abc import Callable, Iterator
from datetime import timedelta

from kubeleague.runtime.telemetry.bottleneck import describe_time
from kubeleague.spec.wire.progress import Evaluation, Progress, ShardProgress

_SECONDS_BETWEEN_LINES = 10
_SECONDS_TO_FIRST_TIMING, _SECONDS_BETWEEN_TIMINGS = 60, 600


def describe_progress(progress: Progress) -> str:
    parts = [f"{progress.steps:,} steps", f"{progress.matches:,} matches"]
    size = progress.pool_size
    parts.append(f"pool {size}" if progress.kind == "League" else f"{size} players")
    if progress.stage in ("training", "playing"):
        parts.append(f"{progress.steps_per_second:,.0f} steps/s")
    for learner in progress.learners:
        if learner.player in progress.cloning and learner.samples:
            accuracy = _accuracy(learner.metrics.get("held_out_accuracy"))
            parts.append(f"{learner.player} has cloned {learner.samples:,} samples{accuracy}")
    if progress.seconds_left is not None:
        parts.append(f"{timedelta(seconds=round(progress.seconds_left))} left")
    return f"{progress.league} {progress.stage}: {', '.join(parts)}"


def _accuracy(share: float | None) -> str:
    return "" if share is None else f" with an accuracy of {share:.3f} on held-out matches"


def describe_evaluation(evaluation: Evaluation) -> str:
    if evaluation.win_rate is None:
        outcome = f"has a mean return of {evaluation.mean_return:.4g}"
    else:
        scores = (
            f"{result.score:.3f} against {result.opponent}"
            + (" from varied openings" if result.varied_opening_moves else "")
            for result in evaluation.opponents
        )
        outcome = f"scores {', '.join(scores)}"
    return f"{evaluation.player} at {evaluation.steps:,} steps {outcome}"


def describe_clone(player: str, accuracy: float | None) -> str:
    return f"{player} has its clone{_accuracy(accuracy)}"


def describe_shard(shard: ShardProgress) -> str:
    number = f", as shard {shard.shard}" if shard.shard else ""
    return f"Training {', '.join(shard.players)} on {shard.device} in {shard.name}{number}."


def _changes_of_shards(last: Progress | None, progress: Progress) -> Iterator[str]:
    before = {shard.name: shard for shard in last.shards if shard.ready} if last else {}
    ready = [shard for shard in progress.shards if shard.ready]
    for shard in ready:
        if before.pop(shard.name, None) is None:
            yield describe_shard(shard)
    for lost in before.values():
        if others := [shard.name for shard in ready if shard.players == lost.players]:
            yield f"{lost.name} is gone, and training goes on in {', '.join(others)}."


class ProgressLog:
    """Logs a run's progress every few seconds, and each new stage, evaluation and warning."""

    def __init__(self, write: Callable[[str], object]) -> None:
        self._write = write
        self._last: Progress | None = None
        self._written_at = -math.inf
        self._next_timing = time.monotonic() + _SECONDS_TO_FIRST_TIMING

    def show(self, progress: Progress) -> None:
        last, self._last = self._last, progress
        if progress.stage == "training":
            for line in _changes_of_shards(last, progress):
                self._write(line)
        stages = {own.player: own.stage for own in last.curriculum} if last else {}
        for own in progress.curriculum:
            if own.stage and own.stage != stages.get(own.player):
                self._write(f"{own.player} is in the stage {own.stage} by {progress.steps:,} steps")
        for player, accuracy in progress.clones.items():
            if last is None or player not in last.clones:
                self._write(describe_clone(player, accuracy))
        for evaluation in progress.evaluations:
            if last is not None and evaluation not in last.evaluations:
                self._write(describe_evaluation(evaluation))
        for warning in progress.warnings:
            if last is None or warning not in last.warnings:
                self._write(f"warning: {warning.message}")
        is_due = time.monotonic() - self._written_at >= _SECONDS_BETWEEN_LINES
        is_new_stage = last is None or last.stage != progress.stage
        if is_new_stage or (is_due and progress.stage != "finished"):
            self._write(describe_progress(progress))
            self._written_at = time.monotonic()
        if progress.stage == "training" and time.monotonic() >= self._next_timing:
            self._next_timing = time.monotonic() + _SECONDS_BETWEEN_TIMINGS
            for line in describe_time(progress):
                self._write(line)
