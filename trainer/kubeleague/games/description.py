"""All that a league needs to know of its game without building it."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, Protocol, Self

from kubeleague.errors import InputError, suggest
from kubeleague.games.interface import Game, Kind
from kubeleague.games.spaces import Space
from kubeleague.spec.base import Data
from kubeleague.spec.sections.game import GameSpec, SideSpec


class KindDescription(Data):
    observation: Space
    action: Space
    action_names: dict[str, list[str]]

    @classmethod
    def of(cls, kind: Kind) -> Self:
        # Reading a store should not wait for Gymnasium.
        from kubeleague.games.gymnasium_spaces import describe_space

        action = describe_space(kind.action)
        names = {path: list(map(str, names)) for path, names in kind.action_names.items()}
        return cls(
            observation=describe_space(kind.observation),
            action=action,
            # An environment's one list of names need not fit all its kinds of seat.
            action_names={
                path: names[path]
                for path, leaf in action.leaves.items()
                if leaf.sizes == [len(names.get(path, ()))]
            },
        )


class SeatDescription(Data):
    name: str
    kind: int
    side: int | None

    script: int | None
    """Its place in the manifest's `scriptedSeats`."""


class GameDescription(Data):
    seats: list[SeatDescription]
    kinds: list[KindDescription]
    sides: list[str]
    has_winner: bool
    scripted_players: list[str]

    @classmethod
    def of(cls, game: Game, spec: GameSpec) -> Self:
        names = [seat.name for seat in game.seats]
        scripts = assign_seats(names, spec.scripted_seats, "spec.game.scriptedSeats")
        defaults = (SideSpec(name=name, seats=[*seats]) for name, seats in game.sides.items())
        declared = spec.sides or list(defaults)
        side_of = assign_seats(names, declared, "spec.game.sides")
        sides = [side.name for side in declared]
        for seat, name in enumerate(names):
            if seat in side_of or seat in scripts:
                continue
            if declared:
                raise InputError(f"spec.game.sides: the seat {name!r} is on no side")
            side_of[seat] = len(sides)
            sides.append(name)
        if side_of.keys() <= scripts.keys():
            raise InputError("spec.game.scriptedSeats: they leave no seat to the players")
        if spec.outcome not in (None, "none") and len(sides) == 1:
            raise InputError("spec.game.outcome: with one side there is nobody to beat")
        competitive = game.competitive if spec.outcome is None else spec.outcome != "none"
        return cls(
            seats=[
                SeatDescription(
                    name=seat.name, kind=seat.kind, side=side_of.get(i), script=scripts.get(i)
                )
                for i, seat in enumerate(game.seats)
            ],
            kinds=[KindDescription.of(kind) for kind in game.kinds],
            sides=sides,
            has_winner=competitive and len(sides) > 1,
            scripted_players=list(game.scripted_players),
        )

    @property
    def is_discrete(self) -> bool:
        return all(leaf.sizes for kind in self.kinds for leaf in kind.action.leaves.values())

    def sides_within(self, seats: Sequence[int]) -> list[int]:
        """Those that need no seat but these."""
        return [side for side in range(len(self.sides)) if set(self.seats_of([side])) <= set(seats)]

    def outline(self) -> dict[str, Any]:
        """All that weights and results depend on."""
        return self.model_dump(
            exclude={"scripted_players": True, "kinds": {"__all__": {"action_names"}}}
        )

    def scripted_seats(self, entry: int) -> list[int]:
        """Those of one entry of the manifest's `scriptedSeats`."""
        return [index for index, seat in enumerate(self.seats) if seat.script == entry]

    def seats_of(self, sides: Sequence[int] | None) -> list[int]:
        """The seats that a player of these sides, or of any, controls."""
        return [
            index
            for index, seat in enumerate(self.seats)
            if seat.script is None and (sides is None or seat.side in sides)
        ]


def matching(names: Sequence[str], patterns: Sequence[str], path: str) -> list[int]:
    """The places of the names that fit a pattern. A pattern that fits none is a mistake."""
    indices: set[int] = set()
    for index, pattern in enumerate(patterns):
        fits = [i for i, name in enumerate(names) if name == pattern or fnmatchcase(name, pattern)]
        if not fits:
            hint = suggest(pattern, names)
            raise InputError(f"{path}[{index}]: {pattern!r} fits nothing; {hint}")
        indices.update(fits)
    return sorted(indices)


class _HasSeats(Protocol):
    @property
    def seats(self) -> list[str]: ...


def assign_seats(names: Sequence[str], entries: Sequence[_HasSeats], path: str) -> dict[int, int]:
    """For each seat that one of the entries names, the place of that entry."""
    owners: dict[int, int] = {}
    for index, entry in enumerate(entries):
        for seat in matching(names, entry.seats, f"{path}[{index}].seats"):
            if owners.setdefault(seat, index) != index:
                problem = f"the seat {names[seat]!r} is in {path}[{owners[seat]}] too"
                raise InputError(f"{path}[{index}].seats: {problem}")
    return owners
