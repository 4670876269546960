"""Derives the CustomResourceDefinitions from the models."""

import json
from typing import Any

from pydantic import BaseModel

from kubeleague.spec.base import GROUP, VERSION
from kubeleague.spec.crds.cel_rules import RULES
from kubeleague.spec.resources.league import League, LeagueSpec, Metadata
from kubeleague.spec.resources.status import RunStatus
from kubeleague.spec.resources.sweep import Sweep, SweepMetadata, SweepSpec
from kubeleague.spec.resources.sweep_results import SweepStatus
from kubeleague.spec.resources.tournament import Tournament, TournamentSpec
from kubeleague.spec.sections.placement import RunSpec
from kubeleague.spec.wire.addresses import PLURALS

Schema = dict[str, Any]

SPECS: dict[str, type[RunSpec]] = {"League": LeagueSpec, "Tournament": TournamentSpec}

_DESCRIPTIONS = {"League": League.__doc__, "Tournament": Tournament.__doc__, "Sweep": Sweep.__doc__}
_LAST_COLUMNS = (
    ("Actors", "integer", ".status.replicas"),
    ("Age", "date", ".metadata.creationTimestamp"),
)
_COLUMNS = {
    "League": (
        ("Game", "string", ".spec.game.name"),
        ("Phase", "string", ".status.phase"),
        ("Steps", "integer", ".status.steps"),
        ("Steps/s", "integer", ".status.stepsPerSecond"),
        ("Pool", "integer", ".status.poolSize"),
        ("Win-Rate", "number", ".status.evaluation.winRate"),
        *_LAST_COLUMNS,
    ),
    "Tournament": (
        ("Phase", "string", ".status.phase"),
        ("Players", "integer", ".status.poolSize"),
        ("Matches", "integer", ".status.matches"),
        ("Leader", "string", ".status.leaderboard[0].name"),
        *_LAST_COLUMNS,
    ),
    "Sweep": (
        ("Phase", "string", ".status.phase"),
        ("Trials", "integer", ".status.total"),
        ("Succeeded", "integer", ".status.succeeded"),
        ("Failed", "integer", ".status.failed"),
        ("Best", "string", ".status.best.name"),
        ("Score", "number", ".status.best.score"),
        _LAST_COLUMNS[-1],
    ),
}
_SCALE = {
    "specReplicasPath": ".spec.actors.replicas",
    "statusReplicasPath": ".status.replicas",
    "labelSelectorPath": ".status.selector",
}


def crd_of(kind: str) -> Schema:
    has_pods = kind in SPECS
    spec = structural_schema(SPECS.get(kind, SweepSpec))
    if has_pods:
        # Stored objects get no other defaults, but /scale answers 500 without these two.
        actors = spec["properties"]["actors"]
        actors["default"] = {}
        actors["properties"]["replicas"]["default"] = 1
    name = structural_schema(Metadata if has_pods else SweepMetadata)["properties"]["name"]
    del name["description"]  # The API server allows no description under `metadata`.
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "additionalPrinterColumns": [
            {"name": title, "type": form, "jsonPath": path} for title, form, path in _COLUMNS[kind]
        ],
        "subresources": {"status": {}} | ({"scale": _SCALE} if has_pods else {}),
        "schema": {
            "openAPIV3Schema": {
                "type": "object",
                "description": _DESCRIPTIONS[kind],
                "required": ["spec"],
                "properties": {
                    "apiVersion": {"type": "string"},
                    "kind": {"type": "string"},
                    "metadata": {"type": "object", "properties": {"name": name}},
                    "spec": spec,
                    "status": structural_schema(RunStatus if has_pods else SweepStatus),
                },
            }
        },
    }
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{PLURALS[kind]}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": kind,
                "listKind": f"{kind}List",
                "singular": kind.lower(),
                "plural": PLURALS[kind],
                "categories": ["kubeleague"],
            },
            "versions": [version],
        },
    }


def structural_schema(model: type[BaseModel]) -> Schema:
    """The model's JSON Schema in the dialect that a CRD allows, with defaults in descriptions."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})
    for name, definition in (definitions | {model.__name__: schema}).items():
        if name in RULES:
            definition["x-kubernetes-validations"] = RULES[name]
    return _convert(schema, definitions)


def _convert(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    schema = dict(schema)
    if "anyOf" in schema:
        (non_null,) = (option for option in schema.pop("anyOf") if option != {"type": "null"})
        schema = non_null | schema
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
    default = schema.pop("default", None)
    if default not in (None, "") and "Default:" not in schema["description"]:
        shown = default if isinstance(default, str) else json.dumps(default)
        schema["description"] += f" Default: `{shown}`."
    for keyword in ("items", "additionalProperties"):
        if keyword in schema:
            schema[keyword] = _convert(schema[keyword], definitions)
    if "properties" in schema:
        fields = schema["properties"].items()
        schema["properties"] = {name: _convert(field, definitions) for name, field in fields}
    return schema
