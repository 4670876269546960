"""The operator's requests and watches, against a server on loopback."""

import asyncio

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from kubernetes.aio import client

from kubeleague_operator import api, watches
from kubeleague_operator.resources import Key


def against(answer, requests):
    async def main():
        async with RawTestServer(answer) as server:
            configuration = client.Configuration(host=f"http://{server.host}:{server.port}")
            async with client.ApiClient(configuration) as connection:
                await requests(api.Api(connection))

    asyncio.run(main())


def delete_with(answer):
    against(answer, lambda own: own.delete(Key("Pod", "games", "c4")))


def test_a_list_of_pods_is_never_older_than_the_last_write_or_event():
    versions = []

    async def answer(request):
        if request.method != "GET":
            return web.json_response({"kind": "Pod", "metadata": {"resourceVersion": "10"}})
        versions.append(version := request.query.get("resourceVersion"))
        return web.json_response({"items": []}, status=504 if version == "99" else 200)

    async def requests(own):
        await own.list_pods("games", "")
        await own.delete(Key("Pod", "games", "c4"))
        own.note_pod({"metadata": {"resourceVersion": "9"}})
        await own.list_pods("games", "")
        own.note_pod({"metadata": {"resourceVersion": "99"}})
        with pytest.raises(api.ApiError):
            await own.list_pods("games", "")
        await own.list_pods("games", "")

    against(answer, requests)
    assert versions == [None, "10", "99", None]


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
