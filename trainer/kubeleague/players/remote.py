"""Lets a player that is served over HTTP take part in a tournament."""

import time
from http import HTTPStatus
from typing import Any

import numpy as np
import urllib3
from pydantic import ValidationError

from kubeleague.errors import KubeLeagueError
from kubeleague.games.description import KindDescription
from kubeleague.games.interface import Game, Indices, Tree, View
from kubeleague.players.class_scripts import copy_action, illegal_actions
from kubeleague.players.controller import Controller
from kubeleague.players.http_api import ACT_PATH, MAX_REQUESTS, ActRequest, ActRequests, ActResults
from kubeleague.spec.resources.tournament import RemoteSpec
from kubeleague.spec.wire.addresses import keys_of_secret

_MAX_ANSWER_BYTES = 64 * 2**20
_CHUNK_BYTES = 2**16
# `retries=False` also turns off redirects, so that the token goes only to the given address.
_HTTP = urllib3.PoolManager(retries=False)


class NoAnswerError(KubeLeagueError):
    """A remote player did not answer, or answered with an action that cannot be played."""


class RemoteController(Controller):
    """Gets actions from a remote player's `POST /act`, and checks that they are legal."""

    has_state = True

    def __init__(self, spec: RemoteSpec, game: Game, kind: KindDescription, greedy: bool) -> None:
        self._spec, self._game, self._kind, self._greedy = spec, game, kind, greedy
        self._headers = {"Content-Type": "application/json"}
        if token := keys_of_secret(spec.secret_name).get("token", "").strip():
            self._headers["Authorization"] = f"Bearer {token}"
        self._states: dict[int, Any] = {}

    def finish(self, rows: Indices) -> None:
        for row in rows.tolist():
            self._states.pop(row, None)

    def act(self, rows: Indices, view: View) -> Tree:
        space, seats = self._kind.action, self._game.seats
        masks = space.all_legal(len(rows)) | view.masks
        requests = [
            ActRequest(
                observation=self._kind.observation.json_at(view.observations, index),
                mask=space.json_at(masks, index),
                seat=seats[row % len(seats)].name,
                state=self._states.get(row),
            )
            for index, row in enumerate(rows.tolist())
        ]
        results = [
            result
            for start in range(0, len(requests), MAX_REQUESTS)
            for result in self._request_actions(requests[start : start + MAX_REQUESTS]).results
        ]
        if len(results) != len(requests):
            raise NoAnswerError("it did not give one result for each request")
        actions = space.zeros(len(rows))
        for index, (row, result) in enumerate(zip(rows.tolist(), results, strict=True)):
            self._states[row] = result.state
            if problem := copy_action(space, result.action, actions, index):
                raise NoAnswerError(problem)
        for _, problem in illegal_actions(space, actions, view.masks):
            raise NoAnswerError(problem)
        if not all(np.isfinite(values).all() for values in actions.values()):
            raise NoAnswerError("the action holds a number that is not finite")
        return space.clip(actions)

    def _request_actions(self, requests: list[ActRequest]) -> ActResults:
        body = ActRequests(requests=requests, greedy=self._greedy).model_dump_json()
        try:
            status, content = self._post(body.encode())
        except (urllib3.exceptions.NewConnectionError, urllib3.exceptions.ProtocolError):
            raise NoAnswerError("the connection failed") from None
        except (urllib3.exceptions.TimeoutError, TimeoutError):
            raise NoAnswerError(f"it did not answer in {self._spec.timeout_seconds:g} s") from None
        except urllib3.exceptions.HTTPError as error:
            raise NoAnswerError(f"the request failed: {error}") from None
        if status != HTTPStatus.OK:
            raise NoAnswerError(f"it answered {status} {content[:200].decode(errors='replace')!r}")
        try:
            return ActResults.model_validate_json(content)
        except ValidationError as error:
            raise NoAnswerError(f"its answer is malformed: {error.errors()[0]['msg']}") from None

    def _post(self, body: bytes) -> tuple[int, bytes]:
        url, timeout = self._spec.url.rstrip("/") + ACT_PATH, self._spec.timeout_seconds
        deadline, content = time.monotonic() + timeout, bytearray()
        with _HTTP.request(
            "POST", url, body, headers=self._headers, timeout=timeout, preload_content=False
        ) as response:
            # urllib3's timeout applies to each read, so a slow trickle needs a deadline too.
            while chunk := response.read1(_CHUNK_BYTES):
                content += chunk
                if time.monotonic() > deadline:
                    raise TimeoutError
                if len(content) > _MAX_ANSWER_BYTES:
                    raise NoAnswerError("its answer is too large")
            return response.status, bytes(content)
