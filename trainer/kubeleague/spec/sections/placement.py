"""The sections that say where a League or a Tournament runs on a cluster."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from kubeleague.spec.base import FieldError, FreeForm, Section, ShortText
from kubeleague.spec.redaction import NO_KEYS
from kubeleague.spec.sections.pod_template import PodTemplate
from kubeleague.spec.wire.addresses import ClusterAddress

_QUANTITY = r"^([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$"
# Whole GPUs, time-sliced ones such as nvidia.com/gpu.shared, and MIG slices.
_GPU_RESOURCE = r"nvidia\.com/(gpu|mig-).*"
_BucketUrl = Annotated[str, Field(pattern=r"^(s3|gs|az)://\S+$", max_length=1024), NO_KEYS]
_TRAINING_FIELDS_OF_PODS = {
    "actors": ("matches", "device", "stallSeconds"),
    "learners": ("replicas", "shards", "gpus", "device", "stallSeconds"),
}
_ONLY_FOR_THE_OPERATOR = {
    "image",
    "code",
    "coordinator",
    "store",
    "queue",
    "suspend",
    "backoff_limit",
    "ttl_seconds_after_finished",
}

STALL_SECONDS = 300
TimeToLive = Annotated[int, Field(ge=0, lt=2**31)]
DeviceSetting = Literal["auto", "cpu", "cuda"]
_LabelValue = Annotated[str, Field(pattern=r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$", max_length=63)]
Image = Annotated[str, Field(pattern=r"^\S+$", max_length=512)]


def _check_quantities(amounts: dict[str, Any]) -> dict[str, Any]:
    for resource, amount in amounts.items():
        if not re.fullmatch(_QUANTITY, str(amount)):
            raise FieldError(resource, problem=f"{amount!r} is no quantity such as 2, 500m or 4Gi")
    return amounts


Quantities = Annotated[FreeForm, AfterValidator(_check_quantities)]


class ResourceClaim(Section):
    """A device from dynamic resource allocation, as in a container's `resources.claims`."""

    name: ShortText
    """The name of an entry of `podTemplate.spec.resourceClaims`."""

    request: ShortText | None = None
    """One request of that claim. Default: all of them."""


class ResourcesSpec(Section):
    """The container's resources, as in a Pod. They override the role's default requests."""

    requests: Quantities = Field(default_factory=dict)
    """The resources that the scheduler reserves for the container."""

    limits: Quantities = Field(default_factory=dict)
    """The most resources that the container may use. A learner or an actor uses a GPU that is
    listed here, such as `nvidia.com/gpu` or `nvidia.com/mig-1g.10gb`."""

    claims: list[ResourceClaim] = Field(default_factory=list, max_length=16)
    """The container's resource claims. A learner or an actor with one expects it to be a GPU."""

    @property
    def memory_limit(self) -> int | None:
        if "memory" not in self.limits:
            return None
        from kubernetes.utils.quantity import parse_quantity  # It is slow to import.

        return int(parse_quantity(self.limits["memory"]))  # type: ignore[no-untyped-call]

    @property
    def gpu_names(self) -> list[str]:
        """The GPU resources among the limits."""
        gpus = (name for name in self.limits if re.fullmatch(_GPU_RESOURCE, name))
        return [name for name in gpus if str(self.limits[name]) != "0"]


class PodsSpec(Section):
    """The settings of the pods of one role: the coordinator, the actors or the learners."""

    image: Image | None = None
    """The image of these pods. Default: `spec.image`."""

    resources: ResourcesSpec = Field(default_factory=ResourcesSpec)
    pod_template: PodTemplate = Field(default_factory=PodTemplate)


class CoordinatorSpec(PodsSpec):
    """The coordinator pod, which holds the run's state and writes the store."""


class ActorsSpec(PodsSpec):
    """The actors: the pods that play matches."""

    replicas: int = Field(1, ge=0, le=2000)
    """The number of actor pods, which `kubectl scale` sets. A local run uses its core count."""

    matches: int | None = Field(None, ge=1, le=65536)
    """The most matches that one actor plays at once, also in a local run. Default: 1024 for a
    batched game, 128 for a turn-based PettingZoo game, and 64 for other games and in a Tournament.
    The default is lower if many seats move at once or the batch is small."""

    gpus: int = Field(0, ge=0, le=1)
    """The number of `nvidia.com/gpu` that each pod requests, for its networks' forward passes."""

    device: DeviceSetting = "auto"
    """The device of the forward passes, also in a local run. It is chosen as for the learners."""

    stall_seconds: int = Field(STALL_SECONDS, ge=1, le=86400)
    """The timeout for an actor to build its games, or to step each of them once. An actor that
    takes longer counts as hung and is replaced, also in a local run."""


class LearnersSpec(PodsSpec):
    """The learners: the pods that update the players' weights."""

    replicas: int | None = Field(None, ge=1, le=64)
    """The most learner pods, not counting further shards. Learning players are assigned to them in
    turn, so with 1 they all share one GPU. Default: one pod for each learning player. A local run
    uses its core count."""

    shards: int = Field(1, ge=1, le=64)
    """The pods that train each learning player together, each on a part of every batch. A local run
    starts as many processes, unless it is `--serial`."""

    gpus: int = Field(0, ge=0, le=1)
    """The number of `nvidia.com/gpu` that each pod requests."""

    device: DeviceSetting = "auto"
    """The device to train on, also in a local run. `auto` means CUDA in a pod that holds a GPU, and
    locally if there is one. A learner that should use CUDA but cannot stops with an error."""

    stall_seconds: int = Field(STALL_SECONDS, ge=1, le=86400)
    """The timeout for a learner to build a player's model, or to take one gradient step. A learner
    that takes longer counts as hung and is replaced, also in a local run. An algorithm of your own
    has this time for each minibatch, or for the whole update if it uses no minibatches."""


class CodeSpec(Section):
    """Your own Python modules. If they do not fit in a ConfigMap, extend the trainer image."""

    config_map: ShortText | None = None
    """A ConfigMap whose keys become importable files. A local run imports from the manifest's
    folder, and from this ConfigMap if the manifest's file also holds it."""


class VolumeSpec(Section):
    """The store's persistent volume. Only the coordinator mounts it, so ReadWriteOnce is enough."""

    size: str = Field("10Gi", pattern=_QUANTITY, max_length=32)
    """The size of the PersistentVolumeClaim that the operator creates."""

    storage_class_name: ShortText | None = None
    """The storage class of the claim that the operator creates. Default: the cluster's default."""

    claim_name: ShortText | None = None
    """An existing claim to use instead. The store is the folder on it with the league's name."""


class StoreSpec(Section):
    """Where the pool, ratings and checkpoints are kept. A local run uses `runs/NAME` instead."""

    volume: VolumeSpec | None = None

    url: _BucketUrl | None = None
    """A bucket and prefix, instead of a volume: `s3://`, `gs://` or `az://`."""

    secret_name: ShortText | None = None
    """A Secret whose keys become the coordinator's environment, such as `AWS_ACCESS_KEY_ID`."""

    retain: bool = True
    """Whether the claim that the operator created is kept when this resource is deleted. A claim
    that existed before is always kept."""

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
    """The spec fields that a League and a Tournament share: their pods, code and store."""

    image: Image | None = None
    """The trainer image of all the pods. Default: the image that the Helm chart names."""

    code: CodeSpec = Field(default_factory=CodeSpec)
    coordinator: CoordinatorSpec = Field(default_factory=CoordinatorSpec)
    actors: ActorsSpec = Field(default_factory=ActorsSpec)
    store: StoreSpec = Field(default_factory=StoreSpec)

    queue: _LabelValue | None = None
    """A Kueue LocalQueue. The run then waits for quota, and saves and waits again if preempted."""

    suspend: bool = False
    """Set to true to save the run and delete all its pods. Set to false to resume."""

    ttl_seconds_after_finished: TimeToLive | None = None
    """The seconds after this resource succeeds or fails until it is deleted. Its store is kept, as
    with any deletion. Default: never."""

    backoff_limit: int = Field(3, ge=0, le=1000)
    """How many pod failures are allowed with no progress in between, before this resource fails.
    Evicted and deleted pods do not count."""

    @property
    def sections(self) -> dict[str, PodsSpec]:
        """The pod settings of each role."""
        return {"coordinator": self.coordinator, "actor": self.actors}

    @property
    def learner_pods(self) -> int:
        return 0

    @property
    def sources(self) -> list[tuple[str | None, str | None]]:
        """The store and the Secret of a fork and of each imported player. Either may be None."""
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
        """A copy to save in the store, since a pod template's variables may hold secrets."""
        bare = {
            field: section.model_copy(update={"pod_template": PodTemplate()})
            for field, section in self
            if isinstance(section, PodsSpec) and "pod_template" in section.model_fields_set
        }
        return self.model_copy(update=bare)

    def training_settings(self) -> dict[str, Any]:
        """The settings that the coordinator, learners and actors use: all except their placement.

        Defaults are left out, so a newer operator sends no unknown field to an older coordinator.
        """
        settings = self.model_dump(mode="json", exclude=_ONLY_FOR_THE_OPERATOR, exclude_unset=True)
        for role, fields in _TRAINING_FIELDS_OF_PODS.items():
            if role in type(self).model_fields:
                settings[role] = {k: v for k, v in settings.get(role, {}).items() if k in fields}
        return settings
