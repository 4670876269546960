"""The `podTemplate` section, with which a user customises the pods of a role."""

from typing import Any, Self

from pydantic import Field, model_validator

from kubeleague.spec.base import GROUP, FieldError, FreeForm, Section
from kubeleague.spec.wire import pods

_SET_ELSEWHERE = {
    "image": "use `image` beside podTemplate",
    "resources": "use `resources` beside podTemplate",
    "command": "it is KubeLeague's to set",
    "args": "it is KubeLeague's to set",
}


class PodMetadata(Section):
    """Labels and annotations to add to each pod. A pod's name cannot be set."""

    labels: dict[str, str] = Field(default_factory=dict, max_length=64)
    """Labels for each pod. Keys under `kubeleague.dev` are reserved."""

    annotations: dict[str, str] = Field(default_factory=dict, max_length=64)
    """Annotations for each pod. Keys under `kubeleague.dev` are reserved."""

    @model_validator(mode="after")
    def _sets_nothing_reserved(self) -> Self:
        for field, keys in (("labels", self.labels), ("annotations", self.annotations)):
            if reserved := next((key for key in keys if f".{GROUP}/" in f".{key}"), None):
                raise FieldError(field, problem=f"{reserved} is the operator's to set")
        return self


class PodTemplate(Section):
    """Fields merged into each pod: tolerations, selectors, volumes, sidecars, a service account."""

    metadata: PodMetadata = Field(default_factory=PodMetadata)

    spec: FreeForm = Field(default_factory=dict)
    """Any fields of a Pod's `spec`. KubeLeague's own container is named `kubeleague`."""

    @model_validator(mode="after")
    def _sets_nothing_reserved(self) -> Self:
        if self.spec.get("restartPolicy", "Never") != "Never":
            raise FieldError("spec", "restartPolicy", problem="only the operator restarts a pod")
        containers = self.spec.get("containers")
        for index, container in enumerate(containers if isinstance(containers, list) else []):
            if isinstance(container, dict):
                _check_container(container, "spec", "containers", index)
        return self


def _check_container(container: dict[str, Any], *path: str | int) -> None:
    if container.get("name") == pods.CONTAINER:
        if taken := sorted(_SET_ELSEWHERE.keys() & container.keys()):
            raise FieldError(*path, taken[0], problem=_SET_ELSEWHERE[taken[0]])
    elif "image" not in container:
        hint = f"KubeLeague's own container is named {pods.CONTAINER!r}"
        raise FieldError(*path, problem=f"a sidecar needs an image; {hint}")
