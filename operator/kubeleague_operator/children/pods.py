"""Builds the pods of all roles."""

from collections.abc import Sequence
from dataclasses import dataclass

from kubernetes.utils.quantity import parse_quantity

from kubeleague.spec.base import GROUP
from kubeleague.spec.resources.status import Epoch
from kubeleague.spec.sections.placement import PodsSpec, StoreSpec
from kubeleague.spec.wire import pods as contract
from kubeleague.spec.wire.addresses import (
    CLAIMS_FOLDER,
    READ_TOKEN_KEY,
    READS_LABEL_PREFIX,
    ClusterAddress,
    secret_prefix,
)
from kubeleague.spec.wire.pods import PodRole, PodSettings
from kubeleague_operator.children.claim import claim_name
from kubeleague_operator.children.overlay import apply_pod_template
from kubeleague_operator.children.owner import Owner
from kubeleague_operator.children.queue import Queueing, add_queueing
from kubeleague_operator.children.service import service_host
from kubeleague_operator.children.token import TOKEN_KEY
from kubeleague_operator.digest import digest, digest_of
from kubeleague_operator.resources import Json

DIGEST_ANNOTATION = f"{GROUP}/digest"

_GPU = "nvidia.com/gpu"
_USER = 10001  # As in the Dockerfile.
_ID_FIELDS = "runAsUser", "runAsGroup", "fsGroup"
_HOME = "/home/kubeleague"
_STORE_MOUNT = "/store"
_OBJECT_STORE_MIB = 256
# Small enough for a laptop's cluster. With no limit, a pod still uses the cores that are idle.
_DEFAULT_REQUESTS: dict[PodRole, dict[str, str]] = {
    "coordinator": {"cpu": "100m", "memory": "1Gi"},
    "learner": {"cpu": "500m", "memory": "1Gi"},
    "actor": {"cpu": "250m", "memory": "1Gi"},
    "reader": {"cpu": "10m", "memory": "256Mi"},
}


@dataclass(frozen=True)
class PodDefaults:
    """Settings for all runs and their pods, from the operator's command line."""

    image: str
    pull_policy: str = "IfNotPresent"
    pull_secrets: tuple[str, ...] = ()
    network_policies: bool = True
    sets_user_ids: bool = True
    """False where the platform assigns the user and group ids, as OpenShift does."""

    status_seconds: int = 5
    """How often a coordinator is asked for its progress, while nothing is changing."""


@dataclass(frozen=True)
class PodSlot:
    """One desired pod of a run, identified by role and index. A replacement pod reuses its slot."""

    role: PodRole
    index: int
    section: PodsSpec
    gpus: int = 0
    store: StoreSpec | None = None
    expected_store: str | None = None
    take_store_from: str | None = None
    secrets: Sequence[str] = ()
    claims: Sequence[str] = ()
    """The claims that hold recorded play, which the pod only reads."""

    leagues: Sequence[ClusterAddress] = ()
    """The other Leagues whose stores the pod reads."""

    waits_for_leagues: bool = False
    """Whether the pod must not start until those Leagues exist."""

    queueing: Queueing | None = None

    @property
    def gpu_request(self) -> str | None:
        """The field of the section by which a worker asks for a GPU, if it does."""
        resources = self.section.resources
        if self.gpus:
            return "gpus"
        if resources.gpu_names:
            return "resources.limits"
        return "resources.claims" if resources.claims else None

    @property
    def digest(self) -> str:
        """A hash of the settings whose change requires a new pod."""
        return digest_of([digest(self.section.resources), digest(self.section.pod_template)])


def build_pod(owner: Owner, slot: PodSlot, epoch: Epoch, defaults: PodDefaults) -> Json:
    name = f"{owner.service_name}-{slot.role}-{epoch.number}-{slot.index}-{epoch.attempt}"
    metadata = owner.child_metadata(name, slot.role, epoch.number)
    metadata["labels"]["sidecar.istio.io/inject"] = "false"
    metadata["annotations"] = {DIGEST_ANNOTATION: slot.digest}
    if slot.queueing:
        add_queueing(metadata, owner, epoch.number, slot.role, slot.queueing)
    container = _container(owner, slot, epoch, defaults)
    spec: Json = {
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
        "enableServiceLinks": False,
        "imagePullSecrets": [{"name": secret} for secret in defaults.pull_secrets],
        "securityContext": {
            "runAsNonRoot": True,
            **dict.fromkeys(_ID_FIELDS if defaults.sets_user_ids else (), _USER),
            "fsGroupChangePolicy": "OnRootMismatch",
            "seccompProfile": {"type": "RuntimeDefault"},
        },
        "containers": [container],
        "volumes": [],
    }
    _mount(spec, "tmp", "/tmp", {"emptyDir": {}})
    _mount(spec, "home", _HOME, {"emptyDir": {}})
    shared_memory = {"medium": "Memory", "sizeLimit": f"{2 * _OBJECT_STORE_MIB}Mi"}
    _mount(spec, "shm", "/dev/shm", {"emptyDir": shared_memory})
    if slot.gpu_request:
        spec["tolerations"] = [{"key": _GPU, "operator": "Exists", "effect": "NoSchedule"}]
    if slot.store:
        _attach_store(spec, owner, slot.store)
    for secret in slot.secrets:
        source: Json = {"prefix": secret_prefix(secret), "secretRef": {"name": secret}}
        container.setdefault("envFrom", []).append(source)
    for number, claim in enumerate(slot.claims):
        source = {"persistentVolumeClaim": {"claimName": claim, "readOnly": True}}
        _mount(spec, f"data-{number}", f"{CLAIMS_FOLDER}/{claim}", source)
    for league in slot.leagues:
        metadata["labels"][READS_LABEL_PREFIX + league.name] = "true"
        container["env"] += _access_to(league, owner, slot.waits_for_leagues)
    if slot.role == "coordinator":
        container["ports"].append({"name": "metrics", "containerPort": contract.METRICS_PORT})
        metadata["annotations"]["prometheus.io/scrape"] = "true"
        metadata["annotations"]["prometheus.io/port"] = str(contract.METRICS_PORT)
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}
    return apply_pod_template(pod, slot.section.pod_template)


def _container(owner: Owner, slot: PodSlot, epoch: Epoch, defaults: PodDefaults) -> Json:
    resources = _resources(slot)
    cpu = (resources["requests"] | resources["limits"])["cpu"]
    settings = PodSettings(
        role=slot.role,
        kind=owner.kind,
        league=owner.name,
        namespace=owner.namespace,
        uid=owner.uid,
        epoch=epoch.number,
        head=service_host(owner),
        cpus=max(1, int(parse_quantity(cpu))),  # type: ignore[no-untyped-call]
        object_store_bytes=_OBJECT_STORE_MIB * 2**20,
        store=(slot.store.url or f"{_STORE_MOUNT}/{owner.service_name}") if slot.store else None,
        expected_store=slot.expected_store,
        take_store_from=slot.take_store_from,
        index=slot.index,
        gpu_request=slot.gpu_request,
        memory_limit=slot.section.resources.memory_limit,
        is_queued=slot.queueing is not None,
    )
    return {
        "name": contract.CONTAINER,
        "image": epoch.images["coordinator" if slot.role == "reader" else slot.role],
        "imagePullPolicy": defaults.pull_policy,
        "command": list(contract.COMMAND),
        "env": _environment(owner, settings),
        "resources": resources,
        "ports": [{"name": "api", "containerPort": contract.API_PORT}],
        "livenessProbe": _probe(contract.LIVE_PATH, period=10, failures=6, timeout=5),
        "readinessProbe": _probe(contract.READY_PATH, period=1, failures=5, timeout=2),
        "terminationMessagePolicy": "FallbackToLogsOnError",
        "securityContext": {
            "allowPrivilegeEscalation": False,
            "readOnlyRootFilesystem": True,
            "capabilities": {"drop": ["ALL"]},
        },
        "volumeMounts": [],
    }


def _resources(slot: PodSlot) -> Json:
    given = slot.section.resources
    limits = given.limits | ({_GPU: slot.gpus} if slot.gpus else {})
    # A default request might exceed the limit. Kubernetes sets a missing request to the limit.
    defaults = {k: amount for k, amount in _DEFAULT_REQUESTS[slot.role].items() if k not in limits}
    claims = [claim.model_dump(exclude_none=True) for claim in given.claims]
    return {
        "requests": {name: str(amount) for name, amount in (defaults | given.requests).items()},
        "limits": {name: str(amount) for name, amount in limits.items()},
        **({"claims": claims} if claims else {}),
    }


def _environment(owner: Owner, settings: PodSettings) -> list[Json]:
    token = {"secretKeyRef": {"name": owner.secret_name, "key": TOKEN_KEY}}
    return [
        # The kubelet would expand a $(NAME) in a store's URL.
        {
            "name": contract.SETTINGS_VARIABLE,
            "value": settings.model_dump_json(exclude_none=True).replace("$", "$$"),
        },
        {"name": contract.TOKEN_VARIABLE, "valueFrom": token},
        {"name": contract.POD_IP_VARIABLE, "valueFrom": _field_ref("status.podIP")},
        {"name": contract.POD_NAME_VARIABLE, "valueFrom": _field_ref("metadata.name")},
        {"name": "HOME", "value": _HOME},
        {"name": "USER", "value": "kubeleague"},
    ]


def _access_to(league: ClusterAddress, owner: Owner, waits: bool) -> list[Json]:
    token = {"name": league.secret_name, "key": READ_TOKEN_KEY, "optional": not waits}
    url = f"http://{league.service_name}.{owner.namespace}.svc:{contract.API_PORT}"
    return [
        {"name": league.url_variable, "value": url},
        {"name": league.token_variable, "valueFrom": {"secretKeyRef": token}},
    ]


def _field_ref(path: str) -> Json:
    return {"fieldRef": {"fieldPath": path}}


def _probe(path: str, period: int, failures: int, timeout: int) -> Json:
    return {
        "httpGet": {"path": path, "port": "api"},
        "periodSeconds": period,
        "failureThreshold": failures,
        "timeoutSeconds": timeout,
    }


def _attach_store(spec: Json, owner: Owner, store: StoreSpec) -> None:
    if store.secret_name:
        spec["containers"][0]["envFrom"] = [{"secretRef": {"name": store.secret_name}}]
    if not store.url:
        source = {"persistentVolumeClaim": {"claimName": claim_name(owner, store)}}
        _mount(spec, "store", _STORE_MOUNT, source)


def _mount(spec: Json, name: str, path: str, source: Json) -> None:
    name = f"kubeleague-{name}"  # The prefix avoids clashes with a podTemplate's volumes.
    spec["volumes"].append({"name": name} | source)
    spec["containers"][0]["volumeMounts"].append({"name": name, "mountPath": path})
