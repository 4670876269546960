"""The replay file format."""

from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import Field, ValidationError

from kubeleague.errors import InputError
from kubeleague.spec.base import Data
from kubeleague.spec.sections.game import GameSpec

Step = dict[str, dict[str, Any]]
"""The actions of one step, keyed by seat and then by their path in the action space."""


class Option(Data):
    """One choice of a discrete action, and its probability."""

    name: str
    choice: int
    probability: float
    is_chosen: bool


class Prediction(Data):
    """What a trained player's action was chosen from. It is only shown, and never played back."""

    value: float | None = None
    """The discounted return that the player expected."""

    options: list[Option] = Field(default_factory=list)
    """The likeliest choices of the discrete actions."""

    spreads: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """The mean and the standard deviation of each continuous action."""


class Replay(Data):
    """A recorded match: the game, the seed and every action, which is enough to play it again."""

    format: Literal[1] = 1
    game: GameSpec
    seed: int = Field(ge=0, lt=2**32)

    lineup: dict[str, str]
    returns: dict[str, float]
    """Each side's return. `lineup` holds the name of each side's player."""

    steps: list[Step]
    predictions: list[dict[str, Prediction]] = Field(default_factory=list)
    """For each step, by seat. Files of earlier releases have none."""

    @property
    def title(self) -> str:
        return ", ".join(f"{player} as {side}" for side, player in self.lineup.items())

    @property
    def outcome(self) -> str:
        parts = (f"{self.lineup[side]} ({side}) {total:g}" for side, total in self.returns.items())
        return f"Returns: {', '.join(parts)}"


def read_replay(path: Path) -> Replay:
    return parse_replay(str(path), lambda: path.open("rb"))


def parse_replay(path: str, open_file: Callable[[], IO[bytes]]) -> Replay:
    try:
        with open_file() as file:
            return Replay.model_validate_json(file.read().decode("utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
    except ValidationError as error:
        finding = error.errors()[0]
        field = ".".join(map(str, finding["loc"]))
        problem = f"{field}: {finding['msg']}" if field else finding["msg"]
        raise InputError(f"{path} is no replay: {problem}") from None
