"""The player that is served, and how it follows its league."""

import logging
import time
from dataclasses import dataclass
from typing import NoReturn

import torch

from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.evaluation.loading import networks_in
from kubeleague.policies.protocol import Requests, Result, Results
from kubeleague.policies.questions import Question, choose, consider, pose
from kubeleague.policies.weights import Networks
from kubeleague.runtime.saved import SavedLeague, saved_in
from kubeleague.store.reader import Address, StoreReader, open_backend

_FOLLOW_SECONDS = 5

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Version:
    league: str
    player: str
    file: str
    networks: Networks
    loaded_at: float


class ServedPlayer:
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
        """While the store cannot be read, the last weights go on serving."""
        try:
            self.version = self._newest(self.version)
        except KubeLeagueError as error:
            self.refresh_errors += 1
            _log.warning("Still serving the last weights: %s", error)

    def answer(self, body: Requests) -> Results:
        version = self.version
        results: dict[int, Result] = {}
        by_network: dict[torch.nn.Module, dict[int, Question]] = {}
        for index, asked in enumerate(body.requests):
            try:
                question = pose(
                    version.networks, asked.observation, asked.mask, asked.seat, asked.state
                )
            except InputError as error:
                raise InputError(f"requests[{index}].{error}") from None
            by_network.setdefault(question.network, {})[index] = question
        for questions in by_network.values():
            results |= dict(
                zip(questions, _results([*questions.values()], body.greedy), strict=True)
            )
        return Results(player=version.player, results=[results[i] for i in sorted(results)])

    def _newest(self, present: Version | None) -> Version:
        saved = saved_in(self._store.present_record(), self._store, SavedLeague)
        name = saved.find(self._player or saved.first_learner).name
        file = saved.weights_of(name)
        if present and (present.player, present.file) == (name, file):
            return present
        networks = networks_in(self._store.file(file), self._allow_code)
        return Version(saved.league, name, file, networks, time.time())


@torch.inference_mode()
def _results(questions: list[Question], greedy: bool) -> list[Result]:
    (parameters, states), network = consider(questions), questions[0].network
    figures = {
        name: {path: values.numpy() for path, values in by_path.items()}
        for name, by_path in network.distribution.describe(parameters).items()
    }
    figures["action"], space = choose(network, parameters, greedy), network.blueprint.action
    return [
        Result(
            state=None if states is None else states[row].tolist(),
            **{name: space.json_at(tree, row) for name, tree in figures.items()},
        )
        for row in range(len(questions))
    ]
