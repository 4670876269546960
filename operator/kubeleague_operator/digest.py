"""Short hashes of a manifest's sections, used to detect edits."""

import hashlib
import json
from collections.abc import Collection, Iterator

from kubeleague.spec.base import Section


def digest(section: Section, ignore: Collection[str] = ()) -> str:
    """Leaves out defaults, so that a release with new fields gives the same digest.

    `ignore` holds dotted paths, such as `actors.replicas`.
    """
    fields = section.model_dump(mode="json", exclude_defaults=True)
    return digest_of(dict(_leaves(fields, "", ignore)))


def digest_of(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _leaves(value: object, path: str, ignore: Collection[str]) -> Iterator[tuple[str, object]]:
    if path.removeprefix(".") in ignore:
        return
    if isinstance(value, list) and value:
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(item, f"{path}.{key}", ignore)
    else:
        yield path, value
