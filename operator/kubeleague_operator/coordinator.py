"""Asks a coordinator pod for its progress, and hands it the settings that it does not run yet."""

from enum import Enum, auto
from http import HTTPStatus

import aiohttp
from pydantic import ValidationError
from yarl import URL

from kubeleague.spec.pods import API_PORT, PROGRESS_PATH, SETTINGS_PATH, TrainingSettings
from kubeleague.spec.progress import Progress

_TIMEOUT = aiohttp.ClientTimeout(total=10, connect=2)
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class NoProgress(Enum):
    STARTING = auto()
    UNREACHABLE = auto()
    NO_CODE = auto()
    """It was not sent its settings, since the ConfigMap that is part of them is missing."""

    REFUSED = auto()
    """It has another token than the League's, which only a new pod mends."""


Report = Progress | NoProgress


async def ask(
    http: aiohttp.ClientSession,
    host: str,
    token: str,
    settings: TrainingSettings,
    port: int = API_PORT,
) -> Report:
    root = URL.build(scheme="http", host=host, port=port)

    async def send(method: str, path: str, body: object = None) -> tuple[int, bytes]:
        async with http.request(
            method,
            root.with_path(path),
            json=body,
            headers={"Authorization": f"Bearer {token}"},
            timeout=_TIMEOUT,
            allow_redirects=False,  # The pod runs a user's image: it may not steer the operator.
        ) as response:
            return response.status, await response.read()

    try:
        status, content = await send("GET", PROGRESS_PATH)
        if status == HTTPStatus.OK:
            progress = Progress.model_validate_json(content)
            # A refused edit is tried again until the coordinator hears that it was taken back.
            if progress.settings != settings.digest or progress.refusal:
                await send("PUT", SETTINGS_PATH, settings.model_dump(mode="json"))
            return progress
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            status, _ = await send("PUT", SETTINGS_PATH, settings.model_dump(mode="json"))
    except (aiohttp.ClientError, TimeoutError, ValidationError):
        return NoProgress.UNREACHABLE
    if status == HTTPStatus.NO_CONTENT:
        return NoProgress.STARTING
    return NoProgress.REFUSED if status in _REFUSALS else NoProgress.UNREACHABLE
