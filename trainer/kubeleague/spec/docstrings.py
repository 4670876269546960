"""Copies the docstrings of a model's fields into its JSON Schema, as their descriptions.

Pydantic can do that when a class is defined, but parsing the source then doubles start-up time.
"""

import ast
import inspect
import textwrap
from itertools import pairwise
from typing import Any

from pydantic import BaseModel


def describe_fields(schema: dict[str, Any], model: type[BaseModel]) -> None:
    docstrings: dict[str, str] = {}
    for base in reversed(model.mro()):
        if base.__module__.startswith("kubeleague."):
            docstrings |= _docstrings_in(base)
    for name, field in model.model_fields.items():
        if name in docstrings and field.alias in schema["properties"]:
            schema["properties"][field.alias]["description"] = docstrings[name]


def _docstrings_in(model: type) -> dict[str, str]:
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(model))).body
    assert isinstance(definition, ast.ClassDef)
    docstrings = {}
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                docstrings[name] = inspect.cleandoc(text)
    return docstrings
