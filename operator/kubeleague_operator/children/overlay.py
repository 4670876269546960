"""Lays a `podTemplate` over a pod. What does not fit is left for the API server to refuse."""

from typing import Any

from kubeleague.spec.sections.pod_template import PodTemplate
from kubeleague_operator.resources import Json

# What tells the items of these lists apart. Any other list is added to.
_KEYS = {
    "containers": "name",
    "env": "name",
    "imagePullSecrets": "name",
    "volumes": "name",
    "volumeMounts": "mountPath",
}


def overlaid(pod: Json, template: PodTemplate) -> Json:
    merged: Json = _merge(pod, template.model_dump(exclude_defaults=True), "")
    return merged


def _merge(ours: Any, theirs: Any, field: str) -> Any:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        return ours | {key: _merge(ours.get(key), value, key) for key, value in theirs.items()}
    if isinstance(ours, list) and isinstance(theirs, list):
        return _merge_items(ours, theirs, field) if field in _KEYS else ours + theirs
    return theirs


def _merge_items(ours: list[Json], theirs: list[Any], field: str) -> list[Any]:
    items, key = [*ours], _KEYS[field]
    places = {item[key]: place for place, item in enumerate(ours)}
    for item in theirs:
        place = places.get(str(item.get(key))) if isinstance(item, dict) else None
        if place is None:
            items.append(item)
        else:
            # A volume or a variable has one source, so only a container is merged.
            items[place] = _merge(items[place], item, "") if field == "containers" else item
    return items
