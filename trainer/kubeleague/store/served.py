"""The backend for the stores of resources on the cluster."""

import json
import os
import time
from http import HTTPStatus
from typing import NoReturn, Protocol

import urllib3

from kubeleague.errors import InputError
from kubeleague.spec.wire.addresses import READ_TOKEN_HEADER, STORE_PATH, ClusterAddress
from kubeleague.store.backend import REQUEST_SECONDS, StoreError

# Long enough for a reader pod to be scheduled, get its volume and start.
_TIMEOUT_SECONDS = 180
_RETRY_SECONDS = 1


class Route(Protocol):
    """A way to send HTTP requests to the pod that serves a store."""

    def get(self, path: str) -> urllib3.BaseHTTPResponse: ...

    def wake(self) -> None:
        """Asks for the store to be served. It is called after a request has failed."""


class _PodRoute:
    """The direct route from another pod. The operator serves the store while that pod exists."""

    def __init__(self, url: str, token: str) -> None:
        self._url = url
        self._http = urllib3.PoolManager(
            headers={READ_TOKEN_HEADER: token}, retries=False, timeout=REQUEST_SECONDS
        )

    def get(self, path: str) -> urllib3.BaseHTTPResponse:
        return self._http.request("GET", self._url + path)

    def wake(self) -> None:
        pass


class ServedStore:
    """A read-only backend for `league/NAME` or `tournament/NAME`, which a pod serves over HTTP."""

    def __init__(self, address: str, resource: ClusterAddress) -> None:
        self.address = address
        if resource.kind == "Sweep":
            raise InputError(f"{address} has no store of its own; name a trial, as league/NAME")
        self._route: Route
        if url := os.environ.get(resource.url_variable):
            if resource.token_variable not in os.environ:
                raise InputError(f"there was no {address} when this pod started")
            self._route = _PodRoute(url, os.environ[resource.token_variable])
        else:
            from kubeleague.store.api_route import ApiRoute  # The client is slow to import.

            self._route = ApiRoute(resource)

    def read(self, name: str, limit: int | None = None) -> bytes | None:
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while True:
            try:
                response = self._route.get(f"{STORE_PATH}/{name}")
            except urllib3.exceptions.HTTPError as error:
                cause = str(error)
            else:
                if response.status == HTTPStatus.OK:
                    return response.data[:limit]
                # A proxy answers 404 for a missing Service too, so a missing file is `Gone`.
                if response.status == HTTPStatus.GONE:
                    return None
                cause = f"{response.status} {response.data[:500].decode(errors='replace')}"
                if response.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
                    deadline = 0
            if time.monotonic() > deadline:
                raise StoreError(f"cannot read the store {self.address}: {cause}")
            self._route.wake()
            time.sleep(_RETRY_SECONDS)

    def names(self, folder: str) -> list[str]:
        return list(json.loads(self.read(folder) or "[]"))

    def create(self, name: str, data: bytes) -> NoReturn:
        raise read_only(self.address)

    def delete(self, name: str) -> NoReturn:
        raise read_only(self.address)


def read_only(address: str) -> InputError:
    return InputError(
        f"{address} can only be read; change it through its manifest, or copy it with "
        f"`kubeleague fetch`. For a folder of that name, write ./{address}"
    )
