"""Fetches the players that a manifest takes from another store or from a weights file."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.league.state import Import
from kubeleague.runtime.league_config import LeagueConfig
from kubeleague.runtime.workspace import locate, workspace
from kubeleague.saved.league import open_league
from kubeleague.spec.sections.checkpoint import CheckpointSpec
from kubeleague.spec.sections.model import ModelSpec
from kubeleague.spec.sections.players import PlayerSpec
from kubeleague.spec.sections.scripts import split_search
from kubeleague.spec.wire.addresses import keys_of_secret
from kubeleague.store.reader import open_backend


def import_players(
    config: LeagueConfig, present: Collection[str], put_file: Callable[[bytes], str]
) -> dict[str, Import]:
    """Imports the players that are not `present`. `put_file` stores a file and returns its name."""
    imports = {}
    for player in config.spec.players:
        if (spec := player.checkpoint) and player.name not in present:
            from kubeleague.networks.weights import architecture_in  # It imports torch.

            data = imported_weights(config, player)
            simulations = architecture_in(data).simulations
            imports[player.name] = Import(
                source=spec.source, weights=put_file(data), simulations=simulations
            )
    return imports


def imported_weights(config: LeagueConfig, player: PlayerSpec) -> bytes:
    # These import torch.
    from kubeleague.networks.importing import import_weights
    from kubeleague.search.requirements import check_search

    assert player.checkpoint is not None
    architecture = config.architecture(player.name)
    any_model = not player.learns and player.model == ModelSpec() and not player.networks
    try:
        with workspace(config.code):
            data = fetch_weights(player.checkpoint, config.code.folders)
            data = import_weights(
                data, architecture, config.trust, any_model=any_model, is_frozen=not player.learns
            )
            check_search(data, config.why_not_searchable, config.trust)
            return data
    except KubeLeagueError as error:
        raise type(error)(f"{config.path(player.name)}.checkpoint: {error}") from None


def fetch_weights(checkpoint: CheckpointSpec, folders: list[str]) -> bytes:
    address = locate(checkpoint.store or checkpoint.weights or "", folders)
    keys = keys_of_secret(checkpoint.secret_name)
    if checkpoint.weights:
        if Path(address).is_dir():
            raise InputError(f"{checkpoint.weights} is a folder; name a store with `store`")
        folder, name = os.path.split(address)
        if (data := open_backend(folder or ".", keys).read(name)) is None:
            raise InputError(f"there is no file {checkpoint.weights}")
        return data
    store, saved = open_league(address, keys)
    data = store.file(saved.weights_of(checkpoint.player))
    if (simulations := split_search(checkpoint.player or "")[1]) is None:
        return data
    from kubeleague.networks.importing import with_simulations  # It imports torch.

    return with_simulations(data, simulations)
