"""Exports a league's history to TensorBoard."""

from pathlib import Path

from kubeleague.errors import InputError, needing_extra
from kubeleague.reports.history import evaluations_of
from kubeleague.saved.league import SavedLeague, Segment, load_saved, read_history
from kubeleague.saved.metrics import metrics_of
from kubeleague.spec.wire.progress import Progress
from kubeleague.store.reader import StoreReader


class TensorBoardWriter:
    """Writes the metrics in a league's store as TensorBoard event files."""

    def __init__(self, store: StoreReader, folder: Path) -> None:
        with needing_extra("tensorboard"):
            from tensorboardX import SummaryWriter
        try:
            # The whole history is written again, so `purge_step` discards any earlier events.
            self._writer = SummaryWriter(str(folder.absolute()), purge_step=0)
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        self._store = store
        self._last_file: str | None = None
        self._open_segment: Segment | None = None
        self._saved_at = 0.0

    def follow(self, progress: Progress) -> None:
        """Catches up if the league has saved since the last call."""
        if progress.saved_at != self._saved_at:
            self._saved_at = progress.saved_at
            self.catch_up()

    def catch_up(self) -> None:
        """Writes the part of the history that has not been written yet."""
        saved = load_saved(self._store.current_record(), self._store, SavedLeague)
        # The open segment is read again after each save, so its earlier evaluations are skipped.
        written, batches = set(evaluations_of(self._open_segment) if self._open_segment else ()), []
        for segment in read_history(self._store, saved, until=self._last_file):
            if self._open_segment is None or segment.time != self._open_segment.time:
                evaluations = [point for point in evaluations_of(segment) if point not in written]
                batches.append((segment.time, [*metrics_of(segment), *evaluations]))
        for time, scalars in reversed(batches):
            for name, label, steps, value in scalars:
                self._writer.add_scalar(f"{name}/{label.replace(' ', '_')}", value, steps, time)
        self._writer.flush()
        self._last_file, self._open_segment = saved.history, saved.open_segment

    def close(self) -> None:
        self._writer.close()
