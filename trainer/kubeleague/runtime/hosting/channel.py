"""A direct TCP connection for the calls that carry samples and weights.

A call through Ray copies its data several times and passes through several threads, which would
limit a shard to less than half as many samples. The address and the secret still come through Ray.
"""

import hmac
import logging
import pickle
import secrets
import socket
import struct
import threading
import time
import weakref
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kubeleague.errors import KubeLeagueError
from kubeleague.games.user_code import users_traceback
from kubeleague.runtime.messages import PeerLostError

_SECRET_BYTES = 32
_TIMEOUT_SECONDS = 5
_BACKLOG = 1024
_LENGTH = struct.Struct("!Q")

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Endpoint:
    """Where a function is served, and the secret that a caller must send first."""

    host: str
    port: int
    secret: bytes = field(repr=False)


def serve(function: Callable[..., Any], host: str) -> Endpoint:
    """Serves calls until the process ends, with a thread for each connection."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.create_server((host, 0), family=family, backlog=_BACKLOG)
    endpoint = Endpoint(host, listener.getsockname()[1], secrets.token_bytes(_SECRET_BYTES))

    def accept() -> None:
        while True:
            try:
                arguments = listener.accept()[0], function, endpoint.secret
                threading.Thread(target=_answer_calls, args=arguments, daemon=True).start()
            except (OSError, RuntimeError) as error:  # It may lack files or threads for a while.
                _log.warning("A connection was not accepted: %s", error)
                time.sleep(1)

    threading.Thread(target=accept, daemon=True).start()
    return endpoint


class Caller:
    """Calls the function at an endpoint. It is for one thread at a time."""

    def __init__(self, endpoint: Endpoint, check_peer: Callable[[], object]) -> None:
        """While an answer is slow, `check_peer` is called, and must raise if the peer is gone."""
        self._endpoint, self._check_peer = endpoint, check_peer
        self._link: _Link | None = None

    def __call__(self, *arguments: Any) -> Any:
        try:
            link = self._link = self._link or self._connect()
            link.send(_pack(arguments))
            answer = _unpack(link.receive())
        except OSError as error:
            raise PeerLostError(f"{self._endpoint.host} is gone: {error}") from None
        if isinstance(answer, KubeLeagueError):
            raise answer
        return answer

    def _connect(self) -> "_Link":
        address = self._endpoint.host, self._endpoint.port
        connection = socket.create_connection(address, _TIMEOUT_SECONDS)
        weakref.finalize(self, connection.close)
        connection.sendall(self._endpoint.secret)
        return _Link(connection, self._check_peer)


def _answer_calls(connection: socket.socket, function: Callable[..., Any], secret: bytes) -> None:
    with connection, suppress(OSError):
        connection.settimeout(_TIMEOUT_SECONDS)
        # Nothing is unpickled before the secret has come.
        if not hmac.compare_digest(connection.recv(_SECRET_BYTES), secret):
            return
        connection.settimeout(None)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        link = _Link(connection, on_timeout=lambda: None)
        while True:
            request = link.receive()
            try:
                answer = _pack(function(*_unpack(request)))
            except KubeLeagueError as error:
                answer = _pack(error)
            except Exception as error:
                answer = _pack(KubeLeagueError(users_traceback(error)))
            link.send(answer)


def _pack(message: object) -> list[memoryview]:
    """A pickle, and then its arrays. They stay outside it, so that only the kernel copies them."""
    arrays: list[pickle.PickleBuffer] = []
    pickled = pickle.dumps(message, 5, buffer_callback=arrays.append)
    return [memoryview(pickled), *(array.raw() for array in arrays)]


def _unpack(parts: list[memoryview]) -> Any:
    return pickle.loads(parts[0], buffers=parts[1:])


class _Link:
    """Sends and receives messages, each of which is a list of buffers."""

    def __init__(self, connection: socket.socket, on_timeout: Callable[[], object]) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._connection, self._on_timeout = connection, on_timeout

    def send(self, parts: list[memoryview]) -> None:
        lengths = np.array([len(part) for part in parts], ">u8")
        for part in (memoryview(_LENGTH.pack(len(parts)) + lengths.tobytes()), *parts):
            self._transfer(self._connection.send, part)

    def receive(self) -> list[memoryview]:
        (count,) = _LENGTH.unpack(self._read(_LENGTH.size))
        lengths = np.frombuffer(self._read(count * _LENGTH.size), ">u8").tolist()
        return [self._read(length) for length in lengths]

    def _read(self, size: int) -> memoryview:
        data = np.empty(size, np.uint8).data
        self._transfer(self._connection.recv_into, data)
        return data

    def _transfer(self, move: Callable[[memoryview], int], rest: memoryview) -> None:
        while rest:
            try:
                if not (count := move(rest)):
                    raise ConnectionError("the connection was closed")
                rest = rest[count:]
            except TimeoutError as error:
                if error.errno:  # The kernel has given up, and not only this call.
                    raise
                self._on_timeout()
