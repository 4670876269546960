"""Chooses the players that a report describes, and the opponents that it measures them against."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from kubeleague.league.state import FrozenPlayer
from kubeleague.league.tickets import PlayerRef
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.sections.scripts import MAX_SIMULATIONS

_MAX_PLAYERS, _MAX_OF_A_KIND = 3, 16
_DEEPER_SEARCH = 4


class OpponentKind(StrEnum):
    """Why an opponent was chosen, in the words of the report."""

    FIRST = "the first snapshot"
    EARLIER = "an earlier snapshot"
    OTHER_SIDE = "another side's snapshot"
    OTHER_PLAYER = "another player's newest"
    SCRIPTED = "scripted"
    IMPORTED = "imported"
    SEARCH = "the same network"


Opponents = Iterator[tuple[PlayerRef, OpponentKind]]


class Pairing(NamedTuple):
    """A newest snapshot, and one of its opponents."""

    player: PlayerRef
    opponent: PlayerRef
    kind: OpponentKind


def main_players(saved: SavedLeague) -> list[str]:
    """The few learning players that a report describes in detail, the strongest first. Exploiters
    are left out, since they are reset on purpose. A population is one player's variants."""
    state, has_winner = saved.state, saved.game.has_winner

    def strength(name: str) -> float:
        newest = state.newest_snapshot(name)
        return newest.strength(has_winner) if newest else -np.inf

    learning = [player for player in saved.spec.learning_players if player.name in state.learning]
    names = [player.name for player in learning if player.role == "main"]
    strongest = sorted(names or state.learning, key=strength, reverse=True)
    return strongest[: 1 if saved.spec.population else _MAX_PLAYERS]


def choose_pairings(saved: SavedLeague) -> Iterator[Pairing]:
    newest = [*filter(None, map(saved.state.newest_snapshot, main_players(saved)))]
    for subject in (snapshot for snapshot in newest if snapshot.weights):
        opponents = {
            **dict(_snapshots(saved, subject, _MAX_OF_A_KIND // len(newest))),
            **dict(_other_players(saved, subject)),
            **dict(_listed(saved)),
            **dict(_with_other_search(saved, subject)),
        }
        for opponent, kind in opponents.items():
            # Without a winner, players are compared by their returns and need not meet.
            if subject.ref.can_meet(opponent) or not saved.game.has_winner:
                yield Pairing(subject.ref, opponent, kind)


def _snapshots(saved: SavedLeague, subject: FrozenPlayer, most: int) -> Opponents:
    """Its own earlier snapshots or, if it is tied to one side, those of the other sides."""
    has_winner = saved.game.has_winner
    snapshots = [p for p in saved.state.frozen.values() if p.origin and p is not subject]
    playable = [snapshot for snapshot in snapshots if snapshot.weights or not has_winner]
    if has_winner and not subject.ref.can_meet(subject.ref):
        rivals = [snapshot for snapshot in playable if snapshot.ref.can_meet(subject.ref)]
        yield from ((rival.ref, OpponentKind.OTHER_SIDE) for rival in _spread(rivals, most))
        return
    for snapshot in _spread([p for p in playable if p.origin == subject.origin], most):
        is_first = snapshot.name == f"{subject.origin}@1"
        yield snapshot.ref, OpponentKind.FIRST if is_first else OpponentKind.EARLIER


def _spread(players: Sequence[FrozenPlayer], most: int) -> list[FrozenPlayer]:
    """The first, the last, and some at even distances between them."""
    places = np.linspace(0, len(players) - 1, min(len(players), most))
    return [players[round(place)] for place in places]


def _other_players(saved: SavedLeague, subject: FrozenPlayer) -> Opponents:
    for name in [*saved.state.learning][:_MAX_OF_A_KIND]:
        if (newest := saved.state.newest_snapshot(name)) and newest.weights and newest != subject:
            yield newest.ref, OpponentKind.OTHER_PLAYER


def _listed(saved: SavedLeague) -> Opponents:
    """The scripted and imported players of the pool, and the opponents of evaluations."""
    scripted = [ref for ref in saved.state.listed if ref.script]
    imported = [ref for ref in saved.state.listed if not ref.script][:_MAX_OF_A_KIND]
    evaluation = saved.spec.evaluation.opponents if saved.game.has_winner else None
    for ref in (*scripted, *imported, *map(saved.find, evaluation or ())):
        yield ref, OpponentKind.SCRIPTED if ref.script else OpponentKind.IMPORTED


def _with_other_search(saved: SavedLeague, subject: FrozenPlayer) -> Opponents:
    if subject.simulations and saved.game.has_winner:
        for simulations in (0, min(_DEEPER_SEARCH * subject.simulations, MAX_SIMULATIONS)):
            yield subject.ref.with_search(simulations), OpponentKind.SEARCH
