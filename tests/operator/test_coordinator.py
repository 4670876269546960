"""The operator's side of the coordinator's endpoint, against a server on loopback."""

import asyncio
import json

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer

from kubeleague.spec.wire.pods import TrainingSettings
from kubeleague_operator.coordinator import NoProgress, StoreOutage, poll
from tests.operator.world import progress

SETTINGS = TrainingSettings(spec={"seed": 7}, code={"data": {"game.py": "pass"}})


def poll_server(*answers, edit=None):
    """Returns the report, and the requests that the server had."""
    requests = []

    async def answer(request):
        authorization = request.headers["Authorization"]
        requests.append((request.method, request.path, authorization, await request.text()))
        return answers[len(requests) - 1]

    async def main():
        async with RawTestServer(answer) as server, aiohttp.ClientSession() as http:
            return await poll(http, server.host, "key", SETTINGS, edit, server.port)

    return asyncio.run(main()), requests


def test_progress_is_read():
    current = progress(settings=SETTINGS.digest)
    report, requests = poll_server(web.Response(text=current.model_dump_json()))
    assert report == current
    assert requests == [("GET", "/progress", "Bearer key", "")]


def test_a_coordinator_that_runs_other_settings_is_sent_the_edit():
    outdated = web.Response(text=progress(settings="old").model_dump_json())
    report, requests = poll_server(outdated, web.Response(status=204))
    assert (report.settings, requests[1][:2]) == ("old", ("PUT", "/settings"))


def test_a_coordinator_starts_with_the_accepted_settings_and_is_then_offered_the_edit():
    edit, current = TrainingSettings(spec={"seed": 8}), progress(settings=SETTINGS.digest)
    answers = web.Response(status=503), web.Response(text=current.model_dump_json())
    sent = [poll_server(own, web.Response(status=204), edit=edit)[1][1][3] for own in answers]
    assert [json.loads(text)["spec"]["seed"] for text in sent] == [7, 8]


@pytest.mark.parametrize(("status", "report"), [(204, "STARTING"), (403, "REFUSED")])
def test_a_coordinator_that_waits_is_sent_the_settings(status, report):
    got, requests = poll_server(web.Response(status=503), web.Response(status=status))
    assert got is NoProgress[report]
    assert requests[1] == ("PUT", "/settings", "Bearer key", json.dumps(SETTINGS.model_dump()))


@pytest.mark.parametrize(
    ("answer", "report"),
    [
        ({"status": 401}, "REFUSED"),
        ({"status": 500}, "UNREACHABLE"),
        ({"text": "<html>"}, "UNREACHABLE"),
        ({"text": " " * 2**23 + progress().model_dump_json()}, "UNREACHABLE"),
        ({"status": 302, "headers": {"Location": "/elsewhere"}}, "UNREACHABLE"),
    ],
)
def test_other_answers_are_no_progress(answer, report):
    got, requests = poll_server(web.Response(**answer))
    assert (got, len(requests)) == (NoProgress[report], 1)


def test_the_cause_of_an_outage_is_read():
    assert poll_server(web.Response(status=507, text="no space"))[0] == StoreOutage("no space")
