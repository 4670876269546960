"""A pod's HTTP server."""

import asyncio
import hmac
import platform
import threading
from importlib.metadata import version

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from kubeleague.runtime.hosting.heartbeat import Watchdog
from kubeleague.spec.base import Data
from kubeleague.spec.wire import pods
from kubeleague.spec.wire.addresses import READ_TOKEN_HEADER, STORE_PATH
from kubeleague.spec.wire.progress import Progress
from kubeleague.store.backend import Backend, StoreError
from kubeleague.store.reader import RECORDS, is_part_of_a_store

_OPEN_PATHS = (pods.LIVE_PATH, pods.READY_PATH)
# A ConfigMap holds 1 MiB, and JSON's escapes can make six of it.
_MAX_BYTES = 8 * 2**20


class Head(Data):
    """The coordinator pod's Ray head, as described to a worker pod that wants to join it.

    An epoch is the lifetime of one coordinator pod. A worker joins only the head of its own epoch.
    """

    epoch: int
    address: str
    versions: dict[str, str]


def versions() -> dict[str, str]:
    """The versions that must be the same in all of a league's pods."""
    return {
        "Python": platform.python_version(),
        "Ray": version("ray"),
        "KubeLeague": version("kubeleague"),
    }


class PodApi:
    """A pod's HTTP server for the kubelet's probes, the operator's calls and reads of the store.

    It runs on its own thread, and answers from the attributes that the main thread has last set.
    """

    def __init__(self, token: str, head: Head | None, store: Backend | None = None) -> None:
        """Only the coordinator's pod passes `head`. That pod and a reader's pod pass `store`."""
        self.ready = False
        self.watchdog = Watchdog()
        self.progress: Progress | None = None
        self.settings: pods.TrainingSettings | None = None
        self._authorization, self._head = f"Bearer {token}".encode(), head
        self._read_token, self._store = pods.read_token(token).encode(), store

    def serve(self, host: str, port: int) -> None:
        guards = [self._require_token, self._refuse_if_frozen]
        app = web.Application(middlewares=guards, client_max_size=_MAX_BYTES)
        app.router.add_get(pods.LIVE_PATH, self._get_live)
        app.router.add_get(pods.READY_PATH, self._get_ready)
        if self._head:
            app.router.add_put(pods.SETTINGS_PATH, self._put_settings)
            app.router.add_get(pods.PROGRESS_PATH, self._get_progress)
            app.router.add_get(pods.HEAD_PATH, self._get_head)
        if self._store:
            app.router.add_get(STORE_PATH + "/{name:.+}", self._get_from_store)
        loop, runner = asyncio.new_event_loop(), web.AppRunner(app, access_log=None)
        loop.run_until_complete(runner.setup())
        loop.run_until_complete(web.TCPSite(runner, host, port).start())
        threading.Thread(target=loop.run_forever, daemon=True).start()

    @web.middleware
    async def _require_token(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        header, expected = "Authorization", self._authorization
        if request.path.startswith(f"{STORE_PATH}/"):
            header, expected = READ_TOKEN_HEADER, self._read_token
        given = request.headers.get(header, "").encode(errors="replace")
        if request.path not in _OPEN_PATHS and not hmac.compare_digest(given, expected):
            raise web.HTTPUnauthorized(text="the league's token is needed")
        return await handler(request)

    @web.middleware
    async def _refuse_if_frozen(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if self.watchdog.is_frozen:
            raise web.HTTPInternalServerError(text="the coordinator's process does not answer")
        return await handler(request)

    async def _get_live(self, request: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def _get_ready(self, request: web.Request) -> web.Response:
        self._refuse_until_ready()
        return web.Response(text="ok")

    async def _get_head(self, request: web.Request) -> web.Response:
        return self._once_ready(self._head)

    async def _get_progress(self, request: web.Request) -> web.Response:
        if outage := self.watchdog.outage:
            raise web.HTTPInsufficientStorage(text=outage)
        return self._once_ready(self.progress)

    async def _get_from_store(self, request: web.Request) -> web.Response:
        self._refuse_until_ready()  # The first record is written by then.
        assert self._store is not None
        name, data = request.match_info["name"], None
        try:
            if name == RECORDS:
                return web.json_response(await asyncio.to_thread(self._store.names, name))
            if is_part_of_a_store(name):
                data = await asyncio.to_thread(self._store.read, name)
        except StoreError as error:
            raise web.HTTPBadGateway(text=str(error)) from None
        if data is None:
            raise web.HTTPGone(text="the store has no such file")
        return web.Response(body=data)

    async def _put_settings(self, request: web.Request) -> web.Response:
        try:
            self.settings = pods.TrainingSettings.model_validate_json(await request.read())
        except ValidationError as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        return web.Response(status=204)

    def _once_ready(self, answer: Data | None) -> web.Response:
        self._refuse_until_ready()
        assert answer is not None
        return web.json_response(text=answer.model_dump_json())

    def _refuse_until_ready(self) -> None:
        if not self.ready:
            raise web.HTTPServiceUnavailable(text="starting")
