"""Trains a new player to beat frozen players, in a temporary league."""

import json
import math
import tempfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from kubeleague.errors import InputError
from kubeleague.evaluation.local_matches import code_for
from kubeleague.evaluation.versus import VersusScore, versus
from kubeleague.games.user_code import Trust
from kubeleague.league.ratings.intervals import wilson_interval
from kubeleague.league.tickets import PlayerRef
from kubeleague.networks.importing import with_simulations
from kubeleague.runtime.local.league import LocalRun
from kubeleague.runtime.local.supervision import Watcher
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.base import API_VERSION
from kubeleague.spec.loading.manifest import read_league
from kubeleague.store.reader import StoreReader

_RESPONSE = "response"
# A manifest limits the number of players, so a larger mixture is subsampled.
_MAX_MEMBERS = 48


@dataclass(frozen=True)
class TrainingBudget:
    """How many steps to train a best response for, and how many matches to score it on."""

    steps: int
    matches: int
    seed: int
    serial: bool = False


def best_response(
    store: StoreReader,
    saved: SavedLeague,
    mixture: Mapping[PlayerRef, float],
    budget: TrainingBudget,
    trust: Trust,
    watch: Watcher | None,
) -> VersusScore:
    """Trains a best response to the mixture of players, and returns its score against them."""
    if len(saved.game.sides) == 1:
        raise InputError(f"{saved.spec.game.name} has one side, so there is nobody to exploit")
    mixture = _subsample(mixture)
    with tempfile.TemporaryDirectory(prefix="kubeleague-response-") as folder:
        # The members are renamed, since a name such as main@3 is not valid in a manifest.
        names = {member: f"target-{number}" for number, member in enumerate(mixture)}
        fixed = [{"name": names[member], "probability": share} for member, share in mixture.items()]
        fillers = [player for player in saved.state.listed if player.script and player.sides]
        names |= {f: f"filler-{number}" for number, f in enumerate(fillers) if f not in names}
        spec = {
            "seed": budget.seed,
            "game": saved.spec.game.model_dump(mode="json"),
            "players": [
                _response_player(saved, [*mixture], budget.steps)
                | {"opponents": {"strategy": "fixed", "fixed": fixed}},
                *(
                    {"name": name} | _frozen_player(member, saved, store, Path(folder, name))
                    for member, name in names.items()
                ),
            ],
            "evaluation": {"matches": 0},
            "ratings": {"share": 0, "minMatches": 1},
            "stop": {"steps": budget.steps},
            "actors": {"matches": saved.spec.actors.matches},
        }
        manifest = {"apiVersion": API_VERSION, "kind": "League", "metadata": {"name": _RESPONSE}}
        league, scratch = read_league(manifest | {"spec": spec}), Path(folder, "store")
        local = LocalRun(league, code_for(trust), scratch, take_over=False, trust=trust)
        local.train(serial=budget.serial, metrics_port=None, watch=watch)

        play = partial(
            versus, scratch, _RESPONSE, greedy=False, seed=budget.seed, allow_code=trust.everything
        )
        opening_moves = saved.spec.game.opening_moves
        outcomes: dict[PlayerRef, VersusScore] = {}
        for member, share in mixture.items():
            matches = 2 * math.ceil(share * budget.matches / 2)
            # Extra random openings would hide the lines that the response has learnt to exploit.
            outcomes[member] = play(names[member], matches, opening_moves=opening_moves)
    return _weighted_score(outcomes, mixture)


def _subsample(mixture: Mapping[PlayerRef, float]) -> Mapping[PlayerRef, float]:
    if len(mixture) <= _MAX_MEMBERS:
        return mixture
    members, marks = [*mixture], (np.arange(_MAX_MEMBERS) + 0.5) / _MAX_MEMBERS
    picks = Counter(members[place] for place in np.cumsum([*mixture.values()]).searchsorted(marks))
    return {member: count / _MAX_MEMBERS for member, count in picks.items()}


def _response_player(saved: SavedLeague, targets: list[PlayerRef], steps: int) -> dict[str, Any]:
    """The response's manifest entry, modelled on a learning player that can take its sides."""
    sides = range(len(saved.game.sides))
    taken = {side for target in targets for side in target.sides or sides}
    free = [side for side in sides if side not in taken] or sides
    learners = saved.spec.learning_players
    suitable = (p for p in learners if all(map(saved.state.learning[p.name].ref.can_take, free)))
    learner = next(suitable, learners[0])
    fields = learner.model_dump(mode="json")
    return {
        "name": _RESPONSE,
        "sides": [saved.game.sides[side] for side in free],
        "model": fields["model"],
        "networks": fields["networks"] if fields["sides"] or free == sides else [],
        **learner.best_response_fields(steps),
        "snapshot": {"everySteps": 2 * steps},
    }


def _frozen_player(
    member: PlayerRef, saved: SavedLeague, store: StoreReader, file: Path
) -> dict[str, Any]:
    sides = member.sides and [saved.game.sides[side] for side in member.sides]
    if member.weights is None:
        return {"sides": sides, "scripted": member.script, "params": json.loads(member.params)}
    weights = store.file(member.weights)
    if member.simulations is not None:
        weights = with_simulations(weights, member.simulations)
    file.write_bytes(weights)
    return {"sides": sides, "checkpoint": {"weights": str(file)}}


def _weighted_score(
    outcomes: dict[PlayerRef, VersusScore], shares: Mapping[PlayerRef, float]
) -> VersusScore:
    matches = sum(outcome.matches for outcome in outcomes.values())
    weighted = [(shares[member], outcome) for member, outcome in outcomes.items()]
    mean_return = sum(share * outcome.mean_return for share, outcome in weighted)
    distinct = sum(outcome.distinct_matches for outcome in outcomes.values())
    mixed = VersusScore(
        matches=matches, distinct_matches=distinct, mean_return=mean_return, return_interval=None
    )
    if all(outcome.score is not None for outcome in outcomes.values()):
        mixed.score = min(1, sum(share * (outcome.score or 0) for share, outcome in weighted))
        mixed.interval = wilson_interval(mixed.score, distinct)
    return mixed
