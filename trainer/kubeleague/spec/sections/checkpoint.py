"""The `checkpoint` section of a player."""

from typing import Self

from pydantic import model_validator

from kubeleague.spec.base import FieldError, Section, ShortText
from kubeleague.spec.redaction import Location


class CheckpointSpec(Section):
    """Weights from elsewhere, which are copied into the store once. The player is frozen and joins
    the pool, unless it has `ppo` or another field of a learning player: then it starts from
    them."""

    store: Location | None = None
    """Another league's store: a folder, from the manifest's, a bucket's URL or `league/NAME`."""

    player: ShortText | None = None
    """A player of that store, such as `main@40` or `best`. Default: its first learning player."""

    weights: Location | None = None
    """A safetensors file, in place of a store: a path, a key of `code.configMap` or a URL."""

    secret_name: ShortText | None = None
    """On a cluster: a Secret with the bucket's keys, as for `store`. Default: the league's own."""

    @property
    def source(self) -> str:
        """Which weights these are, however they are reached."""
        place = (self.weights or self.store or "").removeprefix("./").rstrip("/")
        return place if self.weights else f"{self.player or 'the first player'} of {place}"

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if bool(self.store) == bool(self.weights):
            raise ValueError("give either store or weights")
        if self.player and self.weights:
            raise FieldError("player", problem="a weights file holds only one player")
        if self.secret_name and "://" not in (self.store or self.weights or ""):
            raise FieldError("secretName", problem="a Secret is for a bucket's URL")
        return self
