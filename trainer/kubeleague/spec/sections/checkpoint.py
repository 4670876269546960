from typing import Self

from pydantic import model_validator

from kubeleague.spec.base import FieldError, Section, ShortText
from kubeleague.spec.redaction import Location
from kubeleague.spec.sections.scripts import PlayerName


class CheckpointSpec(Section):
    """Existing weights to import, which are copied into the store once. The player is frozen and
    joins the pool. If it has `ppo` or another field of a learning player, it instead trains from
    these weights (a warm start)."""

    store: Location | None = None
    """Another league's store: a folder relative to the manifest, a bucket URL or `league/NAME`."""

    player: PlayerName | None = None
    """A player of that store, such as `main@40`, `best` or `best+search:200`. Default: its
    first learning player."""

    weights: Location | None = None
    """A safetensors file, instead of `store`: a path, a key of `code.configMap` or a URL."""

    secret_name: ShortText | None = None
    """On a cluster: a Secret with the bucket's keys, as in `spec.store`. Default: the league's."""

    @property
    def source(self) -> str:
        """A description that identifies the weights, whatever Secret or spelling reaches them."""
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
