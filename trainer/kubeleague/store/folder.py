import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from kubeleague.store.backend import (
    FullError,
    StoreError,
    UnavailableError,
    VanishedError,
    new_draft_name,
)

_FULL = (errno.ENOSPC, errno.EDQUOT)
_TRANSIENT = (errno.EIO, errno.ESTALE, errno.ETIMEDOUT)
_NO_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)
# The lower limit counts, so a large shared disk with room for a default claim gives no warning.
_LOW_SHARE, _LOW_BYTES = 0.2, 10 * 2**30


class Folder:
    """A store backend in a local folder or on a volume. It takes no locks, so it works on NFS."""

    def __init__(self, address: str) -> None:
        self.address = address
        self._root = Path(address).absolute()  # Games run in another working folder.
        self._has_written = False

    def read(self, name: str, limit: int | None = None) -> bytes | None:
        with self._as_store_errors("read"):
            try:
                with (self._root / name).open("rb") as file:
                    return file.read(limit)
            except FileNotFoundError:
                return None

    def create(self, name: str, data: bytes) -> bool:
        path = self._root / name
        draft = self._root / new_draft_name()
        with self._as_store_errors("write to"):
            if self._has_written and not self._root.is_dir():
                raise VanishedError(self.address)
            for folder in (draft.parent, path.parent):
                if not folder.is_dir():
                    folder.mkdir(parents=not self._has_written, exist_ok=True)
                    _sync(self._root)
            self._has_written = True
            try:
                if path.exists():  # A full disk has no room for a draft that is not needed.
                    raise FileExistsError
                draft.write_bytes(data)
                _sync(draft)
                # Unlike a rename, a link never replaces what is there.
                os.link(draft, path)
            except FileExistsError:
                _sync(path.parent)  # The file's writer may have been killed before it synced.
                return path.read_bytes() == data
            except FileNotFoundError:
                if draft.exists():
                    raise
                # A new writer has cleared the drafts, or the folder has gone.
                return self.create(name, data)
            finally:
                draft.unlink(missing_ok=True)
            _sync(path.parent)
        return True

    def names(self, folder: str) -> list[str]:
        with self._as_store_errors("list"):
            try:
                files = [path.name for path in (self._root / folder).iterdir()]
            except FileNotFoundError:
                return []
        return [str(PurePosixPath(folder, file)) for file in files if not file.startswith(".")]

    def delete(self, name: str) -> None:
        with self._as_store_errors("delete from"):
            (self._root / name).unlink(missing_ok=True)

    @contextmanager
    def _as_store_errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            lacks_links = error.filename2 and error.errno in _NO_LINKS
            hint = "; its file system must support hard links" if lacks_links else ""
            kind = UnavailableError if error.errno in _TRANSIENT else StoreError
            problem = f"cannot {verb} the store {self.address}: {error}{hint}"
            raise (FullError if error.errno in _FULL else kind)(problem) from None


def low_space_warning(address: str) -> str | None:
    """A warning if the disk is nearly full, in words that stay the same. None for a bucket."""
    try:
        disk = shutil.disk_usage(address)
    except OSError:
        return None
    if disk.free >= (threshold := min(_LOW_SHARE * disk.total, _LOW_BYTES)):
        return None
    return (
        f"the disk of the store {address} has less than {threshold / 2**20:,.0f} MiB free; "
        "make room, or on a cluster raise spec.store.volume.size"
    )


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
