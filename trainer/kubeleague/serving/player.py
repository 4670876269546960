"""Loads the served player, and computes its actions."""

import json
import logging
import time
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import torch

from kubeleague.errors import InputError
from kubeleague.evaluation.loading import networks_in
from kubeleague.networks.network import Network
from kubeleague.networks.weights import Networks
from kubeleague.players.http_api import ActResult
from kubeleague.players.inference import Query, describe_answers, evaluate_queries, parse_query
from kubeleague.saved.league import SavedLeague, load_saved
from kubeleague.serving.body import ActBodyParser
from kubeleague.store.reader import Address, StoreReader, open_backend

_FOLLOW_SECONDS = 5
# Batches are limited, since a forward pass takes memory in proportion to its batch size.
_MAX_ROWS, _MAX_NUMBERS = 256, 2**18

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlayerVersion:
    """One loaded version of the served player: its networks, and the file that they came from."""

    league: str
    player: str
    file: str
    networks: Networks
    loaded_at: float

    @cached_property
    def numbers(self) -> int:
        """The largest count of numbers that a valid request can hold."""
        return max(map(_request_numbers, self.networks))


class ServedPlayer:
    """A player from a store that answers `/act` requests, and can reload its newest weights."""

    def __init__(self, store: Address, player: str | None, allow_code: bool) -> None:
        self._store, self._player = StoreReader(open_backend(store)), player
        self._allow_code = allow_code
        self.version = self._newest(None)
        self.refresh_errors = 0

    def follow(self) -> NoReturn:
        while True:
            time.sleep(_FOLLOW_SECONDS)
            self.refresh()

    def refresh(self) -> None:
        """Loads new weights, if there are any. On an error, the current weights stay in use."""
        try:
            self.version = self._newest(self.version)
        except Exception as error:  # If the thread died, the weights would never update again.
            self.refresh_errors += 1
            _log.warning("Still serving the last weights: %s", error)

    def answer(self, data: bytes | bytearray) -> tuple[bytes, int]:
        """Takes `ActRequests` as JSON. Returns `ActResults` as JSON, and the number of actions."""
        version = self.version
        body, results = ActBodyParser(data, version.numbers), dict[int, bytes]()
        by_network: dict[torch.nn.Module, dict[int, Query]] = {}
        for index, request in enumerate(body.requests()):
            try:
                query = parse_query(
                    version.networks, request.observation, request.mask, request.seat, request.state
                )
            except InputError as error:
                raise InputError(f"requests[{index}].{error}") from None
            by_network.setdefault(query.network, {})[index] = query
        rows = max(1, min(_MAX_ROWS, _MAX_NUMBERS // version.numbers))
        for queries in by_network.values():
            indices = [*queries]
            for batch in (indices[start : start + rows] for start in range(0, len(indices), rows)):
                answers = _results([queries.pop(index) for index in batch], body.greedy)
                for index, answer in zip(batch, answers, strict=True):
                    results[index] = answer.model_dump_json().encode()
        listed = b",".join(results[index] for index in sorted(results))
        player = json.dumps(version.player).encode()
        return b'{"player":%b,"results":[%b]}' % (player, listed), len(results)

    def _newest(self, current: PlayerVersion | None) -> PlayerVersion:
        saved = load_saved(self._store.current_record(), self._store, SavedLeague)
        name = saved.find(self._player or saved.first_learner).name
        file = saved.bare_weights_of(name)
        if current and (current.player, current.file) == (name, file):
            return current
        networks = networks_in(self._store.file(file), self._allow_code)
        return PlayerVersion(saved.league, name, file, networks, time.time())


def _request_numbers(network: Network) -> int:
    """Counts an observation, a state and two masks: one in the observation and one beside it."""
    observation, action = network.architecture.observation, network.architecture.action
    choices = sum(sum(leaf.sizes) for leaf in action.leaves.values())
    observed = sum(leaf.elements for leaf in observation.leaves.values())
    return observed + network.state_width + 2 * choices


def _results(queries: list[Query], greedy: bool) -> list[ActResult]:
    (parameters, values, states), network = evaluate_queries(queries), queries[0].network
    outputs, space = describe_answers(network, parameters, greedy), network.architecture.action
    return [
        ActResult(
            value=None if values is None else values[row],
            state=None if states is None else states[row].tolist(),
            **{name: space.json_at(tree, row) for name, tree in outputs.items()},
        )
        for row in range(len(queries))
    ]
