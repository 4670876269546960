"""Reads a resource from a file or a dict, with `--set` overrides."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from kubeleague.errors import InputError, suggest
from kubeleague.spec.base import API_VERSION, GROUP
from kubeleague.spec.loading.limits import MAX_BYTES
from kubeleague.spec.loading.overrides import set_field
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.loading.yaml_dialect import TooLargeError, read_documents, read_mapping
from kubeleague.spec.resources.league import League
from kubeleague.spec.resources.sweep import Sweep
from kubeleague.spec.resources.tournament import Tournament
from kubeleague.spec.wire.addresses import PLURALS
from kubeleague.spec.wire.code import Code

Resource = League | Tournament | Sweep
Manifest = str | os.PathLike[str] | Mapping[str, Any] | Resource


def read_resource(manifest: Manifest, overrides: Sequence[str] = ()) -> Resource:
    """Each override has the form `spec.stop.steps=1000`."""
    document = _document(manifest, overrides)
    if (kind := str(document.get("kind", "League"))) not in PLURALS:
        raise InputError(f"kind: unknown value {kind!r}; {suggest(kind, PLURALS)}")
    if kind == "Sweep":
        return validate(Sweep, document)
    return validate(League, document) if kind == "League" else validate(Tournament, document)


def read_league(manifest: Manifest, overrides: Sequence[str] = ()) -> League:
    return validate(League, _document(manifest, overrides))


def _document(manifest: Manifest, overrides: Sequence[str]) -> dict[str, Any]:
    if isinstance(manifest, Resource):
        # A Tournament's unset game fields must stay unset, since they come from the entrants.
        document = manifest.model_dump(mode="json", exclude_unset=manifest.kind != "League")
    elif isinstance(manifest, Mapping):
        document = read_mapping(manifest)
    else:
        document = _kubeleague_resource_in(Path(manifest))
    # `kubectl get -o yaml` adds the status.
    document.pop("status", None)
    for override in overrides:
        _apply(override, document)
    return document


def read_code(manifest: Manifest, owner: Resource) -> Code:
    """The user's code: the manifest's folder, and the resource's ConfigMap if the file holds it."""
    if isinstance(manifest, Resource | Mapping):
        return Code.here()
    code = Code.here(Path(manifest).parent)
    for resource in _resources_in(Path(manifest)):
        metadata = resource.get("metadata")
        name = metadata.get("name") if isinstance(metadata, dict) else None
        if resource.get("kind") == "ConfigMap" and name and name == owner.spec.code.config_map:
            files = {key: resource[key] for key in ("data", "binaryData") if key in resource}
            return validate(Code, code.model_dump() | files, at=[f"ConfigMap {name}"])
    return code


def _resources_in(path: Path) -> list[dict[str, Any]]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise TooLargeError(f"it has more than {MAX_BYTES // 2**20} MiB")
        documents = read_documents(data)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except TooLargeError as error:
        raise InputError(f"{path} is too large: {error}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    items = (item for document in documents for item in _items_of(document))
    return [item for item in items if isinstance(item, dict)]


def _items_of(document: object) -> list[object]:
    """Unpacks a List, which is what `kubectl get -o yaml` prints unless it is given a name."""
    match document:
        case {"kind": "List", "items": list(items)}:
            return items
    return [document]


def _kubeleague_resource_in(path: Path) -> dict[str, Any]:
    resources = _resources_in(path)
    # Either field picks the document, so that validation can report a typo in the other.
    ours = [
        resource
        for resource in resources
        if str(resource.get("kind")) in PLURALS or GROUP in str(resource.get("apiVersion"))
    ]
    if len(ours) > 1:
        problem = f"{path} holds {len(ours)} Leagues, Tournaments or Sweeps"
        raise InputError(f"{problem}; give each its own file")
    if not ours:
        kinds = ", ".join(str(resource["kind"]) for resource in resources if "kind" in resource)
        raise InputError(
            f"{path} holds no League{f' (its kind is {kinds})' if kinds else ''}; "
            f"a League has `apiVersion: {API_VERSION}` and `kind: League`"
        )
    return ours[0]


def _apply(override: str, document: dict[str, Any]) -> None:
    path, equals, text = override.partition("=")
    if not equals or not path:
        raise InputError(f"--set {override}: expected PATH=VALUE, such as spec.stop.steps=1000")
    try:
        value = next(iter(read_documents(text)), None)
    except yaml.YAMLError as error:
        raise InputError(f"--set {path}: the value is not valid YAML: {error}") from None
    try:
        set_field(document, path, value)
    except InputError as error:
        raise InputError(f"--set {path}: {error}") from None
