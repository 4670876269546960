"""The web server behind `play --browser`."""

import secrets
import socket
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Annotated, Any

import uvicorn
from fastapi import APIRouter, Body, Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse, PlainTextResponse
from pydantic import BaseModel
from starlette.middleware.trustedhost import TrustedHostMiddleware

from kubeleague.errors import InputError
from kubeleague.reports.pages import render_page
from kubeleague.reports.play.session import BrowserSession

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
}

State = dict[str, Any]


class NewMatch(BaseModel):
    """The person's choices for their next match."""

    opponent: str
    simulations: int | None = None
    side: str


def build_app(session: BrowserSession, path: str) -> FastAPI:
    """All routes are below `path`. They are coroutines, so that one thread alone uses the game."""
    app, routes = FastAPI(openapi_url=None), APIRouter(prefix=path)
    version = 0

    def state() -> State:
        return session.state() | {"version": version}

    async def changes_state(seen: Annotated[int, Header(alias="State-Version")]) -> None:
        """Refuses an order that was meant for an earlier position, as from a second tab."""
        nonlocal version
        if seen != version:
            raise HTTPException(HTTPStatus.CONFLICT, "the match has moved on, so this was ignored")
        version += 1

    orders = APIRouter(dependencies=[Depends(changes_state)])

    @routes.get("/")
    async def page() -> HTMLResponse:
        return HTMLResponse(render_page("play.html", **session.choices()))

    @routes.get("/state")
    async def show() -> State:
        return state()

    @orders.post("/new")
    async def start(new: NewMatch) -> State:
        session.start(new.opponent, new.simulations, new.side)
        return state()

    @orders.post("/move")
    async def move(action: Annotated[int, Body(embed=True)]) -> State:
        session.match.play(action)
        return state()

    @orders.post("/reply")
    async def reply() -> State:
        """Separate from `move`, so that the page can show the person's move during a search."""
        session.match.let_others_move()
        return state()

    @orders.post("/take-back")
    async def take_back() -> State:
        session.match.take_back()
        return state()

    @orders.post("/save")
    async def save() -> State:
        return state() | {"message": f"Saved as {session.save()}."}

    @app.middleware("http")
    async def refuse_other_sites(
        request: Request, call_next: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        own = f"http://{request.headers['host']}"
        if request.headers.get("origin", own) != own:
            return PlainTextResponse("another site may not do this", HTTPStatus.FORBIDDEN)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    @app.exception_handler(InputError)
    async def refuse(request: Request, error: InputError) -> Response:
        return JSONResponse({"detail": str(error)}, HTTPStatus.UNPROCESSABLE_ENTITY)

    routes.include_router(orders)
    app.include_router(routes)
    # A site that points its own name at loopback would otherwise count as the same origin.
    app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
    return app


def serve(
    session: BrowserSession, listener: socket.socket, announce: Callable[[str], None]
) -> None:
    """Serves until Ctrl-C. The page's address holds a secret, which other sites and the machine's
    other users cannot guess."""
    path, (host, port) = f"/{secrets.token_urlsafe(16)}", listener.getsockname()
    config = uvicorn.Config(build_app(session, path), log_level="warning")
    announce(f"http://{host}:{port}{path}/")
    uvicorn.Server(config).run([listener])
