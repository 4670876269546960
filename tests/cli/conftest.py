import sys

import pytest

from kubeleague.cli.main import main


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
