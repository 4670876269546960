import json
import urllib.error
import urllib.request

import pytest

from kubeleague.runtime.pod_api import Head, PodApi, versions
from tests.support.waiting import free_port


@pytest.fixture
def api():
    api = PodApi("secret", Head(epoch=3, address="127.0.0.1", versions=versions()))
    api.port = free_port()
    api.serve("127.0.0.1", api.port)
    return api


def status(api, path, token="secret", body=None):
    request = urllib.request.Request(
        f"http://127.0.0.1:{api.port}{path}",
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
    assert not api.settings.done()
    assert status(api, "/head") == 200


def test_the_first_settings_are_the_ones_that_run(api):
    assert status(api, "/progress") == status(api, "/readyz") == 503
    bodies = [{"nonsense": 1}, {"spec": {"seed": 1}}, {"spec": {"seed": 1}}, {"spec": {"seed": 2}}]
    assert [status(api, "/settings", body=body) for body in bodies] == [400, 204, 204, 409]
    assert api.settings.result().spec == {"seed": 1}
