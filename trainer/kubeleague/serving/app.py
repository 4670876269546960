"""The HTTP service behind `kubeleague serve`."""

import asyncio
import hmac
import socket
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from kubeleague.errors import InputError
from kubeleague.games.spaces import Space
from kubeleague.players.http_api import ACT_PATH, ActRequests, ActResults
from kubeleague.serving.admission import MAX_BODY_BYTES, BodyLimiter
from kubeleague.serving.body import NO_JSON
from kubeleague.serving.metrics import ServingMetrics
from kubeleague.serving.player import ServedPlayer
from kubeleague.spec.base import Data
from kubeleague.spec.wire.pods import LIVE_PATH, READY_PATH

# Each thread holds a parsed request or a batch in memory. More threads would only wait for the GIL.
_THREADS = 4
_PLAYER_PATH = "/player"
_BEARER = HTTPBearer(auto_error=False)

CallNext = Callable[[Request], Awaitable[Response]]


class NetworkInfo(Data):
    """One of the served player's networks: its seats, its spaces and the size of its memory."""

    seats: list[str]
    observation: Space
    action: Space
    state_size: int


class PlayerInfo(Data):
    """The response of `GET /player`."""

    league: str
    player: str
    weights: str
    networks: list[NetworkInfo]


def build_app(player: ServedPlayer, token: str | None) -> FastAPI:
    app = FastAPI(title="KubeLeague policy", version=version("kubeleague"), redoc_url=None)
    metrics, limiter, threads = ServingMetrics(player), BodyLimiter(), ThreadPoolExecutor(_THREADS)
    app.add_middleware(RequestBodyLimitMiddleware, MAX_BODY_BYTES)

    @app.middleware("http")
    async def require_token(request: Request, call_next: CallNext) -> Response:
        """Checks the token first, so that unauthorised requests cannot reserve memory."""
        if token and request.scope["path"] in (ACT_PATH, _PLAYER_PATH):
            given = await _BEARER(request)
            if not (given and hmac.compare_digest(given.credentials.encode(), token.encode())):
                problem = {"detail": "the bearer token is needed"}
                headers = {"WWW-Authenticate": "Bearer"}
                return JSONResponse(problem, HTTPStatus.UNAUTHORIZED, headers)
        return await call_next(request)

    @app.post(
        ACT_PATH,
        dependencies=[Depends(_BEARER)],
        response_model=ActResults,
        openapi_extra=_body_docs(),
    )
    async def act(request: Request) -> Response:
        """Choose an action for each request."""
        # Requiring JSON blocks cross-site requests: browsers send other types without a preflight.
        media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
        if not media_type.endswith(("/json", "+json")):
            raise InputError(NO_JSON)
        async with limiter.body_of(request) as body:
            answer, actions = await asyncio.wrap_future(threads.submit(_answer, player, body))
        if isinstance(answer, str):
            raise InputError(answer)
        metrics.actions.inc(actions)
        return Response(answer, media_type="application/json")

    @app.get(_PLAYER_PATH, dependencies=[Depends(_BEARER)])
    def describe() -> PlayerInfo:
        """Describe the served player and its observation and action spaces."""
        served = player.version
        seat_names = served.networks.architecture.seat_names
        networks = [
            NetworkInfo(
                seats=[seat_names[seat] for seat in network.architecture.seats],
                observation=network.architecture.observation,
                action=network.architecture.action,
                state_size=network.state_width,
            )
            for network in served.networks
        ]
        return PlayerInfo(
            league=served.league, player=served.player, weights=served.file, networks=networks
        )

    @app.get(LIVE_PATH, response_class=PlainTextResponse)
    @app.get(READY_PATH, response_class=PlainTextResponse)
    async def probe() -> str:
        """Always succeeds, since the port opens only after the weights have loaded."""
        return "ok"

    @app.get("/metrics", response_class=PlainTextResponse)
    async def scrape() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.middleware("http")
    async def count(request: Request, call_next: CallNext) -> Response:
        began, response = time.monotonic(), await call_next(request)
        if request.url.path == ACT_PATH:
            metrics.calls.labels(response.status_code).inc()
            metrics.seconds.observe(time.monotonic() - began)
        return response

    app.add_exception_handler(InputError, _refuse)
    return app


def _answer(player: ServedPlayer, body: bytearray) -> tuple[bytes | str, int]:
    """Returns an error as text, since its traceback would keep the body in memory."""
    try:
        return player.answer(body)
    except InputError as error:
        return str(error), 0
    finally:
        body.clear()


def _body_docs() -> dict[str, Any]:
    """The OpenAPI schema of the body, which FastAPI cannot infer since the route parses it."""
    schema = ActRequests.model_json_schema()
    schema["properties"]["requests"]["items"] = schema.pop("$defs")["ActRequest"]
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema}}}}


def _refuse(request: Request, error: Exception) -> Response:
    safe = str(error)[:1000].encode(errors="replace").decode()
    return JSONResponse({"detail": safe}, HTTPStatus.UNPROCESSABLE_ENTITY)


def listen(host: str, port: int) -> socket.socket:
    """An empty host stands for every address of the machine."""
    is_dual = not host and socket.has_dualstack_ipv6()
    try:
        family = socket.AF_INET6 if is_dual or ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, dualstack_ipv6=is_dual)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None


def serve(player: ServedPlayer, listener: socket.socket, token: str | None, follow: bool) -> None:
    """Serves requests until Ctrl-C or SIGTERM."""
    if follow:
        threading.Thread(target=player.follow, daemon=True).start()
    config = uvicorn.Config(build_app(player, token), log_level="warning", timeout_keep_alive=120)
    uvicorn.Server(config).run([listener])
