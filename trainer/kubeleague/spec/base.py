"""What all models share."""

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
    """Something that KubeLeague writes as JSON and reads back, with camelCase keys."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_extra=describe_fields,
        defer_build=True,
    )


class Section(Data):
    """A part of a manifest. It is as strict as the API server, so that both refuse the same."""

    model_config = ConfigDict(
        extra="forbid", strict=True, frozen=True, validate_by_name=False, allow_inf_nan=False
    )


class FieldError(ValueError):
    """Raised by a model's validator to blame one of the model's fields rather than all of it."""

    def __init__(self, *path: str | int, problem: str) -> None:
        super().__init__(problem)
        self.path = path


def refuse_duplicates(entries: Sequence[Any], what: str, *path: str) -> None:
    """As the API server does for a list that is keyed by name."""
    names = set()
    for index, entry in enumerate(entries):
        if entry.name in names:
            raise FieldError(*path, index, "name", problem=f"duplicate {what} {entry.name!r}")
        names.add(entry.name)
