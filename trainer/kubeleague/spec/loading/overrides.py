"""Changes the field of a manifest that a path such as `spec.players.main.ppo.epochs` names."""

import re
from typing import Any

from kubeleague.errors import InputError, suggest


def set_field(document: dict[str, Any], path: str, value: Any) -> None:
    """Sets a field, or removes it if `value` is None. A list's item is chosen by index or name."""
    if not (keys := re.findall(r"[^.\[\]]+", path)):
        raise InputError("this names no field")
    if keys[:2] == ["spec", "players"] and isinstance(spec := document.get("spec"), dict):
        spec.setdefault("players", [{"name": "main"}])

    parent: Any = document
    for key in keys[:-1]:
        entry = _entry(parent, key)
        parent = parent.setdefault(entry, {}) if isinstance(parent, dict) else parent[entry]
    entry = _entry(parent, keys[-1])
    parent[entry] = value
    if value is None:
        del parent[entry]


def _entry(parent: object, key: str) -> str | int:
    if isinstance(parent, dict):
        return key
    if not isinstance(parent, list):
        raise InputError(f"{parent!r} has no field {key!r}")
    positions = {str(index): index for index in range(len(parent))}
    for index, item in enumerate(parent):
        if isinstance(item, dict) and "name" in item:
            positions[str(item["name"])] = index
    if key not in positions:
        raise InputError(f"the list has no item {key!r}; {suggest(key, positions)}")
    return positions[key]
