"""`kubeleague check` for a League: builds its players and plays a few trial matches."""

import math
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from kubeleague.errors import InputError, suggest
from kubeleague.evaluation.check_training import check_training
from kubeleague.evaluation.local_matches import play
from kubeleague.games.inspection import InspectedGame
from kubeleague.games.interface import Events, Game, Indices, Params, Tree, View
from kubeleague.games.registry import build_game
from kubeleague.games.repeatability import repeatability_problem
from kubeleague.games.user_code import as_input_error
from kubeleague.league.matchmaking.lineups import deal
from kubeleague.league.state import FrozenPlayer, LeagueState
from kubeleague.league.tickets import PlayerRef, Ticket
from kubeleague.networks.weights import Networks
from kubeleague.players.scripted import ScriptFactory
from kubeleague.probe.copies import check_copies
from kubeleague.runtime.buffer_memory import (
    check_buffers_fit_their_pods,
    check_buffers_fit_this_machine,
)
from kubeleague.runtime.coordinator.fork import forked_league
from kubeleague.runtime.coordinator.imports import imported_weights
from kubeleague.runtime.coordinator.resuming import check_named_snapshots
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.stall_interrupt import raising_on_stall
from kubeleague.runtime.stalls import StallWatch

_MATCHES = 4
# A game that is slow, or never ends by itself, must not hang the check.
_MAX_STEPS, _MAX_SECONDS = 2000, 20


@dataclass(frozen=True)
class CheckResult:
    """What `check_league` built, played and found."""

    networks: dict[str, Networks]
    """The networks of each player that is not scripted."""

    matches: int
    steps: int
    updates: dict[str, int]
    """The number of trial updates of each player that uses a plug-in algorithm."""

    warnings: list[str]


class _CheckedGame(InspectedGame):
    """A game wrapper that inspects values, detects stalls and ends all matches at a deadline."""

    def __init__(self, game: Game, slots: int, max_entities: int, watch: StallWatch) -> None:
        super().__init__(game, slots, max_entities)
        self._watch, self.deadline = watch, math.inf
        self.infos_seen: set[str] = set()
        self.has_rewarded = self.was_too_slow = False

    def reset(self, slots: Indices, seeds: Indices, params: Sequence[Params]) -> None:
        with self._watch:
            super().reset(slots, seeds, params)

    def movers(self, slots: Indices) -> Indices:
        with self._watch:
            return super().movers(slots)

    def observe(self, kind: int, rows: Indices) -> View:
        with self._watch:
            return super().observe(kind, rows)

    def step(self, slots: Indices, actions: Sequence[Tree]) -> Events:
        with self._watch:
            events = super().step(slots, actions)
        self.infos_seen |= {key for key, v in events.infos.items() if not np.isnan(v).all()}
        self.has_rewarded |= bool(events.rewards.any())
        if time.monotonic() < self.deadline or events.ended.all():
            return events
        self.was_too_slow = True
        return replace(events, ended=np.ones(len(slots), bool), timed_out=~events.ended)

    def copy(self, sources: Indices, targets: Indices, seeds: Indices) -> None:
        with self._watch:
            super().copy(sources, targets, seeds)

    def close(self) -> None:
        with self._watch:
            super().close()


def check_league(config: LeagueConfig) -> CheckResult:
    """Builds every model, and has every player play while the game's values are inspected."""
    spec = config.spec
    source = forked_league(config, store=None)
    check_named_snapshots(config, source)
    config.check_recorded_play(source.state if source else LeagueState())
    for player in spec.learning_players:
        config.algorithm(player.name).check(config.architecture(player.name))
    if not check_buffers_fit_their_pods(config):
        check_buffers_fit_this_machine(config, spec.learning_players)
    networks = {
        player.name: Networks.from_bytes(imported_weights(config, player), config.trust)
        if player.checkpoint and not (source and player.name in source.state.imports)
        else Networks(config.architecture(player.name), config.trust, spec.seed)
        for player in spec.players
        if not player.scripted
    }
    most_steps = min(spec.game.max_steps or _MAX_STEPS, _MAX_STEPS)
    capped = spec.game.model_copy(update={"max_steps": most_steps})
    slots = min(_MATCHES, config.slots)
    warnings: list[str] = []
    watch = StallWatch(spec.game.name, config.stall_seconds)
    with raising_on_stall(), as_input_error("a trial match"):
        with watch:
            built = build_game(spec.game, slots, config.trust, warn=warnings.append)
        with closing(_CheckedGame(built, slots, spec.game.max_entities, watch)) as game:
            warnings += filter(None, [repeatability_problem(game, spec.game, slots)])
            if not config.why_not_searchable:
                check_copies(game, spec.game)
            scripts = ScriptFactory(
                game, config.game, config.trust, np.random.default_rng(spec.seed)
            )
            game.deadline = time.monotonic() + _MAX_SECONDS
            tickets = _tickets(config)
            played = play(scripts, capped, slots, tickets, lambda name: networks[name].to_bytes())
    steps = np.concatenate([completed.matches.steps for completed in played])

    if game.was_too_slow:
        warnings.append(f"the matches were cut short, since they took over {_MAX_SECONDS} s")
    elif most_steps != spec.game.max_steps and (steps == most_steps).any():
        warnings.append(f"a match was not over after {most_steps} steps; see spec.game.maxSteps")
    if not (game.has_rewarded or spec.curriculum or spec.game.rewards):
        warnings.append("every reward in these matches was 0, so there was nothing to learn from")
    for key in spec.game.info_keys:
        if key not in game.infos_seen:
            hint = f"; {suggest(key, game.infos_seen)}" if game.infos_seen else ""
            warnings.append(f"no info held {key!r} in these matches{hint}")
            all_finished = (steps < most_steps).all() and not game.was_too_slow
            if key == spec.game.outcome_key and all_finished:
                raise InputError(f"spec.game.outcome: {warnings[-1]}")
    updates = check_training(config, game.has_rewarded)
    for name in (name for name, count in updates.items() if not count):
        warnings.append(f"{name}'s batch did not fill in time, so its update was not tried")
    return CheckResult(networks, len(steps), int(steps.sum()), updates, warnings)


def _tickets(config: LeagueConfig) -> list[Ticket]:
    """Trial matches for all players. Networks meet scripted players where their sides allow it."""
    trained: list[PlayerRef] = []
    scripted: list[PlayerRef] = []
    for player in config.spec.players:
        frozen = FrozenPlayer(
            name=player.name,
            script=player.scripted,
            params=player.params,
            weights=None if player.scripted else player.name,
            sides=config.tied_sides.get(player.name),
        )
        (scripted if player.scripted else trained).append(frozen.ref)
    tickets: list[Ticket] = []
    for players, others in ((trained, scripted), (scripted, trained)):
        for subject in players:
            if any(subject in ticket.player_refs for ticket in tickets):
                continue
            for group in [*([subject, other] for other in others), [subject]]:
                if matchup := deal(group, len(config.game.sides), [*scripted, *trained]):
                    ticket = Ticket("exhibition", matchup.player_refs, matchup.lineups, _MATCHES, 0)
                    tickets.append(ticket)
                    break
    return tickets
