"""The bodies of `POST /act`. docs/serving.md describes them for other people's programs."""

from typing import Any

from pydantic import ConfigDict, Field

from kubeleague.spec.base import Data

ACT_PATH = "/act"
MOST_REQUESTS = 4096


class ActRequest(Data):
    """One decision that is to be made."""

    model_config = ConfigDict(extra="forbid")

    observation: Any
    """Nested like the observation space. An array may be flat."""

    mask: Any = None
    """True for each legal choice. Default: the one inside the observation, or else all."""

    seat: str | int | None = None
    """Needed where seats have different networks, or the observation does not tell the seat."""

    state: Any = None
    """Null as a match begins, and then that of the seat's last result."""


class ActResult(Data):
    action: Any
    state: Any = None

    probabilities: Any = None
    """Of each choice, laid out like the mask."""

    mean: Any = None
    std: Any = None
    """Of each real number, before it is clipped to its bounds."""


class ActRequests(Data):
    model_config = ConfigDict(extra="forbid")

    requests: list[ActRequest] = Field(max_length=MOST_REQUESTS)

    greedy: bool = False
    """Whether to take the likeliest action rather than a drawn one."""


class ActResults(Data):
    player: str | None = None
    """Who has answered."""

    results: list[ActResult]
    """One for each request, in order."""
