"""The shape of a player's networks. It travels inside the weights, so that they load alone."""

from typing import Self

from kubeleague.games.description import GameDescription
from kubeleague.games.spaces import Space
from kubeleague.spec.base import Data
from kubeleague.spec.players import ModelSpec, PlayerSpec


class NetworkBlueprint(Data):
    seats: list[int]
    """The game's seats that this network plays. They are all of one kind."""

    observation: Space
    action: Space
    model: ModelSpec


class Blueprint(Data):
    seat_names: list[str]
    networks: list[NetworkBlueprint]

    @classmethod
    def of(cls, player: PlayerSpec, game: GameDescription) -> Self:
        networks = [
            NetworkBlueprint(
                seats=[index for index, seat in enumerate(game.seats) if seat.kind == number],
                observation=kind.observation,
                action=kind.action,
                model=player.model,
            )
            for number, kind in enumerate(game.kinds)
        ]
        return cls(seat_names=[seat.name for seat in game.seats], networks=networks)
