"""The operator's requests and watches, against a server on loopback."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from kubernetes.aio import client

from kubeleague_operator import api, watches
from kubeleague_operator.resources import Key


def delete_with(answer):
    async def main():
        async with RawTestServer(answer) as server:
            configuration = client.Configuration(host=f"http://{server.host}:{server.port}")
            async with client.ApiClient(configuration) as connection:
                await api.Api(connection).delete(Key("Pod", "games", "c4"))

    asyncio.run(main())


def test_a_server_that_hangs_holds_no_worker_for_long(monkeypatch):
    monkeypatch.setattr(api, "_TIMEOUT_SECONDS", 0.1)
    with pytest.raises(api.ApiError, match="did not answer DELETE"):
        delete_with(lambda request: asyncio.sleep(1))


def test_a_write_that_is_throttled_fails_the_pass_so_that_it_backs_off():
    async def throttle(request):
        return web.json_response({"message": "later"}, status=429, headers={"Retry-After": "1"})

    with pytest.raises(api.ApiError, match="later"):
        delete_with(throttle)


def test_a_watch_cannot_hang_and_has_the_server_filter_the_pods():
    watching = watches._settings().watching
    assert 0 < watching.connect_timeout < watching.server_timeout < watching.client_timeout
    assert [*watching.label_selectors.values()] == ["kubeleague.dev/role"]
