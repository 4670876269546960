"""The sections that say where a League or a Tournament runs on a cluster."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from kubeleague.spec.base import FieldError, FreeForm, Section, ShortText
from kubeleague.spec.redaction import NO_KEYS
from kubeleague.spec.sections.pod_template import PodTemplate
from kubeleague.spec.wire.addresses import ClusterAddress

_QUANTITY = r"^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$"
_BucketUrl = Annotated[str, Field(pattern=r"^(s3|gs|az)://\S+$", max_length=1024), NO_KEYS]
_TRAINING_FIELDS_OF_PODS = {
    "actors": ("matches", "stallSeconds"),
    "learners": ("replicas", "gpus", "device", "stallSeconds"),
}
_ONLY_FOR_THE_OPERATOR = {
    "image",
    "code",
    "coordinator",
    "store",
    "suspend",
    "backoff_limit",
    "ttl_seconds_after_finished",
}

STALL_SECONDS = 300
TimeToLive = Annotated[int, Field(ge=0, lt=2**31)]
Image = Annotated[str, Field(pattern=r"^\S+$", max_length=512)]


def _check_quantities(amounts: dict[str, Any]) -> dict[str, Any]:
    for resource, amount in amounts.items():
        if not re.fullmatch(_QUANTITY, str(amount)):
            raise FieldError(resource, problem=f"{amount!r} is no quantity such as 2, 500m or 4Gi")
    return amounts


Quantities = Annotated[FreeForm, AfterValidator(_check_quantities)]


class ResourcesSpec(Section):
    """The container's resources, as in a Pod. They are laid over the role's default requests."""

    requests: Quantities = Field(default_factory=dict)
    """What the scheduler sets aside."""

    limits: Quantities = Field(default_factory=dict)
    """What the container may use at most."""


class PodsSpec(Section):
    """The pods of one role."""

    image: Image | None = None
    """The image of these pods. Default: `spec.image`."""

    resources: ResourcesSpec = Field(default_factory=ResourcesSpec)
    pod_template: PodTemplate = Field(default_factory=PodTemplate)


class CoordinatorSpec(PodsSpec):
    """The pod that keeps the state and writes the store."""


class ActorsSpec(PodsSpec):
    """The CPU pods that play matches."""

    replicas: int = Field(1, ge=0, le=2000)
    """The number of pods, which `kubectl scale` sets. A local run goes by its cores instead."""

    matches: int | None = Field(None, ge=1, le=65536)
    """The most matches that one actor plays at once, in a local run too. Default: for a
    batched game 1024; 128 for a PettingZoo game of turns;
    and 64 for others and in a Tournament. Fewer where many seats move or the batch is small."""

    stall_seconds: int = Field(STALL_SECONDS, ge=1, le=86400)
    """How long an actor may take to build its games, or to step each of them once. It is then taken
    for hung and replaced, in a local run too."""


class LearnersSpec(PodsSpec):
    """The pods that train."""

    replicas: int | None = Field(None, ge=1, le=64)
    """The most pods, among which the learning players are dealt in turn. With 1, they all share
    one GPU. Default: one for each. A local run goes by its cores instead."""

    gpus: int = Field(0, ge=0, le=1)
    """The `nvidia.com/gpu` that each pod requests."""

    device: Literal["auto", "cpu", "cuda"] = "auto"
    """Where to train, in a local run too. `auto` means CUDA in a pod with `gpus: 1`, and locally
    where there is a GPU. A learner that is to use CUDA and cannot says so and stops."""

    stall_seconds: int = Field(STALL_SECONDS, ge=1, le=86400)
    """How long a learner may take to build a player's model, or for one gradient step. It is then
    taken for hung and replaced, in a local run too."""


class CodeSpec(Section):
    """Your own modules. For more than a ConfigMap holds, build on the trainer image instead."""

    config_map: ShortText | None = None
    """A ConfigMap whose keys become importable files. A local run imports from beside the
    manifest, and from this ConfigMap if the same file holds it."""


class VolumeSpec(Section):
    """A persistent volume. Only the coordinator mounts it, so ReadWriteOnce is enough."""

    size: str = Field("10Gi", pattern=_QUANTITY, max_length=32)
    """The size of the claim that the operator makes."""

    storage_class_name: ShortText | None = None
    """The class of that claim. Default: the cluster's."""

    claim_name: ShortText | None = None
    """A claim of your own, used instead. The store is the folder with the league's name."""


class StoreSpec(Section):
    """Where the pool, ratings and checkpoints are kept. A local run uses `runs/NAME` instead."""

    volume: VolumeSpec | None = None

    url: _BucketUrl | None = None
    """A bucket and prefix, in place of a volume: `s3://`, `gs://` or `az://`."""

    secret_name: ShortText | None = None
    """A Secret whose keys become the coordinator's environment, such as `AWS_ACCESS_KEY_ID`."""

    retain: bool = True
    """Whether the claim that the operator made for this resource outlives it. A claim that was
    there before always does."""

    @model_validator(mode="after")
    def _is_in_one_place(self) -> Self:
        if self.url and self.volume:
            raise FieldError("url", problem="give either a url or a volume, not both")
        if self.secret_name and not self.url:
            raise FieldError("secretName", problem="a Secret is for a bucket; give its url too")
        if not self.retain and (self.url or (self.volume and self.volume.claim_name)):
            raise FieldError("retain", problem="only a claim that the operator made can be deleted")
        return self


class RunSpec(Section):
    """What a League and a Tournament have in common."""

    image: Image | None = None
    """The trainer image of all the pods. Default: the one that the chart names."""

    code: CodeSpec = Field(default_factory=CodeSpec)
    coordinator: CoordinatorSpec = Field(default_factory=CoordinatorSpec)
    actors: ActorsSpec = Field(default_factory=ActorsSpec)
    store: StoreSpec = Field(default_factory=StoreSpec)

    suspend: bool = False
    """Saves and frees all pods, until it is false again."""

    ttl_seconds_after_finished: TimeToLive | None = None
    """When to delete this resource after it has succeeded or failed. Its store is kept, as for any
    deletion. Default: never."""

    backoff_limit: int = Field(3, ge=0, le=1000)
    """How often pods may fail, with no progress in between, before this resource does. Pods that
    are evicted or deleted do not count."""

    @property
    def sections(self) -> dict[str, PodsSpec]:
        """By role."""
        return {"coordinator": self.coordinator, "actor": self.actors}

    @property
    def learner_pods(self) -> int:
        return 0

    @property
    def sources(self) -> list[tuple[str | None, str | None]]:
        """For each player from elsewhere: any store that it is in, and any Secret for that."""
        return []

    @property
    def source_secrets(self) -> list[str]:
        return sorted({secret for _, secret in self.sources if secret})

    @property
    def source_leagues(self) -> list[ClusterAddress]:
        addresses = dict.fromkeys(ClusterAddress.parse(store) for store, _ in self.sources)
        return [address for address in addresses if address and not address.namespace]

    @property
    def actor_secrets(self) -> list[str]:
        return []

    def without_pod_templates(self) -> Self:
        """For the store, since their variables may hold keys."""
        bare = {
            field: section.model_copy(update={"pod_template": PodTemplate()})
            for field, section in self
            if isinstance(section, PodsSpec) and "pod_template" in section.model_fields_set
        }
        return self.model_copy(update=bare)

    def training_settings(self) -> dict[str, Any]:
        """All that the coordinator, learners and actors go by: everything but where they run.

        Only what the user wrote, so that a newer operator sends an older coordinator no field
        that it does not know.
        """
        settings = self.model_dump(mode="json", exclude=_ONLY_FOR_THE_OPERATOR, exclude_unset=True)
        for role, fields in _TRAINING_FIELDS_OF_PODS.items():
            if role in type(self).model_fields:
                settings[role] = {k: v for k, v in settings.get(role, {}).items() if k in fields}
        return settings
