"""A store in a folder or on a volume. It takes no locks, so NFS will do."""

import errno
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from kubeleague.store.backend import DRAFTS, StoreError, UnavailableError

_PASSING = (errno.ENOSPC, errno.EDQUOT, errno.EIO, errno.ESTALE, errno.ETIMEDOUT)
_NO_LINKS = (errno.EPERM, errno.ENOTSUP, errno.ENOSYS)


class Folder:
    def __init__(self, address: str) -> None:
        self.address = address
        self._root = Path(address).absolute()  # Games run in another working folder.

    def read(self, name: str) -> bytes | None:
        with self._explained("read"):
            try:
                return (self._root / name).read_bytes()
            except FileNotFoundError:
                return None

    def create(self, name: str, data: bytes) -> bool:
        path = self._root / name
        draft = self._root / DRAFTS / uuid.uuid4().hex
        with self._explained("write to"):
            for folder in (draft.parent, path.parent):
                if not folder.is_dir():
                    folder.mkdir(parents=True, exist_ok=True)
                    _sync(self._root)
            try:
                draft.write_bytes(data)
                _sync(draft)
                # Unlike a rename, a link never replaces what is there.
                os.link(draft, path)
            except FileExistsError:
                return path.read_bytes() == data
            except FileNotFoundError:
                if not draft.parent.is_dir() or draft.exists():
                    raise
                return self.create(name, data)  # A new writer has cleared the drafts.
            finally:
                draft.unlink(missing_ok=True)
            _sync(path.parent)
        return True

    def names(self, folder: str) -> list[str]:
        with self._explained("list"):
            try:
                files = [path.name for path in (self._root / folder).iterdir()]
            except FileNotFoundError:
                return []
        return [str(PurePosixPath(folder, file)) for file in files if not file.startswith(".")]

    def delete(self, name: str) -> None:
        with self._explained("delete from"):
            (self._root / name).unlink(missing_ok=True)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            lacks_links = error.filename2 and error.errno in _NO_LINKS
            hint = "; its file system must support hard links" if lacks_links else ""
            kind = UnavailableError if error.errno in _PASSING else StoreError
            raise kind(f"cannot {verb} the store {self.address}: {error}{hint}") from None


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
