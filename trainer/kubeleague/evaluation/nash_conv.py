"""Exact NashConv, by OpenSpiel's best responses over the whole tree of a small game."""

from collections.abc import Mapping
from typing import Any

import pyspiel

from kubeleague.evaluation.loading import policy_of
from kubeleague.games.adapters.openspiel_loading import OPENSPIEL, load_openspiel
from kubeleague.games.user_code import Trust
from kubeleague.league.tickets import PlayerRef
from kubeleague.networks.weights import Networks
from kubeleague.saved.league import SavedLeague
from kubeleague.spec.sections.scripts import RANDOM
from kubeleague.store.reader import StoreReader

# Tic-tac-toe has 549,946 histories, and takes a minute or two.
_MAX_HISTORIES = 600_000


class NotExactError(Exception):
    """NashConv cannot be computed exactly for this game or player. The message says why."""


def nash_conv(
    store: StoreReader, saved: SavedLeague, mixture: Mapping[PlayerRef, float], trust: Trust
) -> float:
    """The mixture's NashConv. Each seat draws its player independently, once per match."""
    game = _small_game(saved)
    # OpenSpiel's Python package is slow to import.
    from open_spiel.python.algorithms import exploitability, policy_aggregator

    by_seat = [_members_for(seat, saved, mixture) for seat in range(game.num_players())]
    members = {member for shares in by_seat for member in shares}
    policies = {member: _policy(member, game, store, saved, trust) for member in members}
    if len(policies) == 1:
        (policy,) = policies.values()
    else:
        policy = policy_aggregator.PolicyAggregator(game).aggregate(
            list(range(len(by_seat))),
            [[policies[member] for member in shares] for shares in by_seat],
            [[share / sum(shares.values()) for share in shares.values()] for shares in by_seat],
        )
    return float(exploitability.nash_conv(game, policy))


def _small_game(saved: SavedLeague) -> Any:
    spec = saved.spec.game
    if not spec.name.startswith(OPENSPIEL):
        raise NotExactError(f"{spec.name} is not an OpenSpiel game")
    if len(saved.game.sides) < len(saved.game.seats) or spec.scripted_seats or spec.drawn_params:
        raise NotExactError("it has teams, scripted seats or drawn parameters")
    game = load_openspiel(spec.name, spec.params)
    kind = game.get_type()
    if kind.chance_mode == pyspiel.GameType.ChanceMode.SAMPLED_STOCHASTIC:
        raise NotExactError("the game does not list its chance outcomes")
    if not kind.provides_information_state_string:
        raise NotExactError("the game has no information states")
    is_simultaneous = kind.dynamics == pyspiel.GameType.Dynamics.SIMULTANEOUS
    turn_based = pyspiel.convert_to_turn_based(game) if is_simultaneous else game
    pending, histories = [turn_based.new_initial_state()], 1
    while pending:
        state = pending.pop()
        actions = state.legal_actions()
        if (histories := histories + len(actions)) > _MAX_HISTORIES:
            raise NotExactError(f"the game has more than {_MAX_HISTORIES:,} histories")
        pending += map(state.child, actions)
    return game


def _members_for(
    seat: int, saved: SavedLeague, mixture: Mapping[PlayerRef, float]
) -> dict[PlayerRef, float]:
    side = saved.game.seats[seat].side
    assert side is not None
    if shares := {member: share for member, share in mixture.items() if member.can_take(side)}:
        return shares
    # No member can take this side, so the side's own learning player completes the profile.
    for player in saved.spec.learning_players:
        if (partner := saved.find(player.name)).can_take(side):
            return {partner: 1}
    raise NotExactError(f"no learning player takes the side {saved.game.sides[side]}")


def _policy(
    member: PlayerRef, game: Any, store: StoreReader, saved: SavedLeague, trust: Trust
) -> Any:
    from open_spiel.python.policy import UniformRandomPolicy

    if member.script == RANDOM:
        return UniformRandomPolicy(game)
    if member.weights is None:
        raise NotExactError(f"{member.name} does not tell its probabilities")
    networks = Networks.from_bytes(store.file(member.weights), trust)
    if any(network.memory for network in networks):
        raise NotExactError(f"{member.name} has memory")
    return policy_of(networks, saved, member.simulations).as_openspiel()
