"""Builds a Tournament manifest from the arguments of `kubeleague rank`."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from kubeleague.errors import InputError, suggest
from kubeleague.runtime.tournament.sources import WEIGHTS_SUFFIX
from kubeleague.saved.league import open_league
from kubeleague.spec.base import API_VERSION
from kubeleague.spec.sections.scripts import is_script
from kubeleague.spec.wire.addresses import ClusterAddress
from kubeleague.store.reader import RECORDS, open_backend


def tournament_manifest(
    arguments: Sequence[str],
    players: Sequence[str],
    spec: dict[str, Any],
    log: Callable[[str], object],
) -> dict[str, Any]:
    """Each argument is a store, a folder of weights, a script or a URL. `NAME=` may precede it."""
    entrants: dict[str, dict[str, Any]] = {}
    has_game = spec["game"]["name"] or any("/" in a or Path(a).exists() for a in arguments)
    for argument in arguments:
        alias, source = re.fullmatch(r"(?:([A-Za-z][\w.-]*)=)?(.*)", argument, re.S).groups()  # type: ignore[union-attr]
        default, fields = _entrant(source, has_game)
        name = stem = alias or re.sub(r"[^A-Za-z0-9_:.-]|^(?![A-Za-z])", "x", default)[:90]
        while name in entrants:
            name = f"{stem}-{len(entrants) + 1}" if name == stem else f"{name}x"
        entrants[name] = fields
    if players:
        _choose_players(entrants, players, log)
    listed = [{"name": name} | fields for name, fields in entrants.items()]
    head = {"apiVersion": API_VERSION, "kind": "Tournament", "metadata": {"name": "rank"}}
    return head | {"spec": spec | {"entrants": listed}}


def _choose_players(
    entrants: dict[str, dict[str, Any]], patterns: Sequence[str], log: Callable[[str], object]
) -> None:
    """Gives each store the patterns that match its players, and drops a store that has none."""
    available = {
        name: open_league(fields["store"])[1].names_with_weights(patterns)
        for name, fields in entrants.items()
        if "store" in fields
    }
    matching = {
        name: [p for p in patterns if any(fnmatchcase(player, p) for player in players)]
        for name, players in available.items()
    }
    for pattern in patterns if available else ():
        if not any(pattern in kept for kept in matching.values()):
            hint = suggest(pattern, [player for names in available.values() for player in names])
            raise InputError(f"--players: {pattern!r} fits no player with weights; {hint}")
    for name, kept in matching.items():
        entrants[name]["players"] = kept
        if not kept:
            log(f"{name} has no player that --players names, so it is left out.")
            del entrants[name]


def _entrant(source: str, has_game: bool) -> tuple[str, dict[str, Any]]:
    """The entrant's default name and its manifest fields."""
    if re.match(r"https?://", source):
        name = re.sub(r"\W+", "-", f"at {source.partition('://')[2]}").strip("-")
        return name, {"remote": {"url": source}}
    path, is_folder = Path(source), "://" not in source and not ClusterAddress.parse(source)
    # A single word that is not a local path is taken for one of the game's own scripted players.
    if is_script(source) or (re.fullmatch(r"[\w:-]+", source) and not path.exists()):
        if not (is_script(source) or has_game):
            raise InputError(f"there is no folder {source}; for a script, name a store or --game")
        return source, {"scripted": source}
    address = str(path.resolve()) if is_folder else source
    backend = open_backend(address)
    if not backend.names(RECORDS) and any(n.endswith(WEIGHTS_SUFFIX) for n in backend.names("")):
        return Path(address).name, {"weights": address}
    return open_league(address)[1].league, {"store": address}
