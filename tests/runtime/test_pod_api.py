import json
import socket
import urllib.error
import urllib.request

import pytest

from kubeleague import InputError
from kubeleague.runtime.hosting import heartbeat
from kubeleague.runtime.pod import process as pod
from kubeleague.runtime.pod.api import Head, PodApi, versions
from kubeleague.runtime.telemetry.metrics import serve_metrics
from kubeleague.serving.app import listen
from kubeleague.spec.wire.pods import PodSettings, any_address
from tests.support.waiting import free_port


@pytest.fixture(params=["127.0.0.1", "::1"])
def api(request):
    api = PodApi("secret", Head(epoch=3, address=request.param, versions=versions()))
    api.host, api.port = request.param.replace("::1", "[::1]"), free_port()
    api.serve(any_address(request.param), api.port)
    return api


def status(api, path, token="secret", body=None):
    request = urllib.request.Request(
        f"http://{api.host}:{api.port}{path}",
        data=body and json.dumps(body).encode(),
        headers={"Authorization": f"Bearer {token}"},
        method="PUT" if body else "GET",
    )
    try:
        with urllib.request.urlopen(request) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_only_the_probes_need_no_token(api):
    api.ready = True
    answers = {
        path: status(api, path, "wrong") for path in ("/healthz", "/readyz", "/head", "/progress")
    }
    assert answers == {"/healthz": 200, "/readyz": 200, "/head": 401, "/progress": 401}
    assert status(api, "/settings", "wrong", {"spec": {}}) == 401
    assert api.settings is None
    assert status(api, "/head") == 200


def test_metrics_and_a_players_server_answer_over_ipv6():
    with serve_metrics(any_address("::1"), port := free_port()):
        assert urllib.request.urlopen(f"http://[::1]:{port}/metrics").status == 200
    with listen("", 0) as listener:
        for host in ("::1", "127.0.0.1"):
            with (
                socket.create_connection((host, listener.getsockname()[1])),
                listener.accept()[0] as peer,
            ):
                assert peer.getpeername()[0].endswith(host)


def test_the_last_settings_that_could_be_read_are_kept(api):
    assert status(api, "/progress") == status(api, "/readyz") == 503
    bodies = [{"spec": {"seed": 1}}, {"spec": {"seed": 2}}, {"nonsense": 1}]
    assert [status(api, "/settings", body=body) for body in bodies] == [204, 204, 400]
    assert api.settings.spec == {"seed": 2}


def test_an_outage_shows_in_the_progress_and_a_frozen_coordinator_everywhere(api, monkeypatch):
    api.ready = True
    with api.watchdog.waiting():
        api.watchdog.record(heartbeat.Heartbeat(outage="the disk is full"))
        assert [status(api, path) for path in ("/progress", "/healthz")] == [507, 200]
        monkeypatch.setattr(heartbeat, "_SILENCE_THAT_MEANS_FROZEN", 0)
        assert {status(api, path) for path in ("/progress", "/healthz", "/head")} == {500}
    assert status(api, "/healthz") == 200


def test_a_worker_waits_for_its_epochs_head_and_names_another_version(api, monkeypatch):
    def worker(epoch):
        settings = {"role": "actor", "league": "c4", "epoch": epoch, "head": api.host}
        text = json.dumps(settings | {"cpus": 1, "objectStoreBytes": 1})
        variables = {"KUBELEAGUE_TOKEN": "secret"}
        for name, value in (variables | {"POD_IP": "127.0.0.1", "POD_NAME": "actor"}).items():
            monkeypatch.setenv(name, value)
        return pod.Pod(PodSettings.model_validate_json(text))

    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.setattr(pod.pods, "API_PORT", free_port())
    assert worker(epoch=3)._ask_head() is None
    monkeypatch.setattr(pod.pods, "API_PORT", api.port)
    assert worker(epoch=3)._ask_head() is None
    api.ready = True
    assert (worker(epoch=4)._ask_head(), worker(epoch=3)._await_head().epoch) == (None, 3)
    monkeypatch.setattr(pod, "versions", lambda: versions() | {"Python": "3.11.99"})
    with pytest.raises(InputError, match=r"spec.actors.image: it has Python 3.11.99, but"):
        worker(epoch=3)._await_head()
