"""The `model` and `networks` sections of a player."""

import operator
import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator
from pydantic.alias_generators import to_snake

from kubeleague.errors import suggest
from kubeleague.spec.base import FieldError, FreeForm, Name, SeatPatterns, Section, ShortText
from kubeleague.spec.sections.scripts import PYTHON, PYTHON_REFERENCE

Width = Annotated[int, Field(ge=1, le=16384)]

BUILT_IN_TYPES = ("mlp", "cnn", "resnet", "attention")
ATTENTION_HEADS = 4
# The types of body that read each field.
READ_BY = {
    "convolutions": ("cnn",),
    "channels": ("cnn", "resnet"),
    "blocks": ("resnet", "attention"),
    "filters": ("resnet",),
    "entities": ("attention",),
    "entityWidth": ("attention",),
}


class ConvolutionSpec(Section):
    """One convolutional layer, without padding, followed by a ReLU."""

    filters: Width
    """The number of output channels."""

    size: int = Field(3, ge=1, le=64)
    """The width and height of the kernel."""

    stride: int = Field(1, ge=1, le=64)
    """The stride of the kernel."""


class EntitiesSpec(Section):
    """One list of entities in the observation. A path is such as `units`, or `enemy/units`."""

    observation: ShortText | None = None
    """The path of a `Sequence`, of an array whose first axis counts the entities, or of a dict of
    such arrays. Default: the whole observation."""

    mask: ShortText | None = None
    """The path of an array that is nonzero for each entity that is present. Default: an entity
    whose numbers are all zero is absent."""

    actions: list[Annotated[str, Field(max_length=253)]] = Field(
        default_factory=list, max_length=32
    )
    """The paths of the `Discrete` actions whose choice i means entity i, or `""` for an action that
    is not nested. Any choices beyond the array's length are ordinary ones."""


class ModelSpec(Section):
    """The neural network: a body, then an optional memory, then a policy head and a value head."""

    type: ShortText | None = None
    """The body: `mlp`, `cnn`, `resnet`, `attention`, or `python:MODULE:CLASS` for a torch module of
    your own. Default: `attention` for an observation with a `Sequence`, `cnn` for one with an
    image, `resnet` for a board under `alphazero`, and otherwise `mlp`."""

    hidden: list[Width] | None = Field(None, max_length=16)
    """The widths of the dense layers. Default: `[256, 256]` for `mlp`. For the other bodies,
    `[512]` after an image, and otherwise `[128]`."""

    blocks: int | None = Field(None, ge=1, le=64, exclude_if=operator.not_)
    """For `resnet`: the number of residual blocks, each of two 3x3 convolutions. Default: 2. For
    `attention`: the number of transformer blocks. Default: 1."""

    entities: list[EntitiesSpec] | None = Field(
        None, min_length=1, max_length=16, exclude_if=operator.not_
    )
    """For `attention`: the lists of entities. Default: each `Sequence`, and each box with two
    axes."""

    entity_width: Width | None = Field(None, multiple_of=ATTENTION_HEADS, exclude_if=operator.not_)
    """For `attention`: the width of an entity's token, which four heads share. Default: 64."""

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
        if (
            name is not None
            and name not in BUILT_IN_TYPES
            and not re.fullmatch(PYTHON_REFERENCE, name)
        ):
            hint = suggest(name, [*BUILT_IN_TYPES, "python:MODULE:CLASS"])
            raise ValueError(f"unknown value {name!r}; {hint}")
        return name

    @model_validator(mode="after")
    def _has_nothing_that_would_be_ignored(self) -> Self:
        if self.params and not self.is_custom:
            raise FieldError("params", problem="only a module of your own takes params")
        if self.hidden is not None and self.is_custom:
            raise FieldError("hidden", problem="a module of your own brings its own layers")
        for field, types in READ_BY.items():
            if getattr(self, to_snake(field)) and self.type not in types:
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
