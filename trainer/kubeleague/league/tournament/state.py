"""The tournament's saved state, from which a restarted coordinator resumes."""

from pydantic import Field

from kubeleague.league.ratings.bradley_terry import PairCounts
from kubeleague.league.state import FrozenPlayer
from kubeleague.spec.base import Data
from kubeleague.spec.wire.summary import Summary


class TournamentPlayer(FrozenPlayer):
    """A player of a tournament. It is `retired` while the manifest does not list it."""

    entrant: str
    summary: Summary = Field(default_factory=Summary)

    simulations: int = 0
    """The simulations of search for each move, as the player's weights file gives them."""

    voided: int = 0
    """The number of matches that did not count, because this player failed to answer."""

    problem: str | None = None
    """The error message of the player's last failure."""

    withdrawn: bool = False
    """Whether the player has failed too often in a row. It is tried again after a restart."""


class SideRecord(Data):
    """How often one side of the game came first, and its total return, over all its players."""

    firsts: int = 0
    total_return: float = 0

    def add(self, firsts: int, total_return: float) -> None:
        self.firsts += firsts
        self.total_return += total_return


class TournamentState(Data):
    """Everything that is saved about a tournament: its counters, players and results."""

    steps: int = 0
    matches: int = 0
    varied_matches: int = 0
    """The matches that got random openings, because their players repeated one match."""

    seconds: float = 0
    tickets: int = 0
    stop_reason: str | None = None
    anchor: str | None = None
    company: dict[str, str] = Field(default_factory=dict)
    """In a game without a winner: who takes each side that a measured player cannot take."""

    players: dict[str, TournamentPlayer] = Field(default_factory=dict)
    counts: PairCounts = Field(default_factory=PairCounts)
    sides: dict[str, SideRecord] = Field(default_factory=dict)

    @property
    def listed(self) -> list[TournamentPlayer]:
        return [player for player in self.players.values() if not player.retired]

    @property
    def files(self) -> set[str]:
        return {player.weights for player in self.players.values() if player.weights}
