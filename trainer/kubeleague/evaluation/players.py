"""Finds the player of a store that a user names."""

from kubeleague.errors import InputError
from kubeleague.league.tickets import Contender
from kubeleague.runtime.saved import SavedLeague
from kubeleague.spec.players import BEST
from kubeleague.spec.scripts import is_script, suggest_script


def find_player(saved: SavedLeague, name: str) -> Contender:
    """`main` is its newest weights, `best` the top snapshot, and `mcts:100` needs no listing."""
    state = saved.state
    if name == BEST:
        snapshots = [row for row in saved.standings() if row.kind == "snapshot" and row.matches]
        if not snapshots:
            raise InputError(f"{saved.league} has no rated snapshot yet, so there is no {BEST}")
        return state.frozen[snapshots[0].name].contender
    if name in state.frozen:
        return state.frozen[name].contender
    if name in state.learning:
        checkpoint = state.learning[name].checkpoint
        if checkpoint is None:
            raise InputError(f"{name} has no saved weights yet")
        return Contender(name, weights=checkpoint.weights, sides=state.learning[name].sides)
    if is_script(name) or name in saved.game.scripted_players:
        return Contender(name, script=name)
    hint = suggest_script(
        name, [BEST, *state.learning, *state.frozen, *saved.game.scripted_players]
    )
    raise InputError(f"{saved.league} has no player {name!r}; {hint}")
