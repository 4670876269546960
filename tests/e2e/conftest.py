import pytest

from tests.e2e.installation import command_for, installed
from tests.e2e.leagues import League


@pytest.fixture(scope="session")
def cluster():
    with installed() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def command(cluster, tmp_path_factory):
    return command_for(cluster, tmp_path_factory.mktemp("kube"))


@pytest.fixture
def league(cluster, request):
    """A League that the test is to apply. Each test has its own name, and so its own store."""
    name = request.node.originalname.removeprefix("test_").replace("_", "-")[:40].rstrip("-")
    league = League(cluster, name)
    yield league
    league.delete()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A failure comes with the state of the cluster, which is gone by the time it is read."""
    report = yield
    if report.failed and (cluster := item.funcargs.get("cluster")):
        for arguments in (
            ["describe", "kubeleague"],
            ["get", "pods"],
            ["logs", "deployment/kubeleague-operator", "--tail=40"],
            ["logs", "-l", "kubeleague.dev/role", "--prefix", "--tail=30"],
        ):
            done = cluster.kubectl(*arguments, check=False)
            report.sections.append((" ".join(["kubectl", *arguments]), done.stdout + done.stderr))
    return report
