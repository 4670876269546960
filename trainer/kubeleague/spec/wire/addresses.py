"""The address of a store on the cluster, and the names that its readers need."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from kubeleague.spec.base import GROUP

PLURALS = {"League": "leagues", "Tournament": "tournaments", "Sweep": "sweeps"}

CLAIMS_FOLDER = "/claims"
"""A learner's pod mounts each claim of recorded play here, under the claim's name."""

STORE_PATH = "/store"
# The token has its own header, because the API server's proxy does not pass on `Authorization`.
READ_TOKEN_HEADER = "X-KubeLeague-Token"
READ_TOKEN_KEY = "readToken"

# The store of an ended resource is served until the time in this annotation, and for as long as any
# pod has a label made of this prefix and the League's name.
READ_UNTIL_ANNOTATION = f"{GROUP}/read-until"
READS_LABEL_PREFIX = f"reads.{GROUP}/"

_FORM = re.compile(r"(league|tournament|sweep)/(?:([a-z0-9][-a-z0-9]*)/)?([a-z][-a-z0-9]*)")


@dataclass(frozen=True)
class ClusterAddress:
    """A parsed address of a resource: `league/[NAMESPACE/]NAME`, or the same for another kind."""

    kind: str
    name: str
    namespace: str | None = None

    @classmethod
    def parse(cls, address: str | None) -> Self | None:
        match = _FORM.fullmatch(address or "")
        return cls(match[1].title(), match[3], match[2]) if match else None

    @property
    def service_name(self) -> str:
        """Every child's name prefix. It has the kind, as a Tournament may have a League's name."""
        return self.name if self.kind == "League" else f"{self.name}-{self.kind.lower()}"

    @property
    def secret_name(self) -> str:
        return f"{self.service_name}-token"

    @property
    def url_variable(self) -> str:
        return f"KUBELEAGUE_READ_URL_{_upper_snake_case(self.service_name)}"

    @property
    def token_variable(self) -> str:
        return f"KUBELEAGUE_READ_TOKEN_{_upper_snake_case(self.service_name)}"


def secret_prefix(secret_name: str) -> str:
    """The prefix of the environment variables that hold this Secret's keys."""
    return f"KUBELEAGUE_SECRET_{_upper_snake_case(secret_name)}__"


def keys_of_secret(secret_name: str | None) -> Mapping[str, str]:
    if secret_name is None:
        return {}
    prefix = secret_prefix(secret_name)
    return {k.removeprefix(prefix): v for k, v in os.environ.items() if k.startswith(prefix)}


def _upper_snake_case(name: str) -> str:
    return re.sub(r"\W", "_", name).upper()
