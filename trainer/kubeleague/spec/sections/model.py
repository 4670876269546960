"""The `model` and `networks` sections of a player."""

import operator
import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from kubeleague.errors import suggest
from kubeleague.spec.base import FieldError, FreeForm, Name, SeatPatterns, Section, ShortText
from kubeleague.spec.sections.scripts import PYTHON, PYTHON_REFERENCE

Width = Annotated[int, Field(ge=1, le=16384)]

_TYPES = ("mlp", "cnn", "resnet", "python:MODULE:CLASS")
# The types of body that read each field.
READ_BY = {
    "convolutions": ("cnn",),
    "channels": ("cnn", "resnet"),
    "blocks": ("resnet",),
    "filters": ("resnet",),
}


class ConvolutionSpec(Section):
    """One convolutional layer, without padding, followed by a ReLU."""

    filters: Width
    """The number of output channels."""

    size: int = Field(3, ge=1, le=64)
    """The width and height of the kernel."""

    stride: int = Field(1, ge=1, le=64)
    """The stride of the kernel."""


class ModelSpec(Section):
    """The neural network: a body, then an optional memory, then a policy head and a value head."""

    type: ShortText | None = None
    """The body: `mlp`, `cnn`, `resnet`, or `python:MODULE:CLASS` for a torch module of your own.
    Default: `cnn` for an observation with an image, `resnet` for a board under `alphazero`, and
    otherwise `mlp`."""

    hidden: list[Width] | None = Field(None, max_length=16)
    """The widths of the dense layers. Default: `[256, 256]` for `mlp`. For `cnn` and `resnet`,
    `[128]` after a board and `[512]` after an image."""

    blocks: int | None = Field(None, ge=1, le=64, exclude_if=operator.not_)
    """For `resnet`: the number of residual blocks, each of two 3x3 convolutions. Default: 2."""

    filters: Width | None = Field(None, exclude_if=operator.not_)
    """For `resnet`: the channels of every convolution. Default: 32."""

    convolutions: list[ConvolutionSpec] | None = Field(None, min_length=1, max_length=16)
    """For `cnn`: the layers that each 3D box goes through first. Default: chosen by its size."""

    channels: Literal["first", "last"] | None = None
    """For `cnn` and `resnet`: which axis holds the channels. Default: the one that leaves the
    squarer plane."""

    normalize: bool = True
    """Whether a built-in body normalises its inputs by their running means and deviations."""

    seat_input: bool | None = None
    """Whether the policy is told which seat it plays. Default: true if seats share the network and
    their observations do not tell them apart."""

    params: FreeForm = Field(default_factory=dict)
    """Parameters for a torch module of your own."""

    memory: Literal["lstm", "gru"] | None = None
    """An optional recurrent layer, whose state is kept for each match and seat."""

    memory_size: Width = 128
    """The width of the recurrent layer."""

    @property
    def is_custom(self) -> bool:
        return self.type is not None and self.type.startswith(PYTHON)

    @field_validator("type")
    @classmethod
    def _is_known(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(f"mlp|cnn|resnet|{PYTHON_REFERENCE}", name):
            raise ValueError(f"unknown value {name!r}; {suggest(name, _TYPES)}")
        return name

    @model_validator(mode="after")
    def _has_nothing_that_would_be_ignored(self) -> Self:
        if self.params and not self.is_custom:
            raise FieldError("params", problem="only a module of your own takes params")
        if self.hidden is not None and self.is_custom:
            raise FieldError("hidden", problem="a module of your own brings its own layers")
        for field, types in READ_BY.items():
            if getattr(self, field) and self.type not in types:
                named = " or ".join(f"`type: {name}`" for name in types)
                raise FieldError(field, problem=f"this needs {named}")
        return self


class NetworkSpec(Section):
    """A separate network for some seats, which must have the same observation and action spaces."""

    name: Name
    """The network's name, as `kubeleague check` shows it."""

    seats: SeatPatterns
    """The names of the seats that use this network, with wildcards."""

    model: ModelSpec | None = Field(None, description="The network's model. Default: the player's.")
