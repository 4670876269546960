"""The `algorithm` section of a player."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import Field, field_validator

from kubeleague.spec.algorithms.base import AlgorithmSettings, Traits
from kubeleague.spec.base import FreeForm, ShortText
from kubeleague.spec.sections.scripts import PYTHON_REFERENCE


class PluginSpec(AlgorithmSettings):
    """Trains the player with an algorithm of your own instead of PPO."""

    section: ClassVar[str] = "algorithm"
    traits: ClassVar[Traits] = Traits()

    name: ShortText
    """`python:MODULE:CLASS`, where the class is a `kubeleague.Algorithm`."""

    params: FreeForm = Field(default_factory=dict)
    """Keyword arguments for the class. A population can tune the numeric ones."""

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
