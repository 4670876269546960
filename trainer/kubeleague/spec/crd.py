"""Derives the CustomResourceDefinition from the models."""

import json
from typing import Any

from pydantic import BaseModel

from kubeleague.spec.base import GROUP, VERSION
from kubeleague.spec.league import League, LeagueSpec, Metadata
from kubeleague.spec.status import LeagueStatus

Schema = dict[str, Any]

PLURAL = "leagues"

_COLUMNS = (
    ("Game", "string", ".spec.game.name"),
    ("Phase", "string", ".status.phase"),
    ("Steps", "integer", ".status.steps"),
    ("Steps/s", "integer", ".status.stepsPerSecond"),
    ("Pool", "integer", ".status.poolSize"),
    ("Win-Rate", "number", ".status.evaluation.winRate"),
    ("Actors", "integer", ".status.replicas"),
    ("Age", "date", ".metadata.creationTimestamp"),
)


def league_crd() -> Schema:
    spec = structural_schema(LeagueSpec)
    # Other defaults stay out of stored objects, but /scale answers 500 without these two.
    actors = spec["properties"]["actors"]
    actors["default"] = {}
    actors["properties"]["replicas"]["default"] = 1
    name = structural_schema(Metadata)["properties"]["name"]
    del name["description"]  # The API server allows none under `metadata`.
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "additionalPrinterColumns": [
            {"name": title, "type": kind, "jsonPath": path} for title, kind, path in _COLUMNS
        ],
        "subresources": {
            "status": {},
            "scale": {
                "specReplicasPath": ".spec.actors.replicas",
                "statusReplicasPath": ".status.replicas",
                "labelSelectorPath": ".status.selector",
            },
        },
        "schema": {
            "openAPIV3Schema": {
                "type": "object",
                "description": League.__doc__,
                "required": ["spec"],
                "properties": {
                    "apiVersion": {"type": "string"},
                    "kind": {"type": "string"},
                    "metadata": {"type": "object", "properties": {"name": name}},
                    "spec": spec,
                    "status": structural_schema(LeagueStatus),
                },
            }
        },
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{PLURAL}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": "League",
                "listKind": "LeagueList",
                "singular": "league",
                "plural": PLURAL,
                "categories": ["kubeleague"],
            },
            "versions": [version],
        },
    }


def structural_schema(model: type[BaseModel]) -> Schema:
    """The model's JSON Schema in the dialect that a CRD allows, with defaults as description."""
    schema = model.model_json_schema()
    return _convert(schema, schema.pop("$defs", {}))


def _convert(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    schema = dict(schema)
    if "anyOf" in schema:
        (present,) = (option for option in schema.pop("anyOf") if option != {"type": "null"})
        schema = present | schema
    if "$ref" in schema:
        schema = definitions[schema.pop("$ref").rpartition("/")[2]] | schema
    for keyword in ("title", "additionalProperties"):
        if not isinstance(schema.get(keyword), dict):
            schema.pop(keyword, None)
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if exclusive in schema:
            schema[bound], schema[exclusive] = schema[exclusive], True
    if schema.get("type") == "integer":
        schema["format"] = "int64"
    if "description" in schema:
        schema["description"] = " ".join(schema["description"].split())
    if (default := schema.pop("default", None)) is not None:
        shown = default if isinstance(default, str) else json.dumps(default)
        schema["description"] += f" Default: `{shown}`."
    for keyword in ("items", "additionalProperties"):
        if keyword in schema:
            schema[keyword] = _convert(schema[keyword], definitions)
    if "properties" in schema:
        fields = schema["properties"].items()
        schema["properties"] = {name: _convert(field, definitions) for name, field in fields}
    return schema
