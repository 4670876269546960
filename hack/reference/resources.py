"""Generates the manifest reference pages from the same schemas as the CRDs."""

from collections.abc import Iterator

from hack.reference import NOTICE
from kubeleague.spec.crds.definitions import Schema, structural_schema
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.resources.status import RunStatus
from kubeleague.spec.resources.sweep import SweepSpec
from kubeleague.spec.resources.sweep_results import SweepStatus
from kubeleague.spec.resources.tournament import TournamentSpec
from kubeleague.spec.sections.placement import RunSpec

_PLACEMENT = [*structural_schema(RunSpec)["properties"], "learners"]
_LEAGUE_HEAD = """\
# The League manifest

```yaml
apiVersion: kubeleague.dev/v1alpha1
kind: League
metadata: {name: minimal}   # at most 40 lowercase letters, digits and hyphens
spec:
  game: {name: connect-four}
```

Only `game.name` is required. `kubeleague run` parses YAML as `kubectl apply` does: `1e6` is an
integer, `3e-4` is a float, `y`, `n`, `on` and `off` are booleans, and `null` is the same as leaving
the field out. The file must hold exactly one League, and may also hold other resources.
"""
_TOURNAMENT_HEAD = """\
# The Tournament manifest

[Tournaments](../tournaments.md) has an example. `game`, `image`, `code`, `coordinator`, `actors`,
`store`, `suspend`, `ttlSecondsAfterFinished` and `backoffLimit` are as in [a League](league.md).
Fields of `game` override the game in the entrants' stores, and `game.params` is merged key by key.
`game.name` is required only if no entrant is a store. `status` has the same fields as a League's.
"""
_TABLE = "| Field | Type | Meaning |\n|---|---|---|\n"


def league_reference() -> str:
    fields = structural_schema(LeagueSpec)["properties"]
    page = _page(_LEAGUE_HEAD, dict(sorted(fields.items(), key=lambda f: f[0] in _PLACEMENT)))
    return page + _status(structural_schema(RunStatus)["properties"])


def tournament_reference() -> str:
    fields = structural_schema(TournamentSpec)["properties"]
    kept = {name: field for name, field in fields.items() if name not in {*_PLACEMENT, "game"}}
    del kept["entrants"]["items"]["properties"]["model"]["properties"]
    return _page(_TOURNAMENT_HEAD, kept)


def sweep_reference() -> str:
    head = "# The Sweep manifest\n\n[Sweeps](../sweeps.md) has an example.\n"
    page = _page(head, structural_schema(SweepSpec)["properties"])
    return page + _status(structural_schema(SweepStatus)["properties"])


def _status(fields: dict[str, Schema]) -> str:
    return f"\n## `status`\n\n{_TABLE}{''.join(_rows(fields))}"


def _page(head: str, fields: dict[str, Schema]) -> str:
    plain = {name: field for name, field in fields.items() if not _fields_of(field)}
    page = f"{NOTICE}{head}\n## `spec`\n\n{_TABLE}{''.join(_rows(plain))}"
    for name, field in fields.items():
        if name not in plain:
            rows = "".join(_rows(_fields_of(field)))
            page += f"\n## `spec.{name}`\n\n{field['description']}\n\n{_TABLE}{rows}"
    return page


def _fields_of(field: Schema) -> dict[str, Schema]:
    return field.get("items", field).get("properties", {})


def _rows(fields: dict[str, Schema], prefix: str = "") -> Iterator[str]:
    for name, field in fields.items():
        meaning = field["description"].replace("|", r"\|")
        yield f"| `{prefix}{name}` | {_type_of(field)} | {meaning} |\n"
        yield from _rows(_fields_of(field), f"{prefix}{name}{'[]' * ('items' in field)}.")


def _type_of(field: Schema) -> str:
    if field.get("x-kubernetes-int-or-string"):
        return "integer or string"
    if "enum" in field:
        return ", ".join(f"`{option}`" for option in field["enum"])
    return f"list of {_type_of(field['items'])}" if "items" in field else field.get("type", "any")
