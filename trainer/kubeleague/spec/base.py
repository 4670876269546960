"""The base classes and field types of all models."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema
from pydantic.alias_generators import to_camel

from kubeleague.spec.docstrings import describe_fields

GROUP = "kubeleague.dev"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

# JSON numbers above this lose digits on their way through the API server's clients.
LARGEST_INTEGER = 2**53 - 1

Count = Annotated[int, Field(ge=1, le=LARGEST_INTEGER)]
Share = Annotated[float, Field(ge=0, le=1)]
ShortText = Annotated[str, Field(min_length=1, max_length=253)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$", max_length=40)]
SeatPatterns = Annotated[list[ShortText], Field(min_length=1, max_length=1024)]
FreeForm = Annotated[
    dict[str, Any],
    WithJsonSchema({"type": "object", "x-kubernetes-preserve-unknown-fields": True}),
]

KEYED_BY_NAME: dict[str, Any] = {
    "x-kubernetes-list-type": "map",
    "x-kubernetes-list-map-keys": ["name"],
}


class Data(BaseModel):
    """The base of every model that is written as JSON and read back. Its keys are camelCase."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_extra=describe_fields,
        defer_build=True,
    )


class Section(Data):
    """The base of a manifest's sections. It is strict, to refuse what the API server refuses."""

    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, validate_by_name=False, allow_inf_nan=False
    )


class FieldError(ValueError):
    """A validator's error that points at one field of the model, rather than the whole model."""

    def __init__(self, *path: str | int, problem: str) -> None:
        super().__init__(problem)
        self.path = path


def refuse_duplicates(entries: Sequence[Any], what: str, *path: str) -> None:
    """Refuses two entries with the same name, as the API server does in a list keyed by name."""
    names = set()
    for index, entry in enumerate(entries):
        if entry.name in names:
            raise FieldError(*path, index, "name", problem=f"duplicate {what} {entry.name!r}")
        names.add(entry.name)
