import shutil

import pytest
from hypothesis import settings

from tests.support.leagues import train
from tests.support.s3 import minio_server

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """CI installs the servers, so there a missing one must fail rather than skip."""
    if shutil.which("minio") or config.getoption("--require-servers"):
        return
    for item in items:
        if item.get_closest_marker("s3"):
            item.add_marker(pytest.mark.skip(reason="needs `minio` on PATH"))


def pytest_addoption(parser):
    parser.addoption("--require-servers", action="store_true", help="never skip for a server")


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with minio_server(tmp_path_factory.mktemp("minio")) as server:
        yield server


@pytest.fixture
def bucket(s3_server, monkeypatch):
    """The address of an empty prefix, with the server's endpoint and keys in the environment."""
    for name, value in s3_server.environment.items():
        monkeypatch.setenv(name, value)
    return s3_server.new_address()


@pytest.fixture(scope="session")
def trained_store(tmp_path_factory):
    """A finished tic-tac-toe league. Tests must not change it."""
    store = tmp_path_factory.mktemp("trained") / "store"
    train(store, "spec.stop.steps=120000", "spec.players.main.snapshot.everySteps=40000")
    return store
