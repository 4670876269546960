from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from kubeleague.spec.base import (
    KEYED_BY_NAME,
    Count,
    FieldError,
    Section,
    Share,
    ShortText,
    refuse_duplicates,
)

StrategyName = Literal[
    "pfsp", "uniform", "self", "live", "window", "quality", "nash", "fixed", "ladder"
]
Weighting = Literal["squared", "variance", "capped", "linear"]

PlayerOrSnapshot = Annotated[
    str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]*(@[1-9][0-9]*)?$", max_length=60)
]

# The strategies that read each field. None stands for the role's own matchmaking.
READ_BY: dict[str, tuple[StrategyName | None, ...]] = {
    "weighting": (None, "pfsp"),
    "self_play": (None, "pfsp", "uniform", "window", "quality", "nash"),
    "checks": (None,),
    "too_strong": (None,),
    "forgotten": (None,),
    "window": ("window",),
    "quality_step": ("quality",),
    "fixed": ("fixed",),
    "ladder": ("ladder",),
}


class FixedOpponentSpec(Section):
    """One opponent of the `fixed` strategy."""

    name: PlayerOrSnapshot
    """The name of a listed player or a snapshot. A snapshot is skipped until it has been taken."""

    probability: float = Field(1, gt=0)
    """The chance of drawing this opponent. The chances are scaled to add up to 1."""


class LadderSpec(Section):
    """For the `ladder` strategy: one opponent at a time, until an evaluation shows it is beaten."""

    rungs: list[ShortText] = Field(min_length=1, max_length=64)
    """The opponents in order: scripted or imported `players`. The player's own snapshots follow."""

    win_rate: Share = 0.8
    """The share of decided matches that beats a rung. Draws and timeouts are left out."""

    min_matches: Count = 20
    """The minimum number of decided matches from which `winRate` is measured."""


class OpponentsSpec(Section):
    """How the opponents of the player's training matches are chosen."""

    strategy: StrategyName | None = None
    """The strategy that draws opponents. Default: the matchmaking of the player's `role`."""

    weighting: Weighting | None = None
    """How prioritised fictitious self-play (PFSP) weights an opponent against which the win rate is
    x: `squared` (1-x)^2, `variance` x(1-x), `capped` min(0.5, 1-x) or `linear` 1-x. Default:
    `capped` for a league exploiter, and otherwise `squared`."""

    self_play: Share | None = None
    """The share of matches against the newest weights. Default: 0.35 for the role `main` with no
    `strategy`, or 0.85 under `alphazero`. It is 0.5 for `window`, 0.8 for `quality`, and otherwise
    0."""

    checks: Share = 0.15
    """For the role `main`: the share of matches kept for strong exploiters and forgotten snapshots,
    which expose the player's weaknesses."""

    too_strong: Share | None = None
    """At this win rate or less against a live main player, its snapshots are played instead. Below
    it, a main exploiter's snapshot counts as strong for `checks`. Default: 0.1 for a main
    exploiter, otherwise 0.3."""

    forgotten: Share = 0.7
    """For the role `main`: below this win rate, `checks` counts an old snapshot as forgotten."""

    window: int = Field(10, ge=1, le=100_000)
    """For the `window` strategy: how many of the newest snapshots it draws from."""

    quality_step: float = Field(0.01, gt=0)
    """For the `quality` strategy: how much a win against a snapshot lowers its quality."""

    fixed: list[FixedOpponentSpec] | None = Field(
        None, min_length=1, max_length=64, json_schema_extra=KEYED_BY_NAME
    )
    """For the `fixed` strategy: the opponents to draw from."""

    ladder: LadderSpec | None = None

    share: float | None = Field(None, gt=0, le=1)
    """The share of a match's sides that the player holds: rounded down, at least one, and at
    least one fewer than all. Default: 0.5, and for `live` as many as each of the others."""

    distinct: int | None = Field(None, ge=1, le=64)
    """How many different opponents share the other sides. Default: 1, and for `live` all."""

    def refuse_unless_default(self, field: str, problem: str, *path: str) -> None:
        info = type(self).model_fields[field]
        if getattr(self, field) != info.default:
            raise FieldError(*path, info.alias or field, problem=problem)

    @model_validator(mode="after")
    def _has_what_its_strategy_reads_and_no_more(self) -> Self:
        for field, readers in READ_BY.items():
            if self.strategy not in readers:
                named = " or ".join(f"`strategy: {name}`" for name in readers if name)
                self.refuse_unless_default(field, f"this needs {named or 'no `strategy`'}")
        if self.strategy in ("fixed", "ladder") and not getattr(self, self.strategy):
            raise FieldError(self.strategy, problem=f"`strategy: {self.strategy}` needs this field")
        refuse_duplicates(self.fixed or [], "opponent", "fixed")
        return self
