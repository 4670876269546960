"""Converts the weights and training states of a fork's source to the spaces of the fork's game."""

import functools
from contextlib import closing
from typing import NamedTuple

import numpy as np

from kubeleague.data.samples import subtree, under
from kubeleague.games.registry import build_game
from kubeleague.games.spaces import nested_under
from kubeleague.league.state import LearningPlayer
from kubeleague.networks.architecture import Architecture
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.network import Network
from kubeleague.networks.transfer import as_tensors
from kubeleague.networks.unknown_actions import allow_unknown_actions, suppress_unknown_actions
from kubeleague.networks.weights import Networks, pack_tensors, unpack_tensors
from kubeleague.networks.widening import Widening
from kubeleague.networks.wider_architecture import wider_architecture
from kubeleague.networks.wider_network import widen_network
from kubeleague.probe.random_play import RandomPlay
from kubeleague.runtime.league_config import LeagueConfig

_MATCHES_FOR_EXAMPLES, _EXAMPLES = 64, 1024


class _Plan(NamedTuple):
    """How all weights of one saved architecture are widened."""

    old: Architecture
    new: Architecture
    widenings: list[Widening[Network]]


class WeightsWidener:
    """Widens saved files. A file whose spaces have not changed comes back as it is."""

    def __init__(self, config: LeagueConfig) -> None:
        self._config = config
        self._widenings = functools.cache(self._plan)

    def weights(self, data: bytes, *, is_frozen: bool) -> bytes:
        old, saved = unpack_tensors(data)
        if not (plan := self._widenings(saved)):
            return data
        old, tensors = allow_unknown_actions(old, plan.old), TensorTree()
        for number, widening in enumerate(plan.widenings):
            prefix = f"networks.{number}."
            own = {n.removeprefix(prefix): t for n, t in old.items() if n.startswith(prefix)}
            tensors |= {prefix + name: t for name, t in widening.state_dict(own).items()}
        new = plan.new if is_frozen else plan.new.with_networks(unknown_outputs=[])
        return pack_tensors(suppress_unknown_actions(tensors, new), new.model_dump_json())

    def training(self, player: LearningPlayer, weights: bytes, data: bytes) -> bytes | None:
        """The training state that goes with `weights`. None if it has to start afresh."""
        if not (plan := self._widenings(unpack_tensors(weights)[1])):
            return data
        if player.is_cloning or all(p.name != player.name for p in self._config.spec.players):
            return None
        algorithm, (tensors, metadata) = self._config.algorithm(player.name), unpack_tensors(data)
        for number, widening in enumerate(plan.widenings):
            old = subtree(str(number), tensors)
            examples = self._examples_for(widening.new.architecture.seats[0])
            if (new := algorithm.widened_state(old, widening, examples)) is None:
                return None
            tensors = {n: t for n, t in tensors.items() if not n.startswith(f"{number}/")}
            tensors |= under(str(number), new)
        return pack_tensors(tensors, metadata)

    def _plan(self, saved: str) -> _Plan | None:
        config, old = self._config, Architecture.model_validate_json(saved)
        new = wider_architecture(
            old, config.game, config.state_space, config.spec.game.max_entities
        )
        if new.model_dump() == old.model_dump():
            return None
        wider = Networks(new, config.trust)
        for network in wider:
            self._fit_normalisers(network)
        pairs = zip(Networks(old, config.trust), wider, strict=True)
        return _Plan(old, new, [widen_network(*pair) for pair in pairs])

    def _fit_normalisers(self, network: Network) -> None:
        """A trained normaliser moves slowly, so new features must start at their own scale."""
        if not (own := self._examples_for(network.architecture.seats[0])):
            return
        network.body.update_normaliser(own, 1)
        if network.critic and (critic := network.architecture.critic) and critic.input != "state":
            others: TensorTree = {}
            for index, seat in enumerate(critic.other_seats[0] if critic.other_seats else ()):
                others |= nested_under(f"others/{index}", self._examples_for(seat))
            inputs = network.critic_observations(own, others)
            if inputs.keys() == critic.observation.leaves.keys():
                network.critic.update_normaliser(inputs, 1)

    def _examples_for(self, seat: int) -> TensorTree:
        return self._examples.get(self._config.game.seats[seat].kind, {})

    @functools.cached_property
    def _examples(self) -> dict[int, TensorTree]:
        """Observations from random play, by kind of seat, with the same number of rows for each."""
        config, by_kind = self._config, dict[int, list[dict[str, np.ndarray]]]()
        with closing(build_game(config.game_spec, 1, config.trust)) as game:
            play = RandomPlay(game, config.game_spec, on_step=lambda: None)
            for match in play.matches(_MATCHES_FOR_EXAMPLES):
                for seat, rows in match.observations.items():
                    by_kind.setdefault(game.seats[seat].kind, []).extend(rows)
        examples = {}
        for kind, rows in by_kind.items():
            chosen = [rows[i * len(rows) // _EXAMPLES] for i in range(_EXAMPLES)]
            examples[kind] = as_tensors(
                {p: np.concatenate([r[p] for r in chosen]) for p in rows[0]}
            )
        return examples
