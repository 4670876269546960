"""Records which settings were in force for which range of training steps."""

from collections.abc import Iterator, Sequence
from typing import Any

from kubeleague.spec.base import Data
from kubeleague.spec.resources.league import LeagueSpec

Settings = dict[str, Any]
"""Manifest values by path, such as `players.main.model.hidden`. Unset fields are left out."""


class TrainingPeriod(Data):
    """A range of a league's steps during which the training settings stayed the same."""

    from_steps: int
    to_steps: int

    changes: Settings | None
    """The settings that differ from the previous period's, with None for a removed field. None as a
    whole for steps that were trained by a release that did not record its settings."""


def training_settings(spec: LeagueSpec) -> Settings:
    """The manifest's fields that affect what the players learn."""
    names = "seed", "game", "players", "curriculum", "pool", "population"
    sections: Any = dict.fromkeys(names, True)
    fields = spec.model_dump(mode="json", include=sections | {"actors": {"matches"}})
    fields["players"] = {player.pop("name"): player for player in fields["players"]}
    return dict(_flattened(fields, ""))


def settings_by_period(periods: Sequence[TrainingPeriod]) -> Iterator[Settings | None]:
    settings: Settings = {}
    for period in periods:
        merged = settings | (period.changes or {})
        settings = {path: value for path, value in merged.items() if value is not None}
        yield None if period.changes is None else settings


def changes_since(periods: Sequence[TrainingPeriod], spec: LeagueSpec) -> Settings:
    """How `spec` differs from the settings of the last period."""
    *_, before = None, *settings_by_period(periods)
    old, new = before or {}, training_settings(spec)
    return {path: new.get(path) for path in new | old if new.get(path) != old.get(path)}


def record_training_period(periods: list[TrainingPeriod], spec: LeagueSpec, steps: int) -> None:
    """Notes that `spec` has trained the league from the end of the last period up to `steps`."""
    if steps <= (since := periods[-1].to_steps if periods else 0):
        return
    if changes := changes_since(periods, spec):
        periods.append(TrainingPeriod(from_steps=since, to_steps=steps, changes=changes))
    else:
        periods[-1].to_steps = steps


def _flattened(fields: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        elif value not in (None, []):
            yield prefix + name, value
