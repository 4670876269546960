"""Reads YAML as kubectl and the API server do, so a file means the same to them and to `run`."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

import yaml
from yaml.constructor import ConstructorError

from kubeleague.errors import InputError
from kubeleague.spec.loading import limits

_TAG = "tag:yaml.org,2002:"
_CHARACTERS_PER_VALUE = 64
_PLAIN_SCALARS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"[yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF",
    "int": r"[-+]?(0b[01_]+|0o?[0-7_]+|0x[0-9a-fA-F_]+|0|[1-9][0-9_]*)",
    "float": r"[-+]?(\.[0-9]+|[0-9][0-9_]*(\.[0-9_]*)?)([eE][-+]?[0-9]+)?"
    r"|[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)",
    "merge": r"<<",
}


class TooLargeError(yaml.YAMLError):
    """The YAML exceeds a size limit, although it may be valid."""


class _KubernetesLoader(yaml.SafeLoader):
    """A YAML loader with Kubernetes' rules for scalars and keys, and with size limits."""

    # PyYAML's own rules would make dates, read 1:30 as 90, and leave 3e-4 and y as text.
    yaml_implicit_resolvers = {  # noqa: RUF012
        None: [(_TAG + tag, re.compile(f"(?:{form})$")) for tag, form in _PLAIN_SCALARS.items()]
    }
    bool_values = {**yaml.SafeLoader.bool_values, "y": True, "n": False}  # noqa: RUF012

    def __init__(self, source: str | bytes) -> None:
        super().__init__(source)
        self._level, self._count = 0, 0.0
        self._sizes: dict[yaml.Node, float] = {}

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        """Enforces the limits before any value is built. An alias counts as its expanded size."""
        if self._level >= limits.MAX_DEPTH:
            raise TooLargeError(limits.TOO_DEEP)
        is_alias, before = self.check_event(yaml.AliasEvent), self._count
        self._level += 1
        node = super().compose_node(parent, index)
        self._level -= 1
        # An alias whose node has no size yet is inside that node, so it expands without end.
        size = _count_values(node.value) if isinstance(node, yaml.ScalarNode) else 1
        self._count += self._sizes.get(node, math.inf) if is_alias else size
        self._sizes[node] = self._count - before
        if self._count > limits.MAX_VALUES:
            raise TooLargeError(limits.TOO_MANY_VALUES)
        return node

    def construct_number(self, node: yaml.ScalarNode) -> Any:
        return _normalized(self.construct_yaml_float(node))

    def construct_object_fields(self, node: yaml.MappingNode) -> dict[str, Any]:
        keys = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in keys:
                    problem = f"the key {key.value!r} is given twice"
                    raise ConstructorError(problem=problem, problem_mark=key.start_mark)
                keys.add(key.value)
        # JSON's keys are text, and `kubectl apply` takes a null for an absent field.
        return {
            str(key).lower() if isinstance(key, bool) else str(key): value
            for key, value in self.construct_mapping(node, deep=True).items()
            if value is not None
        }


_KubernetesLoader.add_constructor(_TAG + "float", _KubernetesLoader.construct_number)
_KubernetesLoader.add_constructor(_TAG + "map", _KubernetesLoader.construct_object_fields)


def read_mapping(manifest: Mapping[str, Any]) -> Any:
    """A copy of a dict manifest, with the values and limits that it would have as a file."""
    limits.check_size(fields := dict(manifest))
    try:
        json.dumps(fields, allow_nan=False)  # Only to refuse what JSON cannot hold.
    except (TypeError, ValueError) as error:
        raise InputError(f"a manifest holds only what JSON can: {error}") from None
    if _count_values(fields) > limits.MAX_VALUES:
        raise InputError(f"the manifest is too large: {limits.TOO_MANY_VALUES}")
    return _normalized(fields)


def _normalized(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            _normalized(key) if isinstance(key, str) else json.dumps(key): _normalized(item)
            for key, item in value.items()
            if item is not None
        }
    if isinstance(value, list | tuple):
        return [_normalized(item) for item in value]
    if isinstance(value, float):  # JSON has one kind of number, so 1.0 and 1e6 become integers.
        return int(value) if value.is_integer() and abs(value) < 2**63 else float(value)
    if isinstance(value, str):
        return str.__str__(value)  # `str()` would give an Enum member's name, not its value.
    return value if value is None or isinstance(value, bool) else int(value)


def _count_values(value: object) -> int:
    """The keys and values that count toward `MAX_VALUES`. A long text counts as several."""
    if isinstance(value, dict | list | tuple):
        items = [*value, *value.values()] if isinstance(value, dict) else value
        return 1 + sum(map(_count_values, items))
    return 1 + len(value) // _CHARACTERS_PER_VALUE if isinstance(value, str) else 1


def read_documents(source: str | bytes) -> list[Any]:
    """The documents that are not empty. Raises `yaml.YAMLError`."""
    documents = yaml.load_all(source, _KubernetesLoader)
    try:
        return [document for document in documents if document is not None]
    except (ValueError, LookupError, AttributeError) as error:  # As for `!!bool maybe`.
        raise yaml.YAMLError(f"a value does not fit its type: {error}") from None
