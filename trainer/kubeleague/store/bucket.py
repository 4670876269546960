"""A store in a bucket. Keys, region and endpoint come from the environment."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import obstore.store
from obstore.exceptions import AlreadyExistsError, BaseError, GenericError

from kubeleague.spec.secrecy import without_secrets
from kubeleague.store.backend import StoreError, UnavailableError

_CREATE_ATTEMPTS = 4
# obstore has one kind of error for a lost connection, a 5xx, and a listing that was refused.
_REFUSAL = re.compile(r"status code: 4(?!08|09|29)|redirect")


class Bucket:
    def __init__(self, address: str, keys: Mapping[str, str] | None = None) -> None:
        """`keys` are named like those variables, and go before them."""
        self.address = address
        config: Any = {name.lower(): value for name, value in (keys or {}).items()}
        with self._explained("open"):
            self._objects = obstore.store.from_url(
                address,
                config=config,
                client_options={
                    # It applies only to an endpoint that the user has given as http://.
                    "allow_http": True,
                    # MinIO resets the connection after a refused create, failing the next write.
                    "pool_max_idle_per_host": "0",
                },
                retry_config={"max_retries": 6, "retry_timeout": timedelta(seconds=60)},
            )

    def read(self, name: str) -> bytes | None:
        with self._explained("read"):
            try:
                return bytes(self._objects.get(name).bytes())
            except FileNotFoundError:
                return None

    def create(self, name: str, data: bytes) -> bool:
        with self._explained("write to"):
            for attempt in range(1, _CREATE_ATTEMPTS + 1):
                try:
                    self._objects.put(name, data, mode="create", use_multipart=False)
                except (AlreadyExistsError, GenericError):
                    # Neither says what happened: a retry may have met this very write.
                    if (present := self.read(name)) is not None:
                        return present == data
                    if attempt == _CREATE_ATTEMPTS:
                        raise
                    time.sleep(attempt / 4)
                else:
                    break
        return True

    def names(self, folder: str) -> list[str]:
        with self._explained("list"):
            return [entry["path"] for entry in self._objects.list(folder or None).collect()]

    def delete(self, name: str) -> None:
        with self._explained("delete from"), suppress(FileNotFoundError):
            self._objects.delete(name)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError, ValueError) as error:
            cause = without_secrets(str(error).partition("\n\nDebug source")[0])
            may_pass = isinstance(error, GenericError) and not _REFUSAL.search(cause)
            kind = UnavailableError if may_pass else StoreError
            raise kind(f"cannot {verb} the store {self.address}: {cause}") from None
