"""The request and response bodies of `POST /act`, which docs/serving.md documents."""

from typing import Any

from pydantic import ConfigDict, Field

from kubeleague.spec.base import Data

ACT_PATH = "/act"
MAX_REQUESTS = 4096


class ActRequest(Data):
    """A request to a served player for one action."""

    model_config = ConfigDict(extra="forbid")

    observation: Any
    """The observation, nested like the observation space. An array may be flattened."""

    mask: Any = None
    """True for each legal choice. Default: the observation's own mask, or else all choices."""

    seat: str | int | None = None
    """The seat's name or index. Required if seats have different networks, or a seat input."""

    state: Any = None
    """The recurrent state: null at the start of a match, then the seat's last returned `state`."""


class ActResult(Data):
    """A served player's answer to one `ActRequest`: the action and the next recurrent state."""

    action: Any
    state: Any = None

    probabilities: Any = None
    """For discrete actions: the probability of each choice, laid out like the mask."""

    mean: Any = None
    std: Any = None
    """For continuous actions: each element's mean and standard deviation, before clipping."""

    value: Any = None
    """The discounted return that the seat expects from here on, if the player has learnt values."""


class ActRequests(Data):
    """The request body of `POST /act`."""

    model_config = ConfigDict(extra="forbid")

    requests: list[ActRequest] = Field(max_length=MAX_REQUESTS)

    greedy: bool = False
    """Whether to take the most likely action instead of sampling one."""


class ActResults(Data):
    """The response body of `POST /act`."""

    player: str | None = None
    """The name of the player that answered."""

    results: list[ActResult]
    """One result for each request, in the same order."""
