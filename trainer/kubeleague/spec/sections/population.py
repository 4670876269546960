from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from kubeleague.errors import suggest
from kubeleague.spec.base import (
    KEYED_BY_NAME,
    FieldError,
    Name,
    Section,
    Share,
    ShortText,
    refuse_duplicates,
)
from kubeleague.spec.sections.players import PlayerSpec

TOO_FEW_MEMBERS = "it needs at least two learning players with another algorithm than CMA-ES"
_SHARES = ("discount", "gaeLambda", "valueLambda", "targetRate", "epsilon")


class TunedSpec(Section):
    """An algorithm setting that population-based training copies between members and perturbs."""

    name: ShortText
    """The setting's name. For PPO: `learningRate`, `entropy`, `clip`, `valueWeight`, `maxGradNorm`,
    `discount` or `gaeLambda`. For `dqn` and `sac`: `learningRate`, `discount`, `replayRatio`,
    `targetRate`, or an `epsilon` that is given. For `alphazero`: `learningRate`, `valueWeight`,
    `valueLambda` or `replayRatio`. For an algorithm of your own: a number in its `params`."""

    low: float | None = Field(None, gt=0)
    """The setting's lower bound."""

    high: float | None = Field(None, gt=0)
    """The setting's upper bound."""

    def bounded(self, value: float) -> float:
        limits = [value, self.high, 1 if self.name in _SHARES else None]
        return max(self.low or 0, min(limit for limit in limits if limit is not None))

    @model_validator(mode="after")
    def _leaves_a_range(self) -> Self:
        is_above_high = self.low and self.high and self.low > self.high
        if is_above_high or (self.name in _SHARES and (self.low or 0) > 1):
            raise FieldError("low", problem="must not be above high, nor a share's above 1")
        return self


class PopulationSpec(Section):
    """Population-based training. Whenever every member has a new score, each weak member copies a
    strong member's weights, optimiser and listed settings, and then perturbs those settings."""

    players: list[Name] | None = Field(None, min_length=2, max_length=64)
    """The members, which must have the same model and algorithm. Default: the players with the role
    `main`, except those that use CMA-ES."""

    settings: list[TunedSpec] = Field(min_length=1, max_length=16, json_schema_extra=KEYED_BY_NAME)
    """The settings to tune. A member starts with the values in its own algorithm's section."""

    by: Literal["evaluation", "rating"] = "evaluation"
    """What scores a member: its last evaluation, or its newest snapshot's rating."""

    share: float = Field(0.3, gt=0, le=0.5)
    """The share of members that count as weak, and also as strong: rounded, and at least one."""

    probability: Share = 0.15
    """The chance that a copied setting is perturbed: multiplied or divided by a random factor."""

    min_factor: float = Field(1.1, ge=1)
    """The smallest factor by which a setting is perturbed."""

    max_factor: float = Field(1.5, ge=1)
    """The largest factor by which a setting is perturbed."""

    def members(self, players: Sequence[PlayerSpec]) -> list[PlayerSpec]:
        if self.players is None:
            return [player for player in _tunable(players) if player.role == "main"]
        return [player for player in _tunable(players) if player.name in self.players]

    def check(self, players: Sequence[PlayerSpec], evaluation_matches: int) -> None:
        members, candidates = self.members(players), [player.name for player in _tunable(players)]
        for index, name in enumerate(self.players or []):
            if name not in candidates:
                hint = f"; {suggest(name, candidates)}" if candidates else ""
                problem = f"no player that can be tuned is {name!r}{hint}"
                raise FieldError("population", "players", index, problem=problem)
        if len(members) < 2:
            raise FieldError("population", problem=TOO_FEW_MEMBERS)
        for member in members:
            if member.shape != members[0].shape:
                pair = f"{member.name} and {members[0].name}"
                problem = f"{pair} differ in model, networks, sides or algorithm"
                raise FieldError("population", "players", problem=problem)
            tunable = member.algorithm_settings.tunable()
            for index, name in enumerate(setting.name for setting in self.settings):
                if name not in tunable:
                    hint = suggest(name, tunable) if tunable else "its params hold no number"
                    problem = f"{member.name} has no setting {name!r} to tune; {hint}"
                    raise FieldError("population", "settings", index, "name", problem=problem)
        if self.by == "evaluation" and not evaluation_matches:
            problem = "must be above 0 to judge a population"
            raise FieldError("evaluation", "matches", problem=problem)

    @model_validator(mode="after")
    def _fits_together(self) -> Self:
        refuse_duplicates(self.settings, "setting", "settings")
        if self.min_factor > self.max_factor:
            raise FieldError("minFactor", problem="must not be above maxFactor")
        return self


def _tunable(players: Sequence[PlayerSpec]) -> list[PlayerSpec]:
    return [p for p in players if p.learns and p.algorithm_settings.traits.supports_population]
