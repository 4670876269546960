"""Merges the user's `podTemplate` into a pod. The API server validates the result."""

from typing import Any

from kubeleague.spec.sections.pod_template import PodTemplate
from kubeleague_operator.resources import Json

# The merge key of each of these lists. Any other list is appended to.
_KEYS = {
    "containers": "name",
    "env": "name",
    "imagePullSecrets": "name",
    "volumes": "name",
    "volumeMounts": "mountPath",
}


def apply_pod_template(pod: Json, template: PodTemplate) -> Json:
    merged: Json = _merge(pod, template.model_dump(exclude_defaults=True), "")
    return merged


def _merge(base: Any, overlay: Any, field: str) -> Any:
    if isinstance(base, dict) and isinstance(overlay, dict):
        return base | {key: _merge(base.get(key), value, key) for key, value in overlay.items()}
    if isinstance(base, list) and isinstance(overlay, list):
        return _merge_items(base, overlay, field) if field in _KEYS else base + overlay
    return overlay


def _merge_items(base: list[Json], overlay: list[Any], field: str) -> list[Any]:
    items, key = [*base], _KEYS[field]
    indexes = {item[key]: index for index, item in enumerate(base)}
    for item in overlay:
        index = indexes.get(str(item.get(key))) if isinstance(item, dict) else None
        if index is None:
            items.append(item)
        else:
            # A volume or a variable has one source, so only a container is merged.
            items[index] = _merge(items[index], item, "") if field == "containers" else item
    return items
