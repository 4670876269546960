from typing import Self

from pydantic import model_validator

from kubeleague.spec.base import FieldError, Section, ShortText
from kubeleague.spec.redaction import Location


class ForkSpec(Section):
    """Starts the league as a copy of another, which is left as it is. The game may have more
    observation features and more actions than that league's."""

    store: Location
    """The other league's store: a folder relative to the manifest, a bucket URL or `league/NAME`.
    It is read only at the first start."""

    secret_name: ShortText | None = None
    """On a cluster: a Secret with the bucket's keys, as in `spec.store`. Default: the league's."""

    @property
    def source(self) -> str:
        return self.store.removeprefix("./").rstrip("/")

    @model_validator(mode="after")
    def _has_a_use_for_its_secret(self) -> Self:
        if self.secret_name and "://" not in self.store:
            raise FieldError("secretName", problem="a Secret is for a bucket's URL")
        return self
