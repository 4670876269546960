"""Fetches the players that a manifest takes from another store or from a weights file."""

import os
from collections.abc import Callable, Collection
from pathlib import Path

from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.league.state import Import
from kubeleague.runtime.saved import open_league
from kubeleague.runtime.setup import Setup
from kubeleague.runtime.workspace import workspace
from kubeleague.spec.checkpoint import CheckpointSpec, secret_prefix
from kubeleague.spec.model import ModelSpec
from kubeleague.spec.players import PlayerSpec
from kubeleague.store.reader import open_backend


def import_players(
    setup: Setup, present: Collection[str], keep: Callable[[bytes], str]
) -> dict[str, Import]:
    """Those that are not `present` yet. `keep` stores a file and returns its name."""
    return {
        player.name: Import(source=checkpoint.source, weights=keep(imported_weights(setup, player)))
        for player in setup.spec.players
        if (checkpoint := player.checkpoint) and player.name not in present
    }


def imported_weights(setup: Setup, player: PlayerSpec) -> bytes:
    from kubeleague.policies.fitting import fit_weights  # It imports torch.

    assert player.checkpoint is not None
    blueprint = setup.blueprint(player.name)
    any_model = not player.learns and player.model == ModelSpec() and not player.networks
    try:
        with workspace(setup.code):
            data = _fetch(player.checkpoint, setup.code.folders)
            return fit_weights(data, blueprint, setup.trust, any_model=any_model)
    except KubeLeagueError as error:
        raise type(error)(f"{setup.path(player.name)}.checkpoint: {error}") from None


def _fetch(checkpoint: CheckpointSpec, folders: list[str]) -> bytes:
    address = checkpoint.store or checkpoint.weights or ""
    if "://" not in address:
        # The working folder holds the ConfigMap's files, but has no parent that the user knows.
        places = [Path(folder, address) for folder in ("", *folders)]
        address = str(next((place for place in places if place.exists()), address))
    keys = _keys_in(checkpoint.secret_name) if checkpoint.secret_name else {}
    if checkpoint.weights:
        if Path(address).is_dir():
            raise InputError(f"{checkpoint.weights} is a folder; name a store with `store`")
        folder, name = os.path.split(address)
        if (data := open_backend(folder or ".", keys).read(name)) is None:
            raise InputError(f"there is no file {checkpoint.weights}")
        return data
    store, saved = open_league(address, keys)
    found = saved.find(checkpoint.player or saved.spec.learning_players[0].name)
    if found.weights is None:
        raise InputError(f"{found.name} is scripted, so it has no weights")
    return store.file(found.weights)


def _keys_in(secret: str) -> dict[str, str]:
    prefix = secret_prefix(secret)
    return {k.removeprefix(prefix): v for k, v in os.environ.items() if k.startswith(prefix)}
