import gc
import os
import shutil
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from kubeleague.cli.main import main
from tests.support.leagues import TRAINED, train
from tests.support.s3 import minio_server

# Pgx's games are compiled many times, and then play only a few steps.
os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(config, items):
    """CI installs the servers, so there a missing one must fail rather than skip."""
    if config.getoption("--require-gpu") and not torch.cuda.is_available():
        raise pytest.UsageError(f"torch {torch.__version__} finds no GPU")
    for item in [] if config.getoption("--require-servers") else items:
        needs = [str(mark.args[0]) for mark in item.iter_markers("needs")]
        for need in needs + ["minio"] * bool(item.get_closest_marker("s3")):
            if not (shutil.which(need) or Path(need).is_file()):
                item.add_marker(pytest.mark.skip(reason=f"needs {need}; see .ci/run"))


def pytest_collection_finish():
    """The garbage collector would otherwise search the imported libraries again and again."""
    gc.freeze()


def pytest_addoption(parser):
    parser.addoption("--require-servers", action="store_true", help="never skip for a server")
    parser.addoption("--require-gpu", action="store_true", help="never skip for a GPU")


@pytest.fixture(autouse=True)
def seeded_torch():
    """Otherwise a test's draws would depend on which tests its worker ran before."""
    torch.manual_seed(0)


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
    train(store, *TRAINED)
    return store


@pytest.fixture
def kubeleague(capsys, monkeypatch, tmp_path):
    """Runs a command in an empty folder, and gives its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments):
        monkeypatch.setattr(sys, "argv", ["kubeleague", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return invoke
