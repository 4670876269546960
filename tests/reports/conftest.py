import pytest

from tests.support.browser import SCREENS, Page, chromium
from tests.support.stores import large_league


@pytest.fixture(scope="session")
def browser():
    with chromium() as driver:
        yield driver


@pytest.fixture
def page(browser):
    """Fails the test if a page complains on the console, as it does of any use of the network."""
    yield (page := Page(browser))
    assert page.errors() == []


@pytest.fixture(params=SCREENS)
def screen(request):
    return request.param


@pytest.fixture(scope="session")
def large_store(trained_store, tmp_path_factory):
    large_league(trained_store, store := tmp_path_factory.mktemp("large") / "store", snapshots=1000)
    return store
