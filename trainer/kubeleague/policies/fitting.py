"""Checks that weights from elsewhere fit a player, and says where they do not."""

from safetensors import SafetensorError
from torch import Tensor

from kubeleague.errors import InputError
from kubeleague.games.user_code import Trust
from kubeleague.policies.blueprint import Blueprint, NetworkBlueprint
from kubeleague.policies.weights import Networks, unpack_tensors

# A policy that was cloned from recorded play has learnt no values.
_MAY_BE_ABSENT = ".value."


def fit_weights(data: bytes, wanted: Blueprint, trust: Trust, *, any_model: bool) -> bytes:
    """The same weights as a file of this league. With `any_model`, the file's own model will do."""
    try:
        tensors, note = unpack_tensors(data)
        theirs = Blueprint.model_validate_json(note) if note else None
    except (SafetensorError, ValueError):
        raise InputError("this is no safetensors file of a player's weights") from None
    if theirs:
        places = [_place_in(theirs, network, wanted) for network in wanted.networks]
        tensors = {
            f"networks.{number}.{name.removeprefix(prefix)}": tensor
            for number, place in enumerate(places)
            for name, tensor in tensors.items()
            if name.startswith(prefix := f"networks.{place}.")
        }
        sources = [theirs.networks[place] for place in places]
        for number, (own, source) in enumerate(zip(wanted.networks, sources, strict=True)):
            if own.seats != source.seats:  # Its value head has an output for each of its seats.
                head = f"networks.{number}.value."
                tensors = {name: t for name, t in tensors.items() if not name.startswith(head)}
        if any_model:
            adopted = [
                source.model_copy(update={"name": own.name, "seats": own.seats})
                for own, source in zip(wanted.networks, sources, strict=True)
            ]
            wanted = wanted.model_copy(update={"networks": adopted})
    networks = Networks(wanted, trust, seed=0)
    try:
        _check_tensors(tensors, networks.state_dict())
    except InputError as error:
        model = theirs and theirs.networks[0].model.model_dump_json(exclude_defaults=True)
        raise InputError(
            f"{error}; it was made with `model: {model}`" if model else error
        ) from None
    networks.load_state_dict(tensors, strict=False)
    return networks.to_bytes()


def _place_in(theirs: Blueprint, network: NetworkBlueprint, wanted: Blueprint) -> int:
    for place, other in enumerate(theirs.networks):
        if set(network.seats) <= set(other.seats):
            for what in ("observation", "action"):
                if (own := getattr(network, what)) != (found := getattr(other, what)):
                    raise InputError(f"its {what} space is {found}, but the game's is {own}")
            return place
    names = ", ".join(wanted.seat_names[seat] for seat in network.seats)
    raise InputError(f"none of its networks plays all of the seats {names}; see `sides`")


def _check_tensors(found: dict[str, Tensor], wanted: dict[str, Tensor]) -> None:
    for name, tensor in wanted.items():
        if name in found and found[name].shape != tensor.shape:
            shapes = f"{list(found[name].shape)}, but the model needs {list(tensor.shape)}"
            raise InputError(f"its tensor {name} has the shape {shapes}")
        if name not in found and _MAY_BE_ABSENT not in name:
            hint = "; see model.normalize" if ".normaliser." in name else ""
            raise InputError(
                f"it lacks the model's tensor {name} of shape {list(tensor.shape)}{hint}"
            )
    for name, tensor in found.items():
        if name not in wanted:
            raise InputError(f"the model has no place for its tensor {name}")
        if not tensor.isfinite().all():
            raise InputError(f"its tensor {name} holds numbers that are not finite")
