"""Lists the public API, with one line for each item that later releases must keep."""

import dataclasses
import inspect
import json
import re
from pathlib import Path
from unittest import mock

from pydantic import BaseModel
from typer.testing import CliRunner

import kubeleague
from hack.reference.commands import commands
from hack.reference.metrics import families
from kubeleague.cli.main import app
from kubeleague.data.recorded.replay_file import Replay
from kubeleague.evaluation.exploitability import Exploitability
from kubeleague.evaluation.versus import Versus
from kubeleague.games.registry import BUILT_IN
from kubeleague.serving.app import build_app
from kubeleague.spec.algorithms.ppo import TUNABLE
from kubeleague.spec.crds.definitions import crd_of
from kubeleague.spec.wire.addresses import PLURALS
from kubeleague.spec.wire.progress import Evaluation, Standing
from kubeleague_operator.reconciling.conditions import Reason

ROOT = Path(__file__).parents[2]
LIST = ROOT / "docs/reference/surface.txt"
CHANGELOG = ROOT / "CHANGELOG.md"
# The models that `--json` prints, `run` returns or a replay file holds.
_DATA = (
    *(Standing, Evaluation, kubeleague.TournamentResult, kubeleague.SweepResult),
    *(Versus, Exploitability, Replay),
)
# Only the runtime calls the other methods of these classes.
_DOCUMENTED_METHODS = {
    "RolloutCollector": [],
    "RolloutTrainer": ["update", "evaluate", "kl_divergence", "minibatches"],
}
_INTERNAL_STATUS = re.compile(r"\.status\.epoch\.(?!number|images)")


def listed():
    return set(LIST.read_text().splitlines())


def surface_list():
    """A removed item stays listed until the changelog quotes it, so a test can detect removals."""
    changelog = CHANGELOG.read_text(encoding="utf-8")
    kept = {line for line in listed() if f"`{line}`" not in changelog}
    return "".join(f"{line}\n" for line in sorted(kept | present()))


def present():
    parts = (_resources, _tunable, _commands, _python, _data, _printed, _routes, _metrics, _chart)
    return {line for part in parts for line in part() if not _INTERNAL_STATUS.search(line)}


def _resources():
    for kind in PLURALS:
        (version,) = crd_of(kind)["spec"]["versions"]
        schema = version["schema"]["openAPIV3Schema"]
        for part in ("spec", "status"):
            yield from _fields(f"field {kind}.{part}", schema["properties"][part], {})
    yield from (f"reason {reason.value}" for reason in Reason)
    yield from (f"game {name}" for name in BUILT_IN)


def _fields(path, schema, definitions):
    """Optional fields are marked with `?`, since they must never become required."""
    if reference := schema.get("$ref"):
        name = reference.rpartition("/")[2]
        inner = {key: value for key, value in definitions.items() if key != name}  # No cycles.
        yield from _fields(path, definitions.get(name, {}), inner)
    for option in schema.get("anyOf", ()):
        yield from _fields(path, option, definitions)
    if "enum" in schema:
        yield from (f"{path} = {choice}" for choice in schema["enum"])
    elif schema.get("type") not in (None, "null", "object", "array"):
        yield f"{path}: {schema['type']}"
    elif schema.get("type") == "object" and "properties" not in schema:
        yield f"{path}: object"
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            yield from _fields(f"{path}[]", schema[key], definitions)
    for name, field in schema.get("properties", {}).items():
        is_input = ".spec" in path
        mark = "?" if is_input and name not in schema.get("required", ()) else ""
        inner = f"{path}.{name}{mark}"
        yield from [*_fields(inner, field, definitions)] or [inner]


def _commands():
    for name, command in commands().items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        yield from (f"command {name} {n}: {p.metavar}" for n, p in enumerate(arguments, 1))
        for option in (p for p in command.params if p not in arguments):
            yield from (f"command {name} {flag}" for flag in option.opts)
            for choice in option.type_descriptor.choices or ():
                yield f"command {name} {option.opts[0]} = {choice}"
            if option.envvar:
                yield f"command {name} ${option.envvar}"


def _tunable():
    """PPO's tunable settings. The schema does not list them, since plug-ins have their own."""
    return (f"field League.spec.population?.settings[].name = {name}" for name in TUNABLE)


def _python():
    for name in kubeleague.__all__:
        thing, path = getattr(kubeleague, name), f"python kubeleague.{name}"
        yield path
        if inspect.isfunction(thing) or dataclasses.is_dataclass(thing):
            yield from _parameters(path, thing)
        elif not issubclass(thing, BaseModel):
            members = vars(thing) | dict.fromkeys(inspect.get_annotations(thing))
            if name in _DOCUMENTED_METHODS:
                yield from _parameters(path, thing)
                members = {method: members[method] for method in _DOCUMENTED_METHODS[name]}
            for member in (member for member in members if not member.startswith("_")):
                yield f"{path}.{member}"
                if inspect.isfunction(members[member]):
                    yield from _parameters(f"{path}.{member}", members[member])


def _parameters(path, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, parameter in enumerate(parameters, 1):
        position = "" if parameter.kind == parameter.KEYWORD_ONLY else f"{place}: "
        mark = "" if parameter.default is parameter.empty else "?"
        yield f"{path}({position}{parameter.name}{mark})"


def _data():
    for model in _DATA:
        schema = model.model_json_schema(mode="serialization")
        # A replay holds a manifest's `game`, whose fields are listed already.
        definitions = {k: v for k, v in schema.get("$defs", {}).items() if k != "GameSpec"}
        yield from _fields(f"data {model.__name__}", schema, definitions)


def _printed():
    """The keys of outputs that have no model, found by running commands on released stores."""

    def printed(command, store, form):
        folder = ROOT / "tests/store/released/format-1" / store
        return CliRunner().invoke(app, [command, str(folder), form], catch_exceptions=False).stdout

    for command in ("standings", "pool"):
        output = json.loads(printed(command, "league", "--json"))
        keys = [*output, *(f"players[].{key}" for key in output["players"][0])]
        yield from (f"data {command} --json {key}" for key in keys)
    for store in ("league", "tournament", "sweep"):
        titles = printed("standings", store, "--csv").splitlines()[0].split(",")
        # The other columns are named after the store's players, statistics and parameters.
        yield from (f"data standings --csv {store} {title}" for title in titles if title.isalpha())


def _routes():
    document = build_app(mock.MagicMock(), token=None).openapi()
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            yield (name := f"route {method.upper()} {path}")
            bodies = {
                "request": route.get("requestBody", {}),
                "response": route["responses"]["200"],
            }
            for part, body in bodies.items():
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield from _fields(f"{name} {part}", schema, document["components"]["schemas"])


def _metrics():
    for family in (family for served in families().values() for family in served):
        yield f"metric {family.name}: {family.type}"
        yield from (f"metric {family.name}{{{label}}}" for label in family.labels)


def _chart():
    schema = json.loads((ROOT / "charts/kubeleague/values.schema.json").read_text())
    yield from _fields("chart values", schema, schema.get("definitions", {}))
