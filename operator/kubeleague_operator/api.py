"""The operator's client for the Kubernetes API server."""

import json
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from typing import Any

import aiohttp
from kubernetes.aio import client, config

from kubeleague.spec.base import API_VERSION
from kubeleague.spec.wire.addresses import PLURALS
from kubeleague_operator.resources import Json, Key

_TIMEOUT_SECONDS = 30
_COLLECTIONS = {
    "ConfigMap": ("/api/v1", "configmaps"),
    "Event": ("/api/v1", "events"),
    **{kind: (f"/apis/{API_VERSION}", plural) for kind, plural in PLURALS.items()},
    "NetworkPolicy": ("/apis/networking.k8s.io/v1", "networkpolicies"),
    "PersistentVolumeClaim": ("/api/v1", "persistentvolumeclaims"),
    "Pod": ("/api/v1", "pods"),
    "Secret": ("/api/v1", "secrets"),
    "Service": ("/api/v1", "services"),
}


class ApiError(Exception):
    """A request to the API server failed. The message is the server's own, if it answered."""


class Api:
    """A Kubernetes client that uses plain JSON, which avoids converting typed models."""

    def __init__(self, connection: client.ApiClient) -> None:
        self._connection: Any = connection
        self._newest_pod_version = 0

    @staticmethod
    @asynccontextmanager
    async def connect() -> AsyncIterator["Api"]:
        """Logs in as kopf does: with the pod's service account, or else with a kubeconfig."""
        configuration = client.Configuration()
        try:
            config.load_incluster_config(configuration)  # type: ignore[no-untyped-call]
        except config.ConfigException:
            await config.load_kube_config(client_configuration=configuration)  # type: ignore[no-untyped-call]
        async with client.ApiClient(configuration) as connection:
            yield Api(connection)

    async def served_kinds(self) -> set[str]:
        """The KubeLeague kinds whose CRDs are installed. This request needs no RBAC rule."""
        answer = await self._request("GET", f"/apis/{API_VERSION}", accept=[HTTPStatus.NOT_FOUND])
        return {resource["kind"] for resource in answer["resources"]} if answer else set()

    async def get(self, key: Key) -> Json | None:
        return await self._request("GET", _path(*key), accept=[HTTPStatus.NOT_FOUND])

    async def list(self, kind: str, namespace: str, selector: str, **options: str) -> list[Json]:
        query = {"labelSelector": selector, **options}
        answer = await self._request("GET", _path(kind, namespace), query)
        return answer["items"] if answer else []

    async def list_pods(self, namespace: str, selector: str) -> Sequence[Json]:
        """Lists pods from the API server's cache, with every change that this operator has seen.

        An uncached list may read every pod of the namespace from etcd, on every reconcile.
        """
        version = self._newest_pod_version
        cached = {"resourceVersion": str(version), "resourceVersionMatch": "NotOlderThan"}
        try:
            return await self.list("Pod", namespace, selector, **(cached if version else {}))
        except ApiError:
            self._newest_pod_version = 0  # etcd may have been restored from a backup.
            raise

    def note_pod(self, pod: Mapping[str, Any]) -> None:
        version = int(pod["metadata"].get("resourceVersion", 0))
        self._newest_pod_version = max(self._newest_pod_version, version)

    async def create(self, body: Json) -> None:
        """A conflict is ignored: names are deterministic, so an earlier try made the object."""
        path = _path(body["kind"], body["metadata"]["namespace"])
        # Without strict validation, a misspelt field of a podTemplate would be dropped silently.
        strict = {"fieldValidation": "Strict"}
        await self._request("POST", path, strict, body, accept=[HTTPStatus.CONFLICT])

    async def delete(self, key: Key, options: Json | None = None) -> None:
        """It is no error if the object is gone, or if a precondition does not hold."""
        accept = [HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT]
        await self._request("DELETE", _path(*key), body=options, accept=accept)

    async def set_field(self, key: Key, uid: str, field: str, value: object) -> None:
        """Patches the JSON pointer `field`. Fails if another object now has the same name."""
        operations = [
            {"op": "test", "path": "/metadata/uid", "value": uid},
            {"op": "add", "path": field, "value": value},
        ]
        path = _path(*key) + ("/status" if field == "/status" else "")
        await self._request("PATCH", path, body=operations, accept=[HTTPStatus.NOT_FOUND])

    async def _request(
        self,
        method: str,
        path: str,
        query: Mapping[str, str] | None = None,
        body: object = None,
        accept: Collection[HTTPStatus] = (),
    ) -> Json | None:
        """Returns None if the response's status is one of the errors in `accept`."""
        content_type = "application/json-patch+json" if method == "PATCH" else "application/json"
        request = await self._connection.param_serialize(
            method,
            path,
            query_params=list((query or {}).items()),
            header_params={"Accept": "application/json", "Content-Type": content_type},
            body=body,
            auth_settings=["BearerToken"],
        )
        try:
            response = await self._connection.call_api(*request, _request_timeout=_TIMEOUT_SECONDS)
            content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise ApiError(f"the API server did not answer {method} {path}") from error
        if response.status in accept:
            return None
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        answer: Json = json.loads(content) if is_json else {}
        if response.status >= HTTPStatus.BAD_REQUEST:
            raise ApiError(answer.get("message") or f"{method} {path}: {response.reason}")
        if answer.get("kind") == "Pod":
            self.note_pod(answer)
        return answer


def _path(kind: str, namespace: str, name: str | None = None) -> str:
    prefix, plural = _COLLECTIONS[kind]
    return f"{prefix}/namespaces/{namespace}/{plural}" + (f"/{name}" if name else "")
