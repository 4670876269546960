"""Fetches a player for `kubeleague pool --add`, and checks that it can play the league's game."""

from contextlib import closing
from pathlib import Path

from safetensors import SafetensorError

from kubeleague.errors import InputError
from kubeleague.evaluation.local_matches import check_playable, code_for
from kubeleague.games.registry import build_game
from kubeleague.games.searchability import why_not_searchable
from kubeleague.games.user_code import Trust
from kubeleague.league.state import FrozenPlayer
from kubeleague.networks.importing import adapt_to_seats
from kubeleague.networks.weights import architecture_in, unpack_tensors
from kubeleague.runtime.coordinator.imports import fetch_weights
from kubeleague.runtime.coordinator.pool_editor import ImportedPlayer
from kubeleague.runtime.tournament.sources import WEIGHTS_SUFFIX
from kubeleague.runtime.workspace import workspace
from kubeleague.saved.league import SavedLeague
from kubeleague.search.requirements import check_search
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.sections.checkpoint import CheckpointSpec
from kubeleague.spec.sections.scripts import is_script, suggest_script


def import_player(
    saved: SavedLeague, name: str, source: str, player: str | None, allow_code: bool
) -> ImportedPlayer:
    """`source` is a scripted player, a weights file, or a store that holds `player`."""
    trust, here = Trust(frozenset([source]), everything=allow_code), str(Path.cwd())
    with workspace(code_for(trust)):
        if is_script(source) or source in saved.game.scripted_players:
            scripted = FrozenPlayer(name=name, script=source)
            check_playable(saved, [scripted.ref], trust)
            return ImportedPlayer(scripted, source)
        if "/" not in source and "." not in source and not Path(here, source).exists():
            hint = suggest_script(source, saved.game.scripted_players)
            raise InputError(f"--add: {source} is no folder, nor a script; {hint}")
        field = "weights" if source.endswith(WEIGHTS_SUFFIX) else "store"
        checkpoint = validate(CheckpointSpec, {field: source, "player": player}, ["--add"])
        data = fetch_weights(checkpoint, [here])
        if _lacks_architecture(data):
            raise InputError(
                f"--add: KubeLeague did not write {source}, so its networks' shape is unknown; "
                "list it under the manifest's `players`, with `checkpoint.weights` and `model`"
            )
        weights, seats = adapt_to_seats(data, saved.game, trust)
        if simulations := architecture_in(weights).simulations:
            with closing(build_game(saved.spec.game, 1, trust)) as game:
                check_search(weights, why_not_searchable(game), trust)
    if not (sides := saved.game.sides_within(seats)):
        raise InputError(f"{source} has no networks for all the seats of any side")
    tied_sides = tuple(sides) if len(sides) < len(saved.game.sides) else None
    frozen = FrozenPlayer(name=name, sides=tied_sides, simulations=simulations)
    return ImportedPlayer(frozen, checkpoint.source, weights)


def _lacks_architecture(data: bytes) -> bool:
    try:
        return not unpack_tensors(data)[1]
    except (SafetensorError, ValueError):
        return False  # `adapt_to_seats` says what is wrong with the file.
