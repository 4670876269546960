"""Reads and tries the game parameters that some matches override: in evaluation or a curriculum."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import yaml

from kubeleague.errors import InputError, ParamError
from kubeleague.games.drawn_params import draw_params
from kubeleague.games.interface import Game, Params
from kubeleague.games.registry import BUILT_IN
from kubeleague.games.user_code import as_input_error, check_params
from kubeleague.runtime.workspace import locate
from kubeleague.spec.loading.validation import validate
from kubeleague.spec.loading.yaml_dialect import read_documents
from kubeleague.spec.resources.league import LeagueSpec
from kubeleague.spec.sections.curriculum import CurriculumSpec, TaskSpec

_TASKS_FILE = "spec.curriculum.tasksFile"
# A game may take seconds to build. Later tasks are tried only if they name other parameters.
_TASKS_ALWAYS_TRIED = 64


def read_tasks_file(spec: LeagueSpec, folders: list[str]) -> list[TaskSpec]:
    """The tasks in `curriculum.tasksFile`, if the manifest names one."""
    if not (name := spec.curriculum and spec.curriculum.tasks_file):
        return []
    try:
        data = Path(locate(name, folders)).read_bytes()
        # YAML's parser refuses JSON that is indented with tabs.
        documents = [json.loads(data)] if name.endswith(".json") else read_documents(data)
        return validate(CurriculumSpec, {"tasks": next(iter(documents), None) or []}).tasks or []
    except OSError as error:
        raise InputError(f"{_TASKS_FILE}: cannot read {name}: {error.strerror}") from None
    except (yaml.YAMLError, ValueError, InputError) as error:
        raise InputError(f"{_TASKS_FILE}: {name} is no list of tasks: {error}") from None


def check_match_params(
    game: Game, spec: LeagueSpec, from_file: Sequence[TaskSpec], on_reset: Callable[[], None]
) -> None:
    first, drawn = np.zeros(1, np.int64), draw_params(spec.game.drawn_params, 0)
    for path, params in _overrides(spec, from_file):
        try:
            with as_input_error(path):
                game.reset(first, first, [{**drawn, **params}])
        except ParamError as error:
            raise error.blaming(path) from None
        on_reset()


def _overrides(spec: LeagueSpec, from_file: Sequence[TaskSpec]) -> Iterator[tuple[str, Params]]:
    if spec.evaluation.params:
        yield "spec.evaluation.params", spec.evaluation.params
    if (curriculum := spec.curriculum) is None:
        return
    field, tried = "stages" if curriculum.stages else "tasks", set()
    for index, task in enumerate(curriculum.stages or curriculum.tasks or from_file):
        names, path = frozenset(task.params), f"spec.curriculum.{field}[{index}].params"
        path = f"{_TASKS_FILE}, task {task.name!r}" if from_file else path
        if built_in := BUILT_IN.get(spec.game.name):
            check_params(built_in, task.params, path)
        if index < _TASKS_ALWAYS_TRIED or names not in tried:
            tried.add(names)
            yield path, task.params
