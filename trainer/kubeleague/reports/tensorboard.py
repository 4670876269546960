"""A league's curves as TensorBoard's event files."""

from pathlib import Path

from kubeleague.errors import InputError, needing_extra
from kubeleague.reports.history import evaluations_of, metrics_of
from kubeleague.saved.league import SavedLeague, Segment, read_history, saved_in
from kubeleague.spec.wire.progress import Progress
from kubeleague.store.reader import StoreReader


class TensorBoardWriter:
    def __init__(self, store: StoreReader, folder: Path) -> None:
        with needing_extra("tensorboard"):
            from tensorboardX import SummaryWriter
        try:
            # The whole history is written anew, and TensorBoard is told to drop what it had.
            self._writer = SummaryWriter(str(folder.absolute()), purge_step=0)
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        self._store = store
        self._written: str | None = None
        self._open: Segment | None = None
        self._saved_at = 0.0

    def follow(self, progress: Progress) -> None:
        if progress.saved_at != self._saved_at:
            self._saved_at = progress.saved_at
            self.catch_up()

    def catch_up(self) -> None:
        saved = saved_in(self._store.present_record(), self._store, SavedLeague)
        # An open segment is read again at each save, with the evaluations that it had before.
        known, points = set(evaluations_of(self._open) if self._open else ()), []
        for s in read_history(self._store, saved, until=self._written):
            if self._open is None or s.time != self._open.time:
                evaluations = [own for own in evaluations_of(s) if own not in known]
                figures = [(name, owner, s.steps, value) for name, owner, value in metrics_of(s)]
                points.append((s.time, [*figures, *evaluations]))
        for time, figures in reversed(points):
            for name, owner, steps, value in figures:
                self._writer.add_scalar(f"{name}/{owner.replace(' ', '_')}", value, steps, time)
        self._writer.flush()
        self._written = saved.history
        self._open = saved.open_segment

    def close(self) -> None:
        self._writer.close()
