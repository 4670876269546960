"""Finds the players of a tournament's entrants. Their stores and folders are only read."""

from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, partial

from kubeleague.errors import InputError, KubeLeagueError, suggest
from kubeleague.league.tournament.state import TournamentPlayer
from kubeleague.networks.architecture import Architecture
from kubeleague.runtime.tournament.config import TournamentConfig
from kubeleague.runtime.workspace import locate
from kubeleague.saved.league import SavedLeague, load_saved
from kubeleague.spec.resources.tournament import EntrantSpec
from kubeleague.spec.sections.players import PlayerSpec
from kubeleague.spec.sections.scripts import SEARCH, split_search
from kubeleague.spec.wire.addresses import keys_of_secret
from kubeleague.store.backend import Backend
from kubeleague.store.reader import StoreReader, open_backend

WEIGHTS_SUFFIX = ".safetensors"
_IDLE = "has neither ended nor is it running; the tournament waits for it"


@dataclass(frozen=True)
class FoundPlayer:
    """A player found in an entrant's store or folder, or a scripted one, which has no weights."""

    entry: TournamentPlayer
    weights: bytes | None = None


@dataclass(frozen=True)
class _Listing:
    """The players that a store or folder holds now, and whether more may come."""

    fetchers: Mapping[str, Callable[[], bytes]]
    """A function that fetches each player's weights, keyed by the player's name."""

    is_final: bool = False
    is_idle: bool = False
    """Whether the store's league is unfinished, but no process is writing the store."""


class EntrantSource:
    """Finds the players of a tournament's entrant: a script, a league's store or a folder."""

    def __init__(self, entrant: EntrantSpec, config: TournamentConfig) -> None:
        self.entrant, self._config = entrant, config
        self.may_grow = entrant.watch
        self.problems: dict[str, str] = {}
        """The problems found in the last listing, keyed by the player's or entrant's name."""

    @cached_property
    def _backend(self) -> Backend:
        entrant = self.entrant
        address = locate(entrant.store or entrant.weights or "", self._config.code.folders)
        return open_backend(address, keys_of_secret(entrant.secret_name))

    def includes(self, player: str) -> bool:
        """Whether a player, given by its name in the tournament, belongs to this entrant."""
        alias, _, short = player.partition("/")
        patterns = (short and self.entrant.players) or ["*"]
        return alias == self.entrant.name and any(_fits(short, pattern) for pattern in patterns)

    def new_players(
        self, known: Container[str], *, may_be_gone: bool = False
    ) -> Iterator[FoundPlayer]:
        entrant = self.entrant
        if entrant.script:
            if entrant.name not in known:
                yield FoundPlayer(self._scripted())
            return
        try:
            listing = self._in_store() if entrant.store else self._in_folder()
            if listing.is_final or not entrant.watch:
                self._refuse_unmatched_patterns([*listing.fetchers])
        except InputError as error:
            if not may_be_gone:
                raise
            self.problems, self.may_grow = {entrant.name: f"brings no more players: {error}"}, False
            return
        unreadable = {}
        for short, fetch in listing.fetchers.items():
            if (name := f"{entrant.name}/{short}") in known or not self.includes(name):
                continue
            try:
                new_player = self._trained(name, fetch())
            except KubeLeagueError as error:
                # A folder's file may be half written, and a store may be briefly unreachable.
                if not entrant.watch or (entrant.store and isinstance(error, InputError)):
                    raise type(error)(f"{self._config.path(entrant)}: {name}: {error}") from None
                unreadable[name] = f"cannot be read: {error}"
            else:
                yield new_player
        is_awaited = entrant.watch and listing.is_idle
        self.problems = unreadable | ({entrant.name: _IDLE} if is_awaited else {})
        self.may_grow = entrant.watch and (bool(unreadable) or not listing.is_final)

    def _in_store(self) -> _Listing:
        store = StoreReader(self._backend)
        saved = load_saved(record := store.current_record(), store, SavedLeague)
        names = saved.names_with_weights(self.entrant.players or ())
        is_final = record.closed and saved.state.stopped is not None
        fetchers = {name: partial(store.file, saved.weights_of(name)) for name in names}
        return _Listing(fetchers, is_final, is_idle=not (is_final or record.writer_is_alive()))

    def _in_folder(self) -> _Listing:
        def read(file: str) -> bytes:
            return self._backend.read(file) or b""

        files = sorted(file for file in self._backend.names("") if file.endswith(WEIGHTS_SUFFIX))
        fetchers = {file.removesuffix(WEIGHTS_SUFFIX): partial(read, file) for file in files}
        for pattern, simulations in map(split_search, self.entrant.players or ()):
            for file in files if simulations is not None else ():
                if _fits(name := file.removesuffix(WEIGHTS_SUFFIX), pattern):
                    fetchers[f"{name}{SEARCH}:{simulations}"] = partial(read, file)
        return _Listing(fetchers)

    def _refuse_unmatched_patterns(self, names: list[str]) -> None:
        entrant, path = self.entrant, self._config.path(self.entrant)
        if not names:
            what = "snapshot yet; name `main`" if entrant.store else f"{WEIGHTS_SUFFIX} file"
            raise InputError(f"{path}: {entrant.store or entrant.weights} has no {what}")
        for index, pattern in enumerate(entrant.players or []):
            if not any(_fits(name, pattern) for name in names):
                problem = f"{pattern!r} fits no player with weights; {suggest(pattern, names)}"
                raise InputError(f"{path}.players[{index}]: {problem}")

    def _scripted(self) -> TournamentPlayer:
        entrant, remote = self.entrant, self.entrant.remote
        return TournamentPlayer(
            name=entrant.name,
            entrant=entrant.name,
            script=entrant.script,
            params=remote.model_dump(exclude={"url"}) if remote else entrant.params,
            sides=self._tied_sides(self._config.sides_of(entrant)),
        )

    def _trained(self, name: str, data: bytes) -> FoundPlayer:
        # These import torch.
        from kubeleague.networks import importing
        from kubeleague.search.requirements import check_search

        config, entrant = self._config, self.entrant
        sides = config.sides_of(entrant)
        if entrant.model:
            player, path = PlayerSpec(name="any", model=entrant.model), config.path(entrant)
            mask_key = config.game_spec.mask_key
            architecture = Architecture.of(player, config.game, sides, mask_key, path)
            data = importing.import_weights(data, architecture, config.trust, any_model=False)
        data, seats = importing.adapt_to_seats(data, config.game, config.trust)
        if not (sides := [side for side in config.game.sides_within(seats) if side in sides]):
            raise InputError("it has no networks for all the seats of any of its sides")
        if (simulations := split_search(name)[1]) is not None:
            data = importing.with_simulations(data, simulations)
        simulations = check_search(data, config.why_not_searchable, config.trust)
        entry = TournamentPlayer(
            name=name, entrant=entrant.name, sides=self._tied_sides(sides), simulations=simulations
        )
        return FoundPlayer(entry, data)

    def _tied_sides(self, sides: list[int]) -> tuple[int, ...] | None:
        return tuple(sides) if len(sides) < len(self._config.game.sides) else None


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)
