"""Trains plug-in algorithms for a few updates in a temporary store, for `kubeleague check`."""

import tempfile
import threading
import time
from collections.abc import Collection
from functools import partial

from kubeleague.errors import InputError
from kubeleague.games.user_code import as_input_error
from kubeleague.networks.weights import Networks
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.local.serial import serial_workers
from kubeleague.saved.league import open_league
from kubeleague.spec.resources.league import EvaluationSpec, StopSpec
from kubeleague.store.record import WriterId

_UPDATES = 2
_MAX_SECONDS = 20


def check_training(config: LeagueConfig, has_rewards: bool) -> dict[str, int]:
    """Returns the number of updates made by each player that uses a plug-in algorithm.

    It trains twice, to test that the second run can resume from the first run's checkpoint.
    """
    players = [player.name for player in config.spec.learning_players if player.algorithm]
    if not players:
        return {}
    without_cloning = [p.model_copy(update={"imitation": None}) for p in config.spec.players]
    endless = {
        "stop": StopSpec(),
        "evaluation": EvaluationSpec(matches=0),
        "players": without_cloning,
    }
    config = config.model_copy(update={"spec": config.spec.model_copy(update=endless)})
    with tempfile.TemporaryDirectory() as folder:
        with as_input_error("the trial training"):
            updates = _train(config, folder, players, _UPDATES)
        if not all(updates.values()):
            return updates
        with as_input_error("the trial restart"):
            updates = _train(config, folder, players, max(updates.values()) + 1)
        for player in players if has_rewards else ():
            if not _has_learnt(config, folder, player):
                raise InputError(
                    f"{config.path(player)}.algorithm: {updates[player]} updates changed none of "
                    "the network's parameters; give them to an optimiser, and call its step()"
                )
    return updates


def _train(
    config: LeagueConfig, folder: str, players: Collection[str], goal: int
) -> dict[str, int]:
    coordinator = partial(Coordinator, config, folder, WriterId.of_this_process(), take_over=True)
    deadline = time.monotonic() + _MAX_SECONDS
    with serial_workers(coordinator, backoff_limit=0) as workers:
        while True:
            workers.work_for(0, threading.Event())
            progress = workers.coordinator.progress()
            reported = {learner.player: learner.updates for learner in progress.learners}
            updates = {player: reported.get(player, 0) for player in players}
            if progress.stage == "halted":
                return updates
            if min(updates.values()) >= goal or time.monotonic() > deadline:
                workers.coordinator.halt(_MAX_SECONDS)


def _has_learnt(config: LeagueConfig, folder: str, player: str) -> bool:
    store, saved = open_league(folder)
    first, last = (
        Networks.from_bytes(store.file(file), config.trust).parameters()
        for file in (saved.state.learning[player].start or "", saved.weights_of(player))
    )
    return not all(before.equal(after) for before, after in zip(first, last, strict=True))
