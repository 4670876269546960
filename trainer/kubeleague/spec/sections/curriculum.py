from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kubeleague.spec.base import (
    KEYED_BY_NAME,
    Count,
    FieldError,
    FreeForm,
    Section,
    Share,
    ShortText,
    refuse_duplicates,
)

MAX_TASKS = 4096
_WINDOW_OF_A_STAGE, _WINDOW_OF_A_TASK = 200, 40

TaskName = Annotated[str, Field(min_length=1, max_length=100)]


class UntilSpec(Section):
    """When a player moves on to the next stage: at the first of these conditions that is met. A
    result counts only if the whole of its 95% interval reaches the value."""

    steps: Count | None = None
    """The player's own steps since it entered the stage."""

    win_rate: float | None = Field(None, gt=0, lt=1)
    """Its score against other players in its recent training matches of this stage."""

    mean_return: float | None = None
    """Its mean return in its recent training matches of this stage."""

    rating: float | None = None
    """The rating of its newest snapshot."""

    @model_validator(mode="after")
    def _has_a_condition(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("give steps, winRate, meanReturn or rating")
        return self


class TaskSpec(Section):
    """A version of the game to train on."""

    name: TaskName
    """The name under which its results are shown."""

    params: FreeForm = Field(default_factory=dict)
    """Overrides of `game.params` and `game.drawnParams`. They may not change seats or spaces."""


class StageSpec(TaskSpec):
    """A version of the game that a player trains on until it is good enough."""

    until: UntilSpec | None = None


class CurriculumSpec(Section):
    """Other versions of the game to train on: `stages` in order, or a set of `tasks`. Evaluations
    and ratings still use the game as `game` describes it."""

    stages: list[StageSpec] | None = Field(
        None, min_length=1, max_length=64, json_schema_extra=KEYED_BY_NAME
    )
    """The stages, the easiest first. Each but the last needs `until`."""

    earlier_share: Share | None = None
    """With `stages`: the share of a player's matches on the stages that it has passed, so that it
    does not forget them. Default: 0.2."""

    tasks: list[TaskSpec] | None = Field(
        None, min_length=1, max_length=MAX_TASKS, json_schema_extra=KEYED_BY_NAME
    )
    """The tasks, from which one is drawn for each match."""

    tasks_file: ShortText | None = None
    """A YAML or JSON file that holds the list of tasks: a path relative to the manifest, or a key
    of `code.configMap`."""

    weighting: Literal["uniform", "progress"] | None = None
    """With tasks: whether they are all equally likely, or are drawn more often where the player's
    returns are changing fastest. Default: `uniform`."""

    window: int | None = Field(None, ge=10, le=1_000_000)
    """About this many of a player's latest matches give its results in a stage or a task. A stage
    needs that many before they count. Default: 200 for stages, and 40 for tasks."""

    @property
    def matches_in_window(self) -> int:
        return self.window or (_WINDOW_OF_A_STAGE if self.stages else _WINDOW_OF_A_TASK)

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if [self.stages, self.tasks, self.tasks_file].count(None) != 2:
            raise ValueError("give one of stages, tasks and tasksFile")
        if self.stages and self.weighting:
            raise FieldError("weighting", problem="this needs tasks or tasksFile")
        if not self.stages and self.earlier_share is not None:
            raise FieldError("earlierShare", problem="this needs stages")
        refuse_duplicates(self.stages or [], "stage", "stages")
        refuse_duplicates(self.tasks or [], "task", "tasks")
        return self

    @model_validator(mode="after")
    def _leads_to_its_last_stage(self) -> Self:
        stages = self.stages or []
        for index, stage in enumerate(stages[:-1]):
            if stage.until is None:
                problem = "every stage but the last needs this, or the next is never reached"
                raise FieldError("stages", index, "until", problem=problem)
        if stages and stages[-1].until:
            problem = "the last stage lasts until the league ends; see `stop`"
            raise FieldError("stages", len(stages) - 1, "until", problem=problem)
        return self
