"""Reaches a store on the cluster from outside it."""

import json
import math
import time
from base64 import b64decode
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from typing import Any

import urllib3
from kubernetes import client, config

from kubeleague.errors import InputError, suggest
from kubeleague.spec.base import API_VERSION
from kubeleague.spec.wire.addresses import (
    PLURALS,
    READ_TOKEN_HEADER,
    READ_TOKEN_KEY,
    READ_UNTIL_ANNOTATION,
    ClusterAddress,
)
from kubeleague.store.backend import REQUEST_SECONDS, StoreError

_LEASE = timedelta(minutes=5)


class ApiRoute:
    """The route to a resource's store through the API server's proxy, with kubectl's context."""

    def __init__(self, resource: ClusterAddress) -> None:
        self._resource, self._label = resource, f"{resource.kind.lower()}/{resource.name}"
        try:
            self._api: Any = config.new_client_from_config()  # type: ignore[no-untyped-call]
            _, context = config.list_kube_config_contexts()  # type: ignore[no-untyped-call]
        except config.ConfigException as error:
            problem = f"{self._label} is on a cluster, but kubectl has no context ({error})"
            raise InputError(f"{problem}; for a folder, write ./{self._label}") from None
        namespace = resource.namespace or context["context"].get("namespace", "default")
        self._core = f"/api/v1/namespaces/{namespace}"
        self._collection = f"/apis/{API_VERSION}/namespaces/{namespace}/{PLURALS[resource.kind]}"
        self._token, self._leased_at = "", -math.inf
        self.body = self._request_json("GET", f"{self._collection}/{resource.name}")
        if self.body is None:
            others = (self._request_json("GET", self._collection) or {}).get("items", [])
            names = [other["metadata"]["name"] for other in others]
            hint = f"; {suggest(resource.name, names)}" if names else ""
            raise InputError(f"there is no {self._label} in the namespace {namespace}{hint}")

    def get(self, path: str) -> urllib3.BaseHTTPResponse:
        if not self._token:
            secret = self._request_json("GET", f"{self._core}/secrets/{self._resource.secret_name}")
            self._token = b64decode(secret["data"][READ_TOKEN_KEY]).decode() if secret else ""
        if not self._token:
            return urllib3.HTTPResponse(b"it has not started", status=HTTPStatus.NOT_FOUND)
        proxy = f"{self._core}/services/{self._resource.service_name}:api/proxy"
        return self._send("GET", proxy + path, {READ_TOKEN_HEADER: self._token})

    def wake(self) -> None:
        """Asks the operator to start a reader pod, which serves the store of an ended resource."""
        if time.monotonic() - self._leased_at > _LEASE.total_seconds() / 2:
            self._leased_at = time.monotonic()
            until = (datetime.now(UTC) + _LEASE).isoformat(timespec="seconds")
            patch = {"metadata": {"annotations": {READ_UNTIL_ANNOTATION: until}}}
            self._request_json("PATCH", f"{self._collection}/{self._resource.name}", patch)

    def _request_json(self, method: str, path: str, patch: object = None) -> Any:
        """Sends a request to the API server. Returns the parsed body, or None for a 404."""
        headers = {"Content-Type": "application/merge-patch+json"}
        try:
            response = self._send(method, path, headers, patch)
        except urllib3.exceptions.HTTPError as error:
            raise StoreError(f"cannot reach the cluster of {self._label}: {error}") from None
        if response.status == HTTPStatus.NOT_FOUND:
            return None
        if response.status != HTTPStatus.OK:
            cause = response.data[:500].decode(errors="replace")
            raise StoreError(f"the cluster refuses to show {self._label}: {cause}")
        return json.loads(response.data)

    def _send(
        self, method: str, path: str, headers: dict[str, str], body: object = None
    ) -> urllib3.BaseHTTPResponse:
        request = self._api.param_serialize(
            method, path, header_params=headers, body=body, auth_settings=["BearerToken"]
        )
        try:
            answer = self._api.call_api(*request, _request_timeout=REQUEST_SECONDS)
        except client.ApiException as error:  # The client wraps a failed TLS handshake in this.
            raise urllib3.exceptions.SSLError(error.reason) from None
        response: urllib3.BaseHTTPResponse = answer.response
        return response
