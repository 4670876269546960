"""Asks a coordinator pod for its progress, and hands it the settings that it does not run yet."""

from asyncio import IncompleteReadError
from dataclasses import dataclass
from enum import Enum, auto
from http import HTTPStatus

import aiohttp
from pydantic import ValidationError
from yarl import URL

from kubeleague.spec.wire.pods import API_PORT, PROGRESS_PATH, SETTINGS_PATH, TrainingSettings
from kubeleague.spec.wire.progress import Progress

_TIMEOUT = aiohttp.ClientTimeout(total=5, connect=2)
# The pod runs a user's image, which must not be able to fill the operator's memory.
_MAX_RESPONSE_BYTES = 8 * 2**20
_MAX_CAUSE_LENGTH = 2000
_REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class NoProgress(Enum):
    STARTING = auto()
    UNREACHABLE = auto()
    NO_CODE = auto()
    """It was not sent its settings, since the ConfigMap that is part of them is missing."""

    REFUSED = auto()
    """It has another token than the League's, which only a new pod mends."""


@dataclass(frozen=True)
class StoreOutage:
    """It waits for its store."""

    cause: str


PollResult = Progress | StoreOutage | NoProgress


def next_settings(
    progress: Progress, accepted: TrainingSettings, edit: TrainingSettings | None
) -> TrainingSettings | None:
    """What a running coordinator is to be sent, if anything."""
    desired = edit or accepted
    is_refused = progress.refusal is not None and progress.refusal.settings == desired.digest
    if is_refused and progress.settings != accepted.digest:
        return accepted  # It took up an edit that was replaced before the operator saw the answer.
    # A refused edit is tried again until the coordinator hears that it was taken back.
    return desired if progress.settings != desired.digest or progress.refusal else None


async def poll(
    http: aiohttp.ClientSession,
    host: str,
    token: str,
    settings: TrainingSettings,
    edit: TrainingSettings | None = None,
    port: int = API_PORT,
) -> PollResult:
    """A coordinator starts with the accepted `settings`, and is then offered any `edit`."""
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
            try:
                return response.status, await response.content.readexactly(_MAX_RESPONSE_BYTES)
            except IncompleteReadError as shorter:
                return response.status, shorter.partial

    try:
        status, content = await send("GET", PROGRESS_PATH)
        if status == HTTPStatus.OK:
            progress = Progress.model_validate_json(content)
            if desired := next_settings(progress, settings, edit):
                await send("PUT", SETTINGS_PATH, desired.model_dump(mode="json"))
            return progress
        if status == HTTPStatus.INSUFFICIENT_STORAGE:
            return StoreOutage(content.decode(errors="replace")[:_MAX_CAUSE_LENGTH])
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            status, _ = await send("PUT", SETTINGS_PATH, settings.model_dump(mode="json"))
    except (aiohttp.ClientError, TimeoutError, ValidationError):
        return NoProgress.UNREACHABLE
    if status == HTTPStatus.NO_CONTENT:
        return NoProgress.STARTING
    return NoProgress.REFUSED if status in _REFUSALS else NoProgress.UNREACHABLE
