"""The `game` section of a manifest."""

from pydantic import Field

from kubeleague.spec.base import FreeForm, Section, ShortText


class GameSpec(Section):
    """The game that the league plays."""

    name: ShortText
    """`connect-four`, or `openspiel:NAME` for a turn-based OpenSpiel game."""

    params: FreeForm = Field(default_factory=dict)
    """Passed to the game."""
