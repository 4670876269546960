"""Reads YAML as kubectl and the API server do, so a file means the same to them and to `run`."""

import math
import re
from typing import Any

import yaml
from yaml.constructor import ConstructorError

from kubeleague.spec.loading.limits import MAX_DEPTH, MAX_VALUES, TOO_DEEP, TOO_MANY_VALUES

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
        if self._level >= MAX_DEPTH:
            raise TooLargeError(TOO_DEEP)
        is_alias, before = self.check_event(yaml.AliasEvent), self._count
        self._level += 1
        node = super().compose_node(parent, index)
        self._level -= 1
        # An alias whose node has no size yet is inside that node, so it expands without end.
        text = node.value if isinstance(node, yaml.ScalarNode) else ""
        size = 1 + len(text) // _CHARACTERS_PER_VALUE
        self._count += self._sizes.get(node, math.inf) if is_alias else size
        self._sizes[node] = self._count - before
        if self._count > MAX_VALUES:
            raise TooLargeError(TOO_MANY_VALUES)
        return node

    def construct_number(self, node: yaml.ScalarNode) -> int | float:
        """JSON has one kind of number, so 1.0 and 1e6 arrive as integers."""
        number = self.construct_yaml_float(node)
        return int(number) if number.is_integer() and abs(number) < 2**63 else number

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


def read_documents(source: str | bytes) -> list[Any]:
    """The documents that are not empty. Raises `yaml.YAMLError`."""
    documents = yaml.load_all(source, _KubernetesLoader)
    try:
        return [document for document in documents if document is not None]
    except (ValueError, LookupError, AttributeError) as error:  # As for `!!bool maybe`.
        raise yaml.YAMLError(f"a value does not fit its type: {error}") from None
