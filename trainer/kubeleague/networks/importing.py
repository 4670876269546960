"""Checks that weights from elsewhere fit a player, and says where they do not."""

import torch
from safetensors import SafetensorError
from torch import Tensor

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription, KindDescription
from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import Architecture, NetworkArchitecture
from kubeleague.networks.weights import Networks, unpack_tensors

# A policy that was cloned from recorded play has learnt no values.
_VALUE = ".value."
# Without this, all seats play alike.
_SEAT_POLICY = ".seat_policy."


def import_weights(data: bytes, wanted: Architecture, trust: Trust, *, any_model: bool) -> bytes:
    """The same weights as a file of this league. With `any_model`, the file's own model will do."""
    tensors, theirs = _unpacked(data)
    if theirs is None:
        networks = [own.model_copy(update={"action_scales": {}}) for own in wanted.networks]
        return _loaded(tensors, wanted.model_copy(update={"networks": networks}), trust)
    places = [_place_in(theirs, network, wanted) for network in wanted.networks]
    networks = [
        _adopted(own, theirs.networks[place], any_model=any_model)
        for own, place in zip(wanted.networks, places, strict=True)
    ]
    wanted = wanted.model_copy(update={"networks": networks})
    try:
        return _loaded(_renumbered(tensors, theirs, places, wanted), wanted, trust)
    except InputError as error:
        model = theirs.networks[places[0]].model.model_dump_json(exclude_defaults=True)
        raise InputError(f"{error}; it was made with `model: {model}`") from None


def adapt_to_seats(data: bytes, game: GameDescription, trust: Trust) -> tuple[bytes, list[int]]:
    """KubeLeague's weights for a game whose seats may be others, and the seats that they play.

    A seat goes to the network that had its name and, if that name is new, to one of its spaces.
    """
    tensors, theirs = _unpacked(data)
    if theirs is None:
        raise InputError("KubeLeague did not write this file, so it needs a `model`")
    seats_of: dict[int, list[int]] = {}
    for seat in game.seats_of(None):
        name, kind = game.seats[seat].name, game.kinds[game.seats[seat].kind]
        is_new = name not in theirs.seat_names
        able = [
            place
            for place, network in enumerate(theirs.networks)
            if is_new or theirs.seat_names.index(name) in network.seats
        ]
        fitting = [place for place in able if not _other_space(theirs.networks[place], kind)]
        if fitting:
            seats_of.setdefault(fitting[0], []).append(seat)
        elif able and (not is_new or len(game.kinds) == 1):
            raise InputError(_other_space(theirs.networks[able[0]], kind))
    if not seats_of:
        raise InputError("none of its networks has the spaces of one of the game's seats")
    architecture = Architecture(
        seat_names=[seat.name for seat in game.seats],
        mask_key=theirs.mask_key,
        networks=[theirs.networks[p].model_copy(update={"seats": s}) for p, s in seats_of.items()],
    )
    weights = _loaded(_renumbered(tensors, theirs, [*seats_of], architecture), architecture, trust)
    return weights, sorted(seat for seats in seats_of.values() for seat in seats)


def _adopted(
    own: NetworkArchitecture, source: NetworkArchitecture, *, any_model: bool
) -> NetworkArchitecture:
    """`own`, with all that it must take from `source` to play as that did."""
    if any_model:
        return source.model_copy(update={"name": own.name, "seats": own.seats})
    seat_input = own.seat_input or (source.seat_input and own.model.seat_input is None)
    return own.model_copy(update={"seat_input": seat_input, "action_scales": source.action_scales})


def _unpacked(data: bytes) -> tuple[dict[str, Tensor], Architecture | None]:
    try:
        tensors, note = unpack_tensors(data)
        return tensors, Architecture.model_validate_json(note) if note else None
    except (SafetensorError, ValueError):
        raise InputError("this is no safetensors file of a player's weights") from None


def _renumbered(
    tensors: dict[str, Tensor], theirs: Architecture, places: list[int], wanted: Architecture
) -> dict[str, Tensor]:
    """`places` has the source of each wanted network."""
    renumbered = {}
    for number, (own, place) in enumerate(zip(wanted.networks, places, strict=True)):
        # A value head has an output for each of its seats.
        keeps_value, prefix = own.seats == theirs.networks[place].seats, f"networks.{place}."
        for name, tensor in tensors.items():
            if name.startswith(prefix) and (keeps_value or not name.startswith(f"{prefix}value.")):
                if _SEAT_POLICY in name:
                    before = [theirs.seat_names[seat] for seat in theirs.networks[place].seats]
                    tensor = _for_seats(tensor, before, [wanted.seat_names[s] for s in own.seats])
                renumbered[f"networks.{number}.{name.removeprefix(prefix)}"] = tensor
    return renumbered


def _for_seats(tensor: Tensor, before: list[str], seats: list[str]) -> Tensor:
    """Rearranges the rows of a `SeatPolicy`. A seat with a new name gets the others' mean."""
    by_seat = tensor.unflatten(0, (len(before), -1))
    return torch.cat([by_seat[before.index(s)] if s in before else by_seat.mean(0) for s in seats])


def _loaded(tensors: dict[str, Tensor], architecture: Architecture, trust: Trust) -> bytes:
    networks = Networks(architecture, trust, seed=0)
    _check_tensors(tensors, networks.state_dict())
    networks.load_state_dict(tensors, strict=False)
    return networks.to_bytes()


def _place_in(theirs: Architecture, network: NetworkArchitecture, wanted: Architecture) -> int:
    for place, other in enumerate(theirs.networks):
        if set(network.seats) <= set(other.seats):
            if problem := _other_space(other, network):
                raise InputError(problem)
            return place
    names = ", ".join(wanted.seat_names[seat] for seat in network.seats)
    raise InputError(f"none of its networks plays all of the seats {names}; see `sides`")


def _other_space(
    found: NetworkArchitecture, wanted: NetworkArchitecture | KindDescription
) -> str | None:
    for what in ("observation", "action"):
        if (own := getattr(wanted, what)) != (other := getattr(found, what)):
            return f"its {what} space is {other}, but the game's is {own}"
    return None


def _check_tensors(found: dict[str, Tensor], wanted: dict[str, Tensor]) -> None:
    for name, tensor in wanted.items():
        if name in found and found[name].shape != tensor.shape:
            shapes = f"{list(found[name].shape)}, but the model needs {list(tensor.shape)}"
            raise InputError(f"its tensor {name} has the shape {shapes}")
        if name not in found and _VALUE not in name and _SEAT_POLICY not in name:
            hint = "; see model.normalize" if ".normaliser." in name else ""
            raise InputError(
                f"it lacks the model's tensor {name} of shape {list(tensor.shape)}{hint}"
            )
    for name, tensor in found.items():
        if name not in wanted:
            raise InputError(f"the model has no place for its tensor {name}")
        if not tensor.isfinite().all():
            raise InputError(f"its tensor {name} holds numbers that are not finite")
