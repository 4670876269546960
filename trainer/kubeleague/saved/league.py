"""The format in which a league is saved, and the functions that read it from a store."""

import fnmatch
import operator
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, TypeVar

from pydantic import Field, ValidationError
from pydantic_core import from_json

from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.games.description import GameDescription
from kubeleague.league.history import HistoryEvents
from kubeleague.league.ratings.standings import standings
from kubeleague.league.rules import GameRules
from kubeleague.league.state import LeagueState
from kubeleague.league.tickets import PlayerRef
from kubeleague.league.training_periods import TrainingPeriod
from kubeleague.league.warnings import warnings
from kubeleague.saved.upgrade import upgraded_content, upgraded_segment
from kubeleague.spec.base import Data
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.game import GameSpec
from kubeleague.spec.sections.players import BEST
from kubeleague.spec.sections.scripts import (
    SEARCH,
    SEARCH_NEEDS_A_GAME,
    is_script,
    split_search,
    suggest_script,
)
from kubeleague.spec.wire.progress import LearnerProgress, Standing
from kubeleague.store.reader import Address, StoreReader, open_backend, record_name
from kubeleague.store.record import FORMAT, Record

SavedT = TypeVar("SavedT", bound=Data)


class Segment(HistoryEvents):
    """One history file: a league's events over a period. `previous` names the file before it."""

    format: int = FORMAT
    previous: str | None
    time: float
    steps: int
    seconds: float | None = None
    """The league's training time. The last release did not save it."""

    leaderboard: list[Standing]
    learners: list[LearnerProgress]


class SavedLeague(Data):
    """A league's saved state, which is the `content` of each record in its store."""

    kind: Literal["League"] = "League"
    league: str
    spec: LeagueSpec
    """The league's current spec. `training` lists the settings that it has trained under."""

    game: GameDescription
    state: LeagueState

    shapes: dict[str, dict[str, Any]]
    """The `PlayerSpec.shape` of every player with weights that the manifest has ever listed."""

    forked_from: str | None = Field(None, exclude_if=operator.not_)
    """The source of `fork` at the league's first start."""

    training: list[TrainingPeriod] = Field(default_factory=list)

    history: str | None = None
    """The name of the newest history file."""

    history_seconds: float = 0
    """The league's `seconds` when the newest history file was written."""

    open_segment: Segment | None = None
    """The events after the newest history file. A long run does not write a file at every save."""

    @property
    def rules(self) -> GameRules:
        return GameRules(self.game.sides, self.game.has_winner, discrete=self.game.is_discrete)

    @property
    def first_learner(self) -> str:
        return self.spec.learning_players[0].name

    def weights_of(self, player: str | None) -> str:
        """The name of a player's weights file. The default is the first learning player."""
        ref = self.find(player or self.first_learner)
        if ref.weights is None:
            raise InputError(f"{ref.name} is scripted, so it has no weights")
        return ref.weights

    def bare_weights_of(self, player: str | None) -> str:
        """As `weights_of`, for a caller that will have observations but no game to search."""
        name, simulations = split_search(player or "")
        if simulations:
            raise InputError(f"{player}: {SEARCH_NEEDS_A_GAME}; name {name} for its bare network")
        return self.weights_of(player)

    def names_with_weights(self, asked_for: Collection[str]) -> list[str]:
        """The frozen players with weights. Also `best`, the learning players and players with
        search, where one of the patterns `asked_for` asks for them."""
        frozen = [name for name, player in self.state.frozen.items() if player.weights]
        names = [*frozen, *sorted({BEST, *self.state.learning}.intersection(asked_for))]
        for pattern, simulations in map(split_search, asked_for):
            if simulations is not None:
                named = {BEST, *self.state.learning}.intersection([pattern])
                players = [*fnmatch.filter(frozen, pattern), *named]
                names += [f"{player}{SEARCH}:{simulations}" for player in players]
        return list(dict.fromkeys(names))

    def standings(self) -> list[Standing]:
        return standings(self.state, self.rules)

    @property
    def best(self) -> str | None:
        player = self.state.best(self.game.has_winner)
        return player.name if player else None

    def ranked_players(self) -> list[str]:
        """The players that `best` may stand for: first the one that it does, and then the others
        by the lower ends of their intervals."""
        has_winner, best = self.game.has_winner, self.best
        candidates = self.state.candidates(has_winner)
        ranked = sorted(candidates, key=lambda p: (p.name != best, -p.bounds(has_winner)[0]))
        return [player.name for player in ranked]

    def warnings(self) -> list[str]:
        return [notice.message for notice in warnings(self.spec, self.state, self.rules)]

    def find(self, name: str) -> PlayerRef:
        """Resolves a name: `best`, a frozen player, a learner (its newest weights) or a script.
        Any of them but a script may end in `+search:N`."""
        player, simulations = split_search(name)
        ref = self._find(player)
        if simulations is not None and ref.script:
            raise InputError(f"{name}: only a network can search, and {player} is scripted")
        return ref if simulations is None else ref.with_search(simulations)

    def _find(self, name: str) -> PlayerRef:
        state = self.state
        if name == BEST:
            if (best := state.best(self.game.has_winner)) is None:
                raise InputError(f"{self.league} has no rated snapshot yet, so there is no {BEST}")
            return best.ref
        if frozen := state.frozen.get(name):
            if not (frozen.script or frozen.weights):
                raise InputError(f"{name} was retired, and pool.retainWeights is false")
            return frozen.ref
        if learner := state.learning.get(name):
            if learner.checkpoint is None:
                raise InputError(f"{name} has no saved weights yet")
            return PlayerRef(name, weights=learner.checkpoint.weights, sides=learner.sides)
        origin, _, suffix = name.partition("@")
        if suffix == BEST and (learner := state.learning.get(origin)):
            if not (learner.checkpoint and learner.checkpoint.best):
                hint = "only a CMA-ES player has one, after its first generation"
                raise InputError(f"{origin} has no best candidate; {hint}")
            return PlayerRef(name, weights=learner.checkpoint.best, sides=learner.sides)
        if is_script(name) or name in self.game.scripted_players:
            return PlayerRef(name, script=name)
        names = [BEST, *state.learning, *state.frozen, *self.game.scripted_players]
        raise InputError(f"{self.league} has no player {name!r}; {suggest_script(name, names)}")


def load_saved(record: Record, store: StoreReader, model: type[SavedT]) -> SavedT:
    """Parses a record's content as `model`, after upgrading it from any earlier format."""
    expected = model.model_fields["kind"].default
    with _reading(store, record_name(record.number)):
        if (kind := record.content["kind"]) != expected:
            raise InputError(f"the store {store.backend.address} is a {kind}'s, not a {expected}'s")
        return model.model_validate(upgraded_content(record))


def load_segment(store: StoreReader, name: str, data: bytes) -> Segment:
    with _reading(store, name):
        return Segment.model_validate(upgraded_segment(from_json(data)))


@contextmanager
def _reading(store: StoreReader, name: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        if unknown := [item["loc"] for item in error.errors() if item["type"] == "extra_forbidden"]:
            # The file's hash is correct, so this is not damage: a newer release wrote the field.
            field, address = ".".join(map(str, unknown[0])), store.backend.address
            problem = f"the store {address} has the field {field}, which this release lacks"
            raise InputError(f"{problem}; upgrade KubeLeague") from None
        raise store.damaged(name, _first_problem(error)) from None
    except KeyError as error:
        raise store.damaged(name, f"it lacks the field {error}") from None


def checked_json(saved: Data) -> Any:
    """`saved` as JSON values, validated again so that nothing is written that readers refuse."""
    fields = from_json(saved.model_dump_json())
    try:
        type(saved).model_validate(fields)
    except ValidationError as error:
        raise KubeLeagueError(
            f"the store keeps its last save, since this one could not be read: "
            f"{_first_problem(error)}; look for a number that is not finite"
        ) from None
    return fields


def _first_problem(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"


def open_league(
    address: Address, keys: Mapping[str, str] | None = None
) -> tuple[StoreReader, SavedLeague]:
    store = StoreReader(open_backend(address, keys))
    return store, load_saved(store.current_record(), store, SavedLeague)


def load_game_spec(record: Record | None, store: StoreReader) -> GameSpec | None:
    """The game spec of the league in this record, including the sides that were chosen for it."""
    return load_saved(record, store, SavedLeague).spec.game if record else None


def read_history(
    store: StoreReader, saved: SavedLeague, until: str | None = None
) -> Iterator[Segment]:
    """Yields the segments from the newest backwards, and stops before the file `until`."""
    if saved.open_segment:
        yield saved.open_segment
    for name, data in store.history(saved.history, until):
        yield load_segment(store, name, data)
