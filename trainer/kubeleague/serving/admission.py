"""Admission control for the HTTP service."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

MAX_BODY_BYTES = 32 * 2**20
# This fits one body of the largest size, and some small ones beside it.
MAX_BYTES_IN_FLIGHT = 40 * 2**20
# A waiting request is cheap: the server holds only its start, and the rest is in network buffers.
_MAX_WAITING = 256
_SECONDS_TO_SEND = 60


class BodyLimiter:
    """Limits the total size of the request bodies in memory, by making requests wait for room."""

    def __init__(self) -> None:
        self._free, self._waiting = MAX_BYTES_IN_FLIGHT, 0
        self._changed = asyncio.Condition()

    @asynccontextmanager
    async def body_of(self, request: Request) -> AsyncIterator[bytearray]:
        """Waits for room, then reads the body. An unknown length counts as the largest allowed."""
        size = int(request.headers.get("content-length", MAX_BODY_BYTES))
        if size > MAX_BODY_BYTES:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "Content Too Large")
        await self._reserve(size)
        try:
            yield await _read(request)
        finally:
            self._free += size
            async with self._changed:
                self._changed.notify_all()

    async def _reserve(self, size: int) -> None:
        if self._waiting >= _MAX_WAITING and size > self._free:
            problem = "too many calls are waiting; try again"
            raise HTTPException(HTTPStatus.SERVICE_UNAVAILABLE, problem, {"Retry-After": "1"})
        self._waiting += 1
        try:
            async with self._changed:
                await self._changed.wait_for(lambda: size <= self._free)
                self._free -= size
        finally:
            self._waiting -= 1


async def _read(request: Request) -> bytearray:
    """Reads with a timeout, so that a client that stops sending cannot keep its reservation."""
    body = bytearray()
    try:
        async with asyncio.timeout(_SECONDS_TO_SEND):
            async for chunk in request.stream():
                body += chunk
    except (TimeoutError, ClientDisconnect):
        problem = f"the body has not come within {_SECONDS_TO_SEND} s"
        raise HTTPException(HTTPStatus.REQUEST_TIMEOUT, problem) from None
    return body
