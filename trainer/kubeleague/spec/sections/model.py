"""The `model` and `networks` sections of a player."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from kubeleague.errors import suggest
from kubeleague.spec.base import FieldError, FreeForm, Name, SeatPatterns, Section, ShortText
from kubeleague.spec.sections.scripts import PYTHON, PYTHON_REFERENCE

Width = Annotated[int, Field(ge=1, le=16384)]

_TYPES = ("mlp", "cnn", "python:MODULE:CLASS")


class ConvolutionSpec(Section):
    """One convolution, without padding, and a ReLU."""

    filters: Width
    """Its output channels."""

    size: int = Field(3, ge=1, le=64)
    """The side of its square kernel."""

    stride: int = Field(1, ge=1, le=64)
    """Its step."""


class ModelSpec(Section):
    """The network: a body, then any memory, then a head for the policy and one for the value."""

    type: ShortText | None = None
    """The body: `mlp`, `cnn`, or `python:MODULE:CLASS` for a torch module of your own. Default:
    `cnn` for an observation with an image, and otherwise `mlp`."""

    hidden: list[Width] | None = Field(None, max_length=16)
    """The widths of the dense layers. Default: `[256, 256]` for `mlp`. For `cnn`, `[128]` after a
    board and `[512]` after an image."""

    convolutions: list[ConvolutionSpec] | None = Field(None, min_length=1, max_length=16)
    """For `cnn`: what each box with three axes goes through first. Default: by its size."""

    channels: Literal["first", "last"] | None = None
    """For `cnn`: which axis holds the channels. Default: the one that leaves the squarer plane."""

    normalize: bool = True
    """Whether `mlp` and `cnn` scale each input, or each channel, by its running mean and
    deviation."""

    seat_input: bool | None = None
    """Whether the policy is told which seat it plays. Default: wherever seats share the network
    and their observations do not tell them apart."""

    params: FreeForm = Field(default_factory=dict)
    """Passed to a module of your own."""

    memory: Literal["lstm", "gru"] | None = None
    """A recurrent layer, whose state is kept for each match and seat."""

    memory_size: Width = 128
    """Its width."""

    @property
    def is_users(self) -> bool:
        return self.type is not None and self.type.startswith(PYTHON)

    @field_validator("type")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(f"mlp|cnn|{PYTHON_REFERENCE}", name):
            raise ValueError(f"unknown value {name!r}; {suggest(name, _TYPES)}")
        return name

    @model_validator(mode="after")
    def _has_nothing_that_would_be_ignored(self) -> Self:
        if self.params and not self.is_users:
            raise FieldError("params", problem="only a module of your own takes params")
        if self.hidden is not None and self.is_users:
            raise FieldError("hidden", problem="a module of your own brings its own layers")
        if (self.convolutions or self.channels) and self.type != "cnn":
            field = "convolutions" if self.convolutions else "channels"
            raise FieldError(field, problem="this needs `type: cnn`")
        return self


class NetworkSpec(Section):
    """A network of its own for some seats, which must have the same spaces."""

    name: Name
    """What `check` calls it."""

    seats: SeatPatterns
    """Seat names, with wildcards."""

    model: ModelSpec | None = Field(None, description="Default: the player's `model`.")
