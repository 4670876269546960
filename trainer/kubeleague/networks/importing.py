"""Imports weights from outside the league, and explains any mismatch with the player's model."""

import torch
from safetensors import SafetensorError
from torch import Tensor

from kubeleague.errors import InputError
from kubeleague.games.description import GameDescription, KindDescription
from kubeleague.games.user_code import Trust
from kubeleague.networks.architecture import Architecture, NetworkArchitecture
from kubeleague.networks.weights import Networks, is_of_a_critic, pack_tensors, unpack_tensors

# A policy that was cloned from recorded play has learnt no values.
_VALUE = ".value."
# The seat policy may be missing too. All seats then play alike.
_SEAT_POLICY = ".seat_policy."


def import_weights(
    data: bytes, target: Architecture, trust: Trust, *, any_model: bool, is_frozen: bool = True
) -> bytes:
    """Converts a weights file to the `target` architecture. With `any_model`, the file's own model
    is accepted in place of the target's. A frozen player searches as the file says."""
    tensors, source = _unpacked(data)
    if source is None:
        return _loaded(tensors, target.with_networks(action_scales={}), trust)
    places = [_source_index(source, network, target) for network in target.networks]
    networks = [
        _adopted(network, source.networks[place], any_model=any_model)
        for network, place in zip(target.networks, places, strict=True)
    ]
    simulations = source.simulations if is_frozen else target.simulations
    target = target.model_copy(update={"networks": networks, "simulations": simulations})
    try:
        return _loaded(_renumbered(tensors, source, places, target), target, trust)
    except InputError as error:
        model = _model_text(source.networks[places[0]], target.networks[0])
        raise InputError(f"{error}; it was made with `model: {model}`") from None


def adapt_to_seats(data: bytes, game: GameDescription, trust: Trust) -> tuple[bytes, list[int]]:
    """Fits KubeLeague weights to a game with other seats. Also returns the seats that they play.

    A seat goes to the network that played a seat of its name or, if the name is new, to a network
    with the seat's spaces.
    """
    tensors, source = _unpacked(data)
    if source is None:
        raise InputError("KubeLeague did not write this file, so it needs a `model`")
    seats_of: dict[int, list[int]] = {}
    for seat in game.seats_of(None):
        name, kind = game.seats[seat].name, game.kinds[game.seats[seat].kind]
        is_new = name not in source.seat_names
        able = [
            place
            for place, network in enumerate(source.networks)
            if is_new or source.seat_names.index(name) in network.seats
        ]
        fitting = [place for place in able if not _space_mismatch(source.networks[place], kind)]
        if fitting:
            seats_of.setdefault(fitting[0], []).append(seat)
        elif able and (not is_new or len(game.kinds) == 1):
            raise InputError(_space_mismatch(source.networks[able[0]], kind))
    if not seats_of:
        raise InputError("none of its networks has the spaces of one of the game's seats")
    architecture = Architecture(
        seat_names=[seat.name for seat in game.seats],
        mask_key=source.mask_key,
        simulations=source.simulations,
        networks=[source.networks[p].model_copy(update={"seats": s}) for p, s in seats_of.items()],
    ).with_networks(critic=None)
    weights = _loaded(_renumbered(tensors, source, [*seats_of], architecture), architecture, trust)
    return weights, sorted(seat for seats in seats_of.values() for seat in seats)


def with_simulations(data: bytes, simulations: int) -> bytes:
    """The same weights, as a player that searches with this many simulations."""
    tensors, architecture = _unpacked(data)
    assert architecture is not None
    changed = architecture.model_copy(update={"simulations": simulations})
    return pack_tensors(tensors, changed.model_dump_json())


def _model_text(source: NetworkArchitecture, target: NetworkArchitecture) -> str:
    """The source's `model`. A default type is spelt out if the target has another type."""
    model = source.model
    if target.model.type and not model.type:
        model = model.model_copy(update={"type": source.type})
    return model.model_dump_json(exclude_defaults=True)


def _adopted(
    network: NetworkArchitecture, source: NetworkArchitecture, *, any_model: bool
) -> NetworkArchitecture:
    """`network`, with the settings that it must take from `source` to play as `source` did."""
    if any_model:
        return source.model_copy(
            update={"name": network.name, "seats": network.seats, "critic": None}
        )
    seat_input = network.seat_input or (source.seat_input and network.model.seat_input is None)
    kept = {"action_scales": source.action_scales, "unknown_outputs": source.unknown_outputs}
    return network.model_copy(update={"seat_input": seat_input, **kept})


def _unpacked(data: bytes) -> tuple[dict[str, Tensor], Architecture | None]:
    try:
        tensors, note = unpack_tensors(data)
        return tensors, Architecture.model_validate_json(note) if note else None
    except (SafetensorError, ValueError):
        raise InputError("this is no safetensors file of a player's weights") from None


def _renumbered(
    tensors: dict[str, Tensor], source: Architecture, places: list[int], target: Architecture
) -> dict[str, Tensor]:
    """Renames the tensors for `target`. `places` has the source index of each target network."""
    renumbered = {}
    for number, (network, place) in enumerate(zip(target.networks, places, strict=True)):
        # A value head has an output for each of its seats.
        keeps_value, prefix = network.seats == source.networks[place].seats, f"networks.{place}."
        dropped = [] if keeps_value else [f"{prefix}value."]
        if not (keeps_value and network.critic == source.networks[place].critic):
            dropped += [f"{prefix}critic.", f"{prefix}value.of_critic."]
        dropped += [] if network.values_all_seats else [f"{prefix}value.of_all_seats."]
        for name, tensor in tensors.items():
            if name.startswith(prefix) and not name.startswith(tuple(dropped)):
                if _SEAT_POLICY in name:
                    before = [source.seat_names[seat] for seat in source.networks[place].seats]
                    now = [target.seat_names[seat] for seat in network.seats]
                    tensor = _for_seats(tensor, before, now)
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


def _source_index(source: Architecture, network: NetworkArchitecture, target: Architecture) -> int:
    for place, other in enumerate(source.networks):
        if set(network.seats) <= set(other.seats):
            if problem := _space_mismatch(other, network):
                raise InputError(problem)
            return place
    names = ", ".join(target.seat_names[seat] for seat in network.seats)
    raise InputError(f"none of its networks plays all of the seats {names}; see `sides`")


def _space_mismatch(
    source: NetworkArchitecture, target: NetworkArchitecture | KindDescription
) -> str | None:
    for sequence in target.observation.sequences.values():
        source = source.with_max_entities(sequence.shape[0])
    for what in ("observation", "action"):
        if (expected := getattr(target, what)) != (actual := getattr(source, what)):
            return f"its {what} space is {actual}, but the game's is {expected}"
    return None


def _check_tensors(tensors: dict[str, Tensor], target: dict[str, Tensor]) -> None:
    for name, tensor in target.items():
        if name in tensors and tensors[name].shape != tensor.shape:
            shapes = f"{list(tensors[name].shape)}, but the model needs {list(tensor.shape)}"
            raise InputError(f"its tensor {name} has the shape {shapes}")
        is_optional = _VALUE in name or _SEAT_POLICY in name or is_of_a_critic(name)
        if name not in tensors and not is_optional:
            hint = "; see model.normalize" if ".normaliser." in name else ""
            shape = list(tensor.shape)
            raise InputError(f"it lacks the model's tensor {name} of shape {shape}{hint}")
    for name, tensor in tensors.items():
        if name not in target:
            raise InputError(f"the model has no place for its tensor {name}")
        if not tensor.isfinite().all():
            raise InputError(f"its tensor {name} holds numbers that are not finite")
