"""A league as its store keeps it."""

from typing import Any

from pydantic import ValidationError

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.league.history import Happenings
from kubeleague.league.rules import Rules
from kubeleague.league.standings import standings
from kubeleague.league.state import LeagueState
from kubeleague.spec.base import Data
from kubeleague.spec.league import LeagueSpec
from kubeleague.spec.progress import LearnerProgress, Standing
from kubeleague.store.reader import Address, StoreReader, open_backend, record_name
from kubeleague.store.record import Record


class SavedLeague(Data):
    """The content of a record."""

    league: str
    spec: LeagueSpec
    game: GameDescription
    state: LeagueState

    shapes: dict[str, dict[str, Any]]
    """The fields that the weights depend on, of every player that has ever learnt here."""

    history: str | None = None
    """The newest segment."""

    @property
    def rules(self) -> Rules:
        return Rules(self.game.sides, self.game.has_winner)

    def standings(self) -> list[Standing]:
        return standings(self.state, self.rules)


class Segment(Happenings):
    """A file of history. Each names the one before."""

    previous: str | None
    time: float
    steps: int
    leaderboard: list[Standing]
    learners: list[LearnerProgress]


def saved_in(record: Record, store: StoreReader) -> SavedLeague:
    try:
        return SavedLeague.model_validate(record.content)
    except ValidationError as error:
        raise store.damaged(record_name(record.number), str(error)) from None


def open_league(address: Address) -> tuple[StoreReader, SavedLeague]:
    store = StoreReader(open_backend(address))
    record = store.newest_record()
    if record is None:
        raise InputError(f"there is no store at {store.backend.address}")
    return store, saved_in(record, store)
