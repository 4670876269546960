"""Turns pydantic's errors into messages with the field's path and the nearest valid name."""

import re
import reprlib
from collections.abc import Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from kubeleague.errors import InputError, suggest
from kubeleague.spec.base import FieldError
from kubeleague.spec.loading.limits import check_size

ModelT = TypeVar("ModelT", bound=BaseModel)
FieldPath = Sequence[str | int]

_MAX_ERRORS = 20


def validate(model: type[ModelT], value: object, at: FieldPath = ()) -> ModelT:
    """Validates `value`, found at the path `at` of a manifest. The error has a line per mistake."""
    check_size(value)
    try:
        return model.model_validate(value)
    except ValidationError as error:
        lines = [_explain(model, details, at) for details in error.errors()[:_MAX_ERRORS]]
        if more := error.error_count() - len(lines):
            lines.append(f"and {more:,} more")
        raise InputError("\n".join(lines)) from None


def _explain(model: type[BaseModel], details: ErrorDetails, at: FieldPath) -> str:
    path, given, context = details["loc"], details["input"], details.get("ctx", {})
    match details["type"]:
        case "extra_forbidden":
            problem = f"unknown field; {suggest(str(path[-1]), _fields_at(model, path[:-1]))}"
        case "missing":
            problem = "this field is required"
        case "literal_error":
            choices = re.findall(r"'([^']*)'", context["expected"])
            problem = f"unknown value {reprlib.repr(given)}; {suggest(str(given), choices)}"
        case "value_error":
            cause = context["error"]
            path += cause.path if isinstance(cause, FieldError) else ()
            problem = str(cause)
        case "model_type":
            problem = f"should be a mapping of fields, not {reprlib.repr(given)}"
        case "string_type" if isinstance(given, bool):
            problem = "should be text; put it in quotes, as YAML reads y, n, on and off as booleans"
        case _:
            rule = re.sub(r"^(Input|String|List) ", "", details["msg"])
            problem = f"{rule}; got {reprlib.repr(given)}"
    dotted = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in (*at, *path))
    return f"{dotted.lstrip('.') or 'the manifest'}: {problem}"


def _fields_at(model: type[BaseModel], path: FieldPath) -> list[str]:
    for part in path:
        if isinstance(part, str):
            field = next(field for field in model.model_fields.values() if field.alias == part)
            model = _models_in(field.annotation)[0]
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> list[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [model for argument in get_args(annotation) for model in _models_in(argument)]
