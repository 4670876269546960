"""Expands a Sweep into its trials. The result is the same locally and on a cluster."""

import copy
import hashlib
import itertools
import json
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from kubeleague.errors import InputError, suggest
from kubeleague.spec.loading.overrides import set_field
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.resources.sweep import MAX_TRIALS, STATISTIC, ParameterSpec, SweepSpec
from kubeleague.spec.resources.tournament import TournamentSpec
from kubeleague.spec.wire.pods import TrainingSettings

TrialSettings = dict[str, Any]
"""The value of each field that a Sweep varies, by the field's path."""

# The trials' total size is limited, because the operator expands a Sweep in every reconcile.
_MAX_BYTES = 4_000_000


@dataclass(frozen=True)
class Trial:
    """One League that a Sweep runs: one repeat of one setting of the Sweep's parameters."""

    name: str
    """Ends in a digest of the training settings, so trials that an edit leaves alone are kept."""

    settings: TrialSettings
    repeat: int
    fields: dict[str, Any]
    """The League's spec, as a user would write it."""

    spec: LeagueSpec

    code: str | None = None
    """A digest of the user's code, if there is any."""


def expand(name: str, sweep: SweepSpec) -> list[Trial]:
    """All trials, with every setting's first repeat first. Raises if any is not a valid League."""
    parameters, repeats = sweep.parameters, sweep.repeats
    count = sweep.samples or math.prod(len(parameter.values or []) for parameter in parameters)
    if count * repeats > MAX_TRIALS:
        problem = f"{count:,} settings with {repeats} repeats are more than {MAX_TRIALS:,} trials"
        raise InputError(f"spec.parameters: {problem}; use fewer values, or `samples`")
    runs = itertools.product(range(repeats), _settings(sweep))
    distinct = _distinct(_trial(name, sweep, settings, repeat) for repeat, settings in runs)
    if sweep.tournament is not None:
        _check_tournament(sweep, distinct)
    return distinct


def for_code(trial: Trial, code: str | None, adopted: Mapping[str, str | None]) -> Trial:
    """Ties a trial to the code digest `code`. Other code gives it another name and store.

    `adopted` maps the trials that were started without a digest in their names to the digest that
    each was given later. A trial that has none yet is assumed to have run the current code.
    """
    if code is None or adopted.get(trial.name, "") in (None, code):
        return replace(trial, code=code)
    sweep, _, settings = trial.name.rpartition("-")
    name = f"{sweep}-{hashlib.sha256(f'{settings} {code}'.encode()).hexdigest()[:8]}"
    fields = trial.fields
    if url := fields.get("store", {}).get("url"):
        fields = fields | {"store": fields["store"] | {"url": url.removesuffix(trial.name) + name}}
    return replace(trial, name=name, fields=fields, code=code)


def tournament_fields(
    sweep: SweepSpec, trials: Sequence[Trial], stores: Sequence[str]
) -> dict[str, Any]:
    """The spec of the Tournament among these trials."""
    template, given = sweep.template, sweep.tournament or {}
    entrants = [
        {"name": trial.name, "store": store, "players": [trial.spec.learning_players[0].name]}
        for trial, store in zip(trials, stores, strict=True)
    ]
    # Code is allowed, because the trials' stores name only the template's own code.
    inherited = {key: template[key] for key in ("image", "code") if key in template}
    entrants = [*given.get("entrants", []), *entrants]
    return {"allowCode": True} | inherited | given | {"entrants": entrants}


def describe(settings: TrialSettings) -> str:
    pairs = (f"{path}={json.dumps(value, ensure_ascii=False)}" for path, value in settings.items())
    return ", ".join(pairs)


def _distinct(trials: Iterable[Trial]) -> list[Trial]:
    by_name, size = dict[str, Trial](), 0
    for trial in trials:
        if (size := size + len(json.dumps(trial.fields))) > _MAX_BYTES:
            problem = f"the trials' specs add up to more than {_MAX_BYTES:,} bytes"
            raise InputError(f"spec.template: {problem}")
        twin = by_name.setdefault(trial.name, trial)
        if twin.settings != trial.settings:
            both = f"{describe(twin.settings)} and {describe(trial.settings)}"
            hint = "where a League runs cannot vary"
            raise InputError(f"spec.parameters: {both} train the same; {hint}")
    return [*by_name.values()]


def _filled(template: dict[str, Any], settings: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    fields = copy.deepcopy(template)
    for path, value in settings:
        set_field({"spec": fields}, f"spec.{path.removeprefix('spec.')}", copy.deepcopy(value))
    return fields


def _settings(sweep: SweepSpec) -> Iterator[TrialSettings]:
    rng, parameters = random.Random(sweep.seed), sweep.parameters
    choices: Any = itertools.product(*(parameter.values or [] for parameter in parameters))
    if sweep.samples:
        choices = ([_draw(entry, rng) for entry in parameters] for _ in range(sweep.samples))
    for choice in choices:
        settings: TrialSettings = {}
        for parameter, value in zip(parameters, choice, strict=True):
            values = value if parameter.paths else [value]
            settings.update(zip(parameter.fields, values, strict=True))
        yield settings


def _draw(parameter: ParameterSpec, rng: random.Random) -> Any:
    # Only `random()` is sure to give the same in every release of Python.
    share = rng.random()
    if parameter.values:
        return parameter.values[int(share * len(parameter.values))]
    if span := parameter.log_uniform:
        return float(f"{span.low * (span.high / span.low) ** share:.6g}")
    span = parameter.uniform
    assert span is not None
    return float(f"{span.low + share * (span.high - span.low):.6g}")


def _trial(name: str, sweep: SweepSpec, settings: TrialSettings, repeat: int) -> Trial:
    try:
        fields = _filled(sweep.template, settings.items())
        if fields != _filled(sweep.template, reversed(settings.items())):
            raise InputError("spec.parameters: one path overwrites another")
        fields["seed"] = validate(LeagueSpec, fields, ["spec", "template"]).seed + repeat
        spec = validate(LeagueSpec, fields, ["spec", "template"])
        _check_objective(sweep, spec)
    except InputError as error:
        context = f" (with {describe(settings)})" if settings else ""
        raise InputError(f"{error}{context}") from None
    name = f"{name}-{TrainingSettings(spec=spec.training_settings()).digest[:8]}"
    if spec.store.url:
        fields["store"]["url"] = f"{spec.store.url.rstrip('/')}/{name}"
    return Trial(name, settings, repeat, fields, spec)


def _check_objective(sweep: SweepSpec, spec: LeagueSpec) -> None:
    metric, names = sweep.objective.metric or "", [entry.name for entry in spec.game.statistics]
    if not spec.stop.model_dump(exclude_none=True):
        raise InputError("spec.template.stop: a trial needs a condition, or it never ends")
    if metric != "steps" and not spec.evaluation.matches:
        raise InputError("spec.template.evaluation.matches: must be above 0 for the objective")
    if metric.startswith(STATISTIC) and (name := metric.removeprefix(STATISTIC)) not in names:
        hint = f"; {suggest(name, names)}" if names else ""
        raise InputError(f"spec.objective.metric: game.statistics has no {name!r}{hint}")


def _check_tournament(sweep: SweepSpec, trials: list[Trial]) -> None:
    if not isinstance((sweep.tournament or {}).get("entrants", []), list):
        raise InputError("spec.tournament.entrants: should be a list")
    fields = tournament_fields(sweep, trials, [trial.name for trial in trials])
    overrides = validate(TournamentSpec, fields, ["spec", "tournament"]).game.params
    games = [(trial.spec.game.name, trial.spec.game.params | overrides) for trial in trials]
    if other := next((game for game in games if game != games[0]), None):
        problem = f"the trials play {games[0]} and {other}, but a tournament has one game"
        raise InputError(f"spec.tournament.game.params: {problem}")
