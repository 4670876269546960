"""Makes a store whose league has a pool already."""

import itertools

import numpy as np

from kubeleague.league.history import HistoryEvents
from kubeleague.networks.weights import Networks
from kubeleague.runtime.coordinator.league_store import LeagueStore
from kubeleague.store.record import WriterId

RIVALS, MATCHES_PER_RIVAL = 28, 16


def fill_pool(config, store, size):
    """With snapshots of different untrained weights, which are rated and have payoffs."""
    archive = LeagueStore(config, store, WriterId.of_this_process(), take_over=False)
    state, random = archive.league.state, np.random.default_rng(0)
    networks = Networks(config.architecture("main"), config.trust, seed=0)
    for number in range(size):
        next(iter(networks)).policy.bias.data.normal_(std=0.01)
        state.take_snapshot("main", archive.add_weights(networks.to_bytes()), steps=0)
        newest = state.newest_snapshot("main")
        newest.matches = RIVALS * MATCHES_PER_RIVAL
        for rival in random.permutation(number)[: RIVALS // 2]:
            state.payoffs.add(newest.name, f"main@{rival + 1}", 8, MATCHES_PER_RIVAL)
            for pair in itertools.permutations([newest.name, f"main@{rival + 1}"]):
                state.counts.add_pair(*pair, 4, MATCHES_PER_RIVAL // 2, MATCHES_PER_RIVAL // 2)
    state.refit(len(config.game.sides))
    archive.save(HistoryEvents(), [], state.files, closed=True)
