"""A league's curves as TensorBoard's event files."""

from pathlib import Path

from kubeleague.errors import InputError, needing_extra
from kubeleague.evaluation.report.chronicle import evaluations_of, figures_of
from kubeleague.runtime.saved import SavedLeague, read_history, saved_in
from kubeleague.spec.progress import Progress
from kubeleague.store.reader import StoreReader


class EventFiles:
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
        self._saved_at = 0.0

    def follow(self, progress: Progress) -> None:
        if progress.saved_at != self._saved_at:
            self._saved_at = progress.saved_at
            self.catch_up()

    def catch_up(self) -> None:
        newest = saved_in(self._store.present_record(), self._store, SavedLeague).history
        segments = read_history(self._store, newest, until=self._written)
        points = [
            (s.time, [*((n, o, s.steps, v) for n, o, v in figures_of(s)), *evaluations_of(s)])
            for s in segments
        ]
        for time, figures in reversed(points):
            for name, owner, steps, value in figures:
                self._writer.add_scalar(f"{name}/{owner.replace(' ', '_')}", value, steps, time)
        self._writer.flush()
        self._written = newest

    def close(self) -> None:
        self._writer.close()
