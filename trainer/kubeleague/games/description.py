"""All that a league needs to know of its game without building it."""

from typing import Self

from kubeleague.games.interface import Game
from kubeleague.games.spaces import Space, describe_space
from kubeleague.spec.base import Data


class KindDescription(Data):
    observation: Space
    action: Space


class SeatDescription(Data):
    name: str
    kind: int
    side: int


class GameDescription(Data):
    seats: list[SeatDescription]
    kinds: list[KindDescription]
    sides: list[str]
    has_winner: bool

    @classmethod
    def of(cls, game: Game) -> Self:
        return cls(
            seats=[
                SeatDescription(name=seat.name, kind=seat.kind, side=index)
                for index, seat in enumerate(game.seats)
            ],
            kinds=[
                KindDescription(
                    observation=describe_space(kind.observation, with_bounds=False),
                    action=describe_space(kind.action, with_bounds=True),
                )
                for kind in game.kinds
            ],
            sides=[seat.name for seat in game.seats],
            has_winner=game.competitive and len(game.seats) > 1,
        )
