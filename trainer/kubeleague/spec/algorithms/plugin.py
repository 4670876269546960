"""The `algorithm` section of a player."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import Field, field_validator

from kubeleague.spec.algorithms.base import AlgorithmSettings, Traits
from kubeleague.spec.base import FreeForm, ShortText
from kubeleague.spec.sections.scripts import PYTHON_REFERENCE


class PluginSpec(AlgorithmSettings):
    """An algorithm of your own, in place of PPO."""

    section: ClassVar[str] = "algorithm"
    traits: ClassVar[Traits] = Traits()

    name: ShortText
    """`python:MODULE:CLASS`, where the class is a `kubeleague.Algorithm`."""

    params: FreeForm = Field(default_factory=dict)
    """Passed to the class as keyword arguments. A population can tune those that are numbers."""

    def tunable(self) -> dict[str, Any]:
        return {name: value for name, value in self.params.items() if type(value) in (int, float)}

    def tuned(self, values: Mapping[str, float]) -> Self:
        return self.model_copy(update={"params": {**self.params, **values}})

    @field_validator("name")
    @classmethod
    def _names_a_class(cls, name: str) -> str:
        if not re.fullmatch(PYTHON_REFERENCE, name):
            raise ValueError(
                f"{name!r} is not of the form python:MODULE:CLASS; a built-in algorithm has a "
                "section of its own, as in `ppo: {}`"
            )
        return name
