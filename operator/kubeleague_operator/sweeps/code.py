"""The user's code in a Sweep. Trials use an immutable copy of the ConfigMap."""

from collections.abc import Mapping
from dataclasses import replace

from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.resources.sweep_results import CodeCopy
from kubeleague.spec.resources.trials import Trial, for_code
from kubeleague.spec.sections.scripts import module_of
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.digest import digest_of
from kubeleague_operator.resources import Json


def copy_of(owner: Owner, config_map: Json) -> CodeCopy:
    name = f"{owner.name}-code-{digest_of(_files(config_map))[:8]}"
    return CodeCopy(source=config_map["metadata"]["name"], name=name)


def build_copy(owner: Owner, config_map: Json) -> Json:
    metadata = owner.child_metadata(copy_of(owner, config_map).name)
    head = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "immutable": True}
    return head | _files(config_map)


def using_copy(fields: Json, code: CodeCopy | None) -> Json:
    """Points the spec of a League or a Tournament at the ConfigMap's copy."""
    if code is None or fields.get("code", {}).get("configMap") != code.source:
        return fields
    return fields | {"code": {"configMap": code.name}}


def with_code(trial: Trial, code: CodeCopy | None, adopted: Mapping[str, str | None]) -> Trial:
    fields = using_copy(trial.fields, code)
    digest = code_digest(trial.spec, fields.get("code", {}).get("configMap"))
    return for_code(replace(trial, fields=fields), digest, adopted)


def code_digest(spec: LeagueSpec, config_map: str | None) -> str | None:
    """A hash of a trial's code. The image counts if the spec names a module that may be in it."""
    images = [pods.image or spec.image for pods in spec.sections.values()]
    has_image = any(images) and any(map(module_of, spec.code_references))
    parts = [config_map, images if has_image else None]
    return digest_of(parts)[:8] if any(parts) else None


def _files(config_map: Json) -> Json:
    return {key: config_map[key] for key in ("data", "binaryData") if config_map.get(key)}
