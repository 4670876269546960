"""The backend for buckets."""

import io
import os
import re
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from datetime import timedelta
from typing import IO, Any

import obstore.store
from obstore.exceptions import AlreadyExistsError, BaseError, GenericError

from kubeleague.spec.redaction import without_secrets
from kubeleague.store.backend import FullError, StoreError, UnavailableError
from kubeleague.store.range_reader import RangeReader

_CREATE_ATTEMPTS = 4
_READ_AHEAD_BYTES = 2**22
# Only `GenericError` needs this match, as it holds a message but no HTTP status. obstore raises
# it alike for a lost connection, a 5xx, a 400, a redirect, and any refusal of a listing.
_REFUSAL = re.compile(r"status code: 4(?!08|09|29)|Received redirect")
# No type of obstore's means "full", and a quota's error is named only in the response's body.
_FULL = re.compile(r"status code: 507|QuotaExceeded")
TIMEOUT_SECONDS = 30.0

_CLOUD_VARIABLE = re.compile(r"(AWS|GOOGLE|AZURE)_(.+)")
# `keys` leave these variables set, as they describe the pod and its workload identity.
_POD_VARIABLE = re.compile(
    r"AWS_(.*REGION|ROLE_.+|WEB_IDENTITY_.+|CONTAINER_.+)|AZURE_(FEDERATED_.+|AUTHORITY_HOST)"
)
# obstore reads these options from the environment only if it is given no client options at all.
_CLIENT_OPTIONS = (
    "allow_invalid_certificates",
    "connect_timeout",
    "proxy_url",
    "proxy_excludes",
    "proxy_ca_certificate",
)
_environment_lock = threading.Lock()


class Bucket:
    """A store backend on S3, GCS or Azure. Keys, region and endpoint come from the environment."""

    def __init__(self, address: str, keys: Mapping[str, str] | None = None) -> None:
        """`keys`, named like the cloud's environment variables, replace those if any are given."""
        self.address, self._keys = address, keys or {}
        self._upload_seconds = TIMEOUT_SECONDS
        with self._as_store_errors("open"):
            # A download may take any time, as long as bytes keep coming.
            self._objects = self._client(
                timeout=timedelta(days=1), read_timeout=timedelta(seconds=TIMEOUT_SECONDS)
            )
        self._uploads: Any = None

    def read(self, name: str, limit: int | None = None) -> bytes | None:
        options: Any = {"range": (0, limit)} if limit else None
        with self._as_store_errors("read"):
            try:
                return bytes(self._objects.get(name, options=options).bytes())
            except FileNotFoundError:
                return None

    def open(self, name: str) -> IO[bytes]:
        """The file for reading in parts, since it may be larger than memory."""

        def read_range(start: int, end: int) -> bytes:
            with self._as_store_errors("read"):
                return bytes(self._objects.get_range(name, start=start, end=end))

        with self._as_store_errors("read"):
            size = self._objects.head(name)["size"]
        return io.BufferedReader(RangeReader(read_range, size), _READ_AHEAD_BYTES)

    def create(self, name: str, data: bytes) -> bool:
        with self._as_store_errors("write to"):
            for attempt in range(1, _CREATE_ATTEMPTS + 1):
                if self._uploads is None:
                    self._uploads = self._client(timeout=timedelta(seconds=self._upload_seconds))
                began = time.monotonic()
                try:
                    self._uploads.put(name, data, mode="create", use_multipart=False)
                except (AlreadyExistsError, GenericError):
                    has_timed_out = time.monotonic() - began >= self._upload_seconds
                    # Neither error is conclusive: obstore's retry may have hit our own write.
                    if (stored := self.read(name)) is not None:
                        return stored == data
                    if has_timed_out:  # The server answers, so the link is just slow.
                        self._upload_seconds, self._uploads = 2 * self._upload_seconds, None
                    if attempt == _CREATE_ATTEMPTS:
                        raise
                    time.sleep(attempt / 4)
                else:
                    break
        return True

    def names(self, folder: str) -> list[str]:
        with self._as_store_errors("list"):
            return [entry["path"] for entry in self._objects.list(folder or None).collect()]

    def delete(self, name: str) -> None:
        with self._as_store_errors("delete from"), suppress(FileNotFoundError):
            self._objects.delete(name)

    def _client(self, **timeouts: timedelta) -> obstore.store.ObjectStore:
        config: Any = {name.lower(): value for name, value in self._keys.items()}
        with _environment_lock, _cloud_variables_hidden() if self._keys else nullcontext():
            env = {
                match[2].lower(): value
                for name, value in {**os.environ, **self._keys}.items()
                if (match := _CLOUD_VARIABLE.fullmatch(name))
            }
            options: Any = {name: env[name] for name in _CLIENT_OPTIONS if name in env} | {
                # This applies only to an endpoint that the user has given as http://.
                "allow_http": True,
                # MinIO resets the connection after a refused create, failing the next write.
                "pool_max_idle_per_host": "0",
            }
            return obstore.store.from_url(
                self.address,
                config=config,
                client_options=options | timeouts,
                retry_config={"max_retries": 6, "retry_timeout": timedelta(seconds=60)},
            )

    @contextmanager
    def _as_store_errors(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            cause = without_secrets(str(error).partition("\n\nDebug source")[0])
            is_transient = isinstance(error, GenericError) and not _REFUSAL.search(cause)
            kind = UnavailableError if is_transient else StoreError
            problem = f"cannot {verb} the store {self.address}: {cause}"
            raise (FullError if _FULL.search(cause) else kind)(problem) from None


@contextmanager
def _cloud_variables_hidden() -> Iterator[None]:
    """Hides the cloud's variables, since obstore cannot unset an endpoint or token found there."""
    names = list(filter(_CLOUD_VARIABLE.fullmatch, os.environ))
    hidden = {name: os.environ.pop(name) for name in names if not _POD_VARIABLE.fullmatch(name)}
    try:
        yield
    finally:
        os.environ.update(hidden)
