"""Polls a coordinator pod for its progress, and sends it new or edited settings."""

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
    """Why a poll of the coordinator returned no progress."""

    STARTING = auto()
    UNREACHABLE = auto()
    NO_CODE = auto()
    """The settings were not sent, because the ConfigMap with the user's code is missing."""

    REFUSED = auto()
    """The coordinator rejects the League's token. Only a new pod fixes that."""


@dataclass(frozen=True)
class StoreOutage:
    """The coordinator's answer while it cannot use its store and is waiting for it."""

    cause: str


PollResult = Progress | StoreOutage | NoProgress


def next_settings(
    progress: Progress, accepted: TrainingSettings, edit: TrainingSettings | None
) -> TrainingSettings | None:
    """The settings to send to a running coordinator, or None if it is up to date."""
    desired = edit or accepted
    is_refused = progress.refusal is not None and progress.refusal.settings == desired.digest
    if is_refused and progress.settings != accepted.digest:
        return accepted  # It runs an edit that was replaced before the operator saw the answer.
    # The coordinator retries a refused edit until it is sent other settings.
    return desired if progress.settings != desired.digest or progress.refusal else None


async def poll(
    http: aiohttp.ClientSession,
    host: str,
    token: str,
    settings: TrainingSettings,
    edit: TrainingSettings | None = None,
    port: int = API_PORT,
) -> PollResult:
    """Gets the progress. Sends `settings` to a new coordinator, and `edit` to a running one."""
    root = URL.build(scheme="http", host=host, port=port)

    async def send(method: str, path: str, body: object = None) -> tuple[int, bytes]:
        async with http.request(
            method,
            root.with_path(path),
            json=body,
            headers={"Authorization": f"Bearer {token}"},
            timeout=_TIMEOUT,
            allow_redirects=False,  # A user's image must not redirect the operator's requests.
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
