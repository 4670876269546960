"""Decides what a player's critics see."""

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription
from kubeleague.games.spaces import Space
from kubeleague.networks.architecture import Architecture, CriticArchitecture, NetworkArchitecture
from kubeleague.spec.sections.critic import CriticInput, CriticSpec
from kubeleague.spec.sections.model import ModelSpec
from kubeleague.spec.sections.players import PlayerSpec

# With `all`, the data of one step grows with the square of the number of seats.
_MAX_SEATS_FOR_ALL = 32


def with_critics(
    architecture: Architecture,
    player: PlayerSpec,
    game: GameDescription,
    state: Space | None,
    path: str,
) -> Architecture:
    """Adds a critic to each network, if the player asks for one. `state` is the game's."""
    if (spec := player.critic) is None:
        return architecture
    path = f"{path}.critic"
    if spec.input == "state" and state is None:
        remedy = "use `input: all`, or give the game a state() and a state_space"
        raise InputError(f"{path}.input: the game has no state; {remedy}")
    if spec.input == "all" and not 1 < len(game.seats) <= _MAX_SEATS_FOR_ALL:
        problem = f"`all` needs 2 to {_MAX_SEATS_FOR_ALL} seats, but the game has {len(game.seats)}"
        raise InputError(f"{path}.input: {problem}; use `own` or `state`")
    networks = [
        network.model_copy(update={"critic": _critic(spec, network, game, state, path)})
        for network in architecture.networks
    ]
    return architecture.model_copy(update={"networks": networks})


def critic_observation(
    critic_input: CriticInput,
    own: Space,
    other_seats: list[list[int]],
    game: GameDescription,
    state: Space | None,
) -> Space:
    if critic_input == "own":
        return own
    if critic_input == "all":
        spaces = (game.kinds[game.seats[seat].kind].observation for seat in other_seats[0])
        others = Space(type="tuple", parts=list(enumerate(spaces)))
        return Space(type="dict", parts=[("own", own), ("others", others)])
    assert state is not None
    return Space(type="dict", parts=[("own", own), ("state", state)])


def _critic(
    spec: CriticSpec,
    network: NetworkArchitecture,
    game: GameDescription,
    state: Space | None,
    path: str,
) -> CriticArchitecture:
    if spec.input == "own":
        model = network.model.model_copy(update={"memory": None})
    else:
        finds_entities = network.model.type == "attention" and not network.model.entities
        model = ModelSpec(type="attention" if finds_entities else None, hidden=network.model.hidden)
    other_seats = [_other_seats(game, seat) for seat in network.seats if spec.input == "all"]
    seen = critic_observation(spec.input, network.observation, other_seats, game, state)
    return CriticArchitecture.of(
        spec.model or model, seen, f"{path}.model", input=spec.input, other_seats=other_seats
    )


def _other_seats(game: GameDescription, seat: int) -> list[int]:
    """The other seats in an order that means the same from every seat of one kind: by their kind,
    then teammates first, and then counted on from this seat."""
    seats, side = game.seats, game.seats[seat].side
    following = [(seat + distance) % len(seats) for distance in range(1, len(seats))]
    return sorted(following, key=lambda other: (seats[other].kind, seats[other].side != side))
