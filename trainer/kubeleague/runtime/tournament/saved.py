"""A tournament's saved state, and the check that it can resume under the present manifest."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.league.rules import GameRules
from kubeleague.league.tournament.results import TournamentResult, results
from kubeleague.league.tournament.schedule import can_fill_a_match
from kubeleague.league.tournament.state import TournamentState
from kubeleague.runtime.tournament.config import TournamentConfig
from kubeleague.runtime.tournament.sources import EntrantSource
from kubeleague.saved.league import load_saved
from kubeleague.spec.base import Data
from kubeleague.spec.resources.tournament import ALL, EntrantSpec, TournamentSpec
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.scripts import RANDOM
from kubeleague.store.reader import StoreReader
from kubeleague.store.record import Record


class SavedTournament(Data):
    """All that a tournament saves in its store: its manifest, its game, its players and results."""

    kind: Literal["Tournament"] = "Tournament"
    tournament: str
    spec: TournamentSpec
    game_spec: GameSpec
    game: GameDescription
    state: TournamentState

    entrants: dict[str, dict[str, Any]]
    """The defining fields of every entrant so far, by name, so that a name keeps its meaning."""

    def results(self) -> TournamentResult:
        rules = GameRules(self.game.sides, self.game.has_winner)
        return results(self.tournament, self.game_spec.name, self.state, rules)


def stored_game(store: StoreReader) -> GameSpec | None:
    record = store.newest_record()
    return load_saved(record, store, SavedTournament).game_spec if record else None


def resume(config: TournamentConfig, record: Record | None, store: StoreReader) -> SavedTournament:
    """The stored tournament under the present manifest, or a new one if there is no record."""
    new = SavedTournament(
        tournament=config.name,
        spec=config.spec,
        game_spec=config.game_spec,
        game=config.game,
        state=TournamentState(),
        entrants={entrant.name: _identity(entrant) for entrant in config.spec.entrants},
    )
    if record is None:
        return new
    saved = load_saved(record, store, SavedTournament)
    for path, stored, given in _fixed_parts(saved, new):
        if stored != given:
            raise InputError(
                f"{path}: the store {store.backend.address} was made with {stored}, not {given}; "
                "change it back, or use a new store"
            )
    kept = {"state": saved.state, "entrants": saved.entrants | new.entrants}
    return new.model_copy(update=kept)


def sync_players(
    config: TournamentConfig,
    state: TournamentState,
    sources: Sequence[EntrantSource],
    put_file: Callable[[bytes], str],
) -> None:
    """Makes the players match the manifest. `put_file` stores a file and returns its name."""
    for player in state.players.values():
        player.retired = not any(source.includes(player.name) for source in sources)
    for source in sources:
        is_known = any(player.entrant == source.entrant.name for player in state.listed)
        # A scripted player is always added again, since a remote policy's address may change.
        known = () if source.entrant.script else state.players
        for new_player in source.new_players(known, may_be_gone=is_known):
            entry = state.players.setdefault(new_player.entry.name, new_player.entry)
            entry.script, entry.params = new_player.entry.script, new_player.entry.params
            entry.weights = put_file(new_player.weights) if new_player.weights else None
    entrants = config.spec.entrants
    anchors = [e for e in entrants if e.anchor] or [e for e in entrants if e.scripted == RANDOM]
    state.anchor = anchors[0].name if anchors else None

    players, sides = state.listed, len(config.game.sides)
    if config.spec.players_per_match == ALL and len(players) > sides:
        raise InputError(f"spec.playersPerMatch: {len(players)} players do not fit {sides} sides")
    if not can_fill_a_match(players, config.rules) and not any(s.may_grow for s in sources):
        names = ", ".join(player.name for player in players)
        raise InputError(f"spec.entrants: a match needs more players than {names or 'none'}")


def _identity(entrant: EntrantSpec) -> dict[str, Any]:
    defining = {"store", "weights", "scripted", "params", "sides"}
    fields = entrant.model_dump(mode="json", include=defining)
    return {field: value for field, value in fields.items() if value}


def _fixed_parts(saved: SavedTournament, new: SavedTournament) -> Iterator[tuple[str, Any, Any]]:
    yield "metadata.name", saved.tournament, new.tournament
    yield "spec.greedy", saved.spec.greedy, new.spec.greedy
    stored, given = (part.game_spec.model_dump(mode="json") for part in (saved, new))
    for field in given:
        yield f"spec.game.{field}", stored[field], given[field]
    for index, (name, identity) in enumerate(new.entrants.items()):
        yield f"spec.entrants[{index}]", saved.entrants.get(name, identity), identity
