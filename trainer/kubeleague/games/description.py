"""Describes a game as plain data, so that a store can be read without building the game."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any, Protocol, Self

from kubeleague.errors import InputError, suggest
from kubeleague.games.interface import Game, Kind
from kubeleague.games.spaces import Space
from kubeleague.spec.base import Data
from kubeleague.spec.sections.game import GameSpec, SideSpec


class KindDescription(Data):
    """The spaces and action names of one kind of seat: a `Kind` as plain data."""

    observation: Space
    action: Space
    action_names: dict[str, list[str]]

    @classmethod
    def of(cls, kind: Kind, max_entities: int) -> Self:
        # Gymnasium is slow to import, and reading a store does not need it.
        from kubeleague.games.gymnasium_spaces import describe_space

        action = describe_space(kind.action)
        names = {path: list(map(str, names)) for path, names in kind.action_names.items()}
        return cls(
            observation=describe_space(kind.observation, max_entities),
            action=action,
            # An environment has one list of names, which may not fit every kind of seat.
            action_names={
                path: names[path]
                for path, leaf in action.leaves.items()
                if leaf.sizes == [len(names.get(path, ()))]
            },
        )


class SeatDescription(Data):
    """A seat of a game, with the indices of its kind and of its side (team)."""

    name: str
    kind: int
    side: int | None

    script: int | None
    """The index of the manifest's `scriptedSeats` entry that plays this seat, if any."""


class GameDescription(Data):
    """A game's seats, spaces and sides. A side is a team of seats that one player controls."""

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
            kinds=[KindDescription.of(kind, spec.max_entities) for kind in game.kinds],
            sides=sides,
            has_winner=competitive and len(sides) > 1,
            scripted_players=list(game.scripted_players),
        )

    @property
    def is_discrete(self) -> bool:
        return all(leaf.sizes for kind in self.kinds for leaf in kind.action.leaves.values())

    def sides_within(self, seats: Sequence[int]) -> list[int]:
        """The sides that a player with only these seats can play."""
        return [side for side in range(len(self.sides)) if set(self.seats_of([side])) <= set(seats)]

    def signature(self) -> dict[str, Any]:
        """The fields that must stay the same for saved weights and results to remain valid."""
        kinds = [(kind.observation.with_max_entities(1), kind.action) for kind in self.kinds]
        spaces = [[space.model_dump() for space in kind] for kind in kinds]
        return self.model_dump(exclude={"scripted_players", "kinds"}) | {"kinds": spaces}

    def scripted_seats(self, entry: int) -> list[int]:
        """The seats that one entry of the manifest's `scriptedSeats` plays."""
        return [index for index, seat in enumerate(self.seats) if seat.script == entry]

    def seats_of(self, sides: Sequence[int] | None) -> list[int]:
        """The seats that are not scripted on these sides, or on all sides if `sides` is None."""
        return [
            index
            for index, seat in enumerate(self.seats)
            if seat.script is None and (sides is None or seat.side in sides)
        ]


def match_patterns(names: Sequence[str], patterns: Sequence[str], path: str) -> list[int]:
    """The indices of the names that match a glob pattern. Every pattern must match a name."""
    indices: set[int] = set()
    for index, pattern in enumerate(patterns):
        fits = [i for i, name in enumerate(names) if name == pattern or fnmatchcase(name, pattern)]
        if not fits:
            hint = suggest(pattern, names)
            raise InputError(f"{path}[{index}]: {pattern!r} fits nothing; {hint}")
        indices.update(fits)
    return sorted(indices)


class _HasSeats(Protocol):
    """A manifest entry that lists seats: a side, or an entry of `scriptedSeats`."""

    @property
    def seats(self) -> list[str]: ...


def assign_seats(names: Sequence[str], entries: Sequence[_HasSeats], path: str) -> dict[int, int]:
    """Map each seat that an entry lists to the index of that entry."""
    owners: dict[int, int] = {}
    for index, entry in enumerate(entries):
        for seat in match_patterns(names, entry.seats, f"{path}[{index}].seats"):
            if owners.setdefault(seat, index) != index:
                problem = f"the seat {names[seat]!r} is in {path}[{owners[seat]}] too"
                raise InputError(f"{path}[{index}].seats: {problem}")
    return owners
