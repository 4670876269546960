"""Finds the players of a tournament's entrants. Their stores and folders are only read."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial

from kubeleague.errors import InputError, KubeLeagueError, suggest
from kubeleague.league.tournament.state import Entry
from kubeleague.policies.blueprint import Blueprint
from kubeleague.runtime.imports import locate
from kubeleague.runtime.saved import SavedLeague, saved_in
from kubeleague.runtime.tournament.setup import TournamentSetup
from kubeleague.spec.addresses import keys_of_secret
from kubeleague.spec.players import BEST, PlayerSpec
from kubeleague.spec.tournament import EntrantSpec
from kubeleague.store.reader import StoreReader, open_backend

WEIGHTS_SUFFIX = ".safetensors"


@dataclass(frozen=True)
class Arrival:
    entry: Entry
    weights: bytes | None = None


class Source:
    def __init__(self, entrant: EntrantSpec, setup: TournamentSetup) -> None:
        self.entrant, self._setup = entrant, setup
        self.may_grow = entrant.watch
        self.unfit: dict[str, str] = {}
        """Why each of a watched entrant's players could not enter, at the last look."""

        if address := entrant.store or entrant.weights:
            address = locate(address, setup.code.folders)
            self._backend = open_backend(address, keys_of_secret(entrant.secret_name))

    def wants(self, player: str) -> bool:
        """By its name in the tournament."""
        alias, _, own = player.partition("/")
        patterns = (own and self.entrant.players) or ["*"]
        return alias == self.entrant.name and any(own == p or fnmatchcase(own, p) for p in patterns)

    def arrivals(self, known: Container[str]) -> Iterator[Arrival]:
        entrant = self.entrant
        if entrant.script:
            if entrant.name not in known:
                yield Arrival(self._scripted())
            return
        offers, is_final = self._in_store() if entrant.store else self._in_folder()
        self._refuse_idle_patterns([*offers])
        unfit = {}
        for own, fetch in offers.items():
            if (name := f"{entrant.name}/{own}") in known or not self.wants(name):
                continue
            try:
                arrival = self._trained(name, fetch())
            except KubeLeagueError as error:
                if not (entrant.watch and entrant.weights):
                    raise type(error)(f"{self._setup.path(entrant)}: {name}: {error}") from None
                unfit[name] = str(error)  # The file may be only half written.
            else:
                yield arrival
        self.unfit, self.may_grow = unfit, entrant.watch and not is_final

    def _in_store(self) -> tuple[dict[str, Callable[[], bytes]], bool]:
        store = StoreReader(self._backend)
        saved = saved_in(record := store.present_record(), store, SavedLeague)
        files = {name: player.weights for name, player in saved.state.frozen.items()}
        for name in {BEST, *saved.state.learning}.intersection(self.entrant.players or ()):
            files[name] = saved.weights_of(name)
        offers: dict[str, Callable[[], bytes]]
        offers = {name: partial(store.file, file) for name, file in files.items() if file}
        return offers, record.closed and saved.state.stopped is not None

    def _in_folder(self) -> tuple[dict[str, Callable[[], bytes]], bool]:
        def read(file: str) -> bytes:
            return self._backend.read(file) or b""

        files = sorted(file for file in self._backend.names("") if file.endswith(WEIGHTS_SUFFIX))
        return {file.removesuffix(WEIGHTS_SUFFIX): partial(read, file) for file in files}, False

    def _refuse_idle_patterns(self, names: list[str]) -> None:
        entrant, path = self.entrant, self._setup.path(self.entrant)
        if entrant.watch:
            return
        if not names:
            what = "snapshot yet; name `main`" if entrant.store else f"{WEIGHTS_SUFFIX} file"
            raise InputError(f"{path}: {entrant.store or entrant.weights} has no {what}")
        for index, pattern in enumerate(entrant.players or []):
            if not any(name == pattern or fnmatchcase(name, pattern) for name in names):
                problem = f"{pattern!r} fits no player with weights; {suggest(pattern, names)}"
                raise InputError(f"{path}.players[{index}]: {problem}")

    def _scripted(self) -> Entry:
        entrant, remote = self.entrant, self.entrant.remote
        return Entry(
            name=entrant.name,
            entrant=entrant.name,
            script=entrant.script,
            params=remote.model_dump(exclude={"url"}) if remote else entrant.params,
            sides=self._tie(self._setup.sides_of(entrant)),
        )

    def _trained(self, name: str, data: bytes) -> Arrival:
        from kubeleague.policies.fitting import fit_weights, reseat  # They import torch.

        setup, entrant = self._setup, self.entrant
        sides = setup.sides_of(entrant)
        if entrant.model:
            player, mask_key = PlayerSpec(name="any", model=entrant.model), setup.game_spec.mask_key
            blueprint = Blueprint.of(player, setup.game, sides, mask_key, setup.path(entrant))
            data = fit_weights(data, blueprint, setup.trust, any_model=False)
        data, seats = reseat(data, setup.game, setup.trust)
        if not (sides := [side for side in setup.game.sides_within(seats) if side in sides]):
            raise InputError("it has no networks for all the seats of any of its sides")
        return Arrival(Entry(name=name, entrant=entrant.name, sides=self._tie(sides)), data)

    def _tie(self, sides: list[int]) -> tuple[int, ...] | None:
        return tuple(sides) if len(sides) < len(self._setup.game.sides) else None
