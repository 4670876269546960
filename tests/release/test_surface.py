import pytest

import kubeleague
from hack.reference import surface
from kubeleague.cli.main import app


def test_nothing_has_left_the_public_surface():
    assert surface.listed() - surface.present() == set()


def test_a_command_or_a_function_that_goes_is_noticed(monkeypatch):
    monkeypatch.setattr(app, "registered_commands", app.registered_commands[1:])
    monkeypatch.setattr(kubeleague, "load", lambda store, allow_code=False: None, raising=False)
    gone = surface.listed() - surface.present()
    assert {"command run --serial", "python kubeleague.load(2: player?)"} <= gone


def test_a_line_leaves_the_list_only_with_an_entry_in_the_changelog(monkeypatch, tmp_path):
    (changelog := tmp_path / "CHANGELOG.md").write_text("`game duel` is gone: use connect-four.")
    monkeypatch.setattr(surface, "CHANGELOG", changelog)
    monkeypatch.setattr(surface, "present", set)
    assert surface.listed() - set(surface.surface_list().splitlines()) == {"game duel"}


@pytest.mark.parametrize("name", kubeleague.__all__)
def test_every_public_name_is_in_the_reference(name):
    assert f"`{name}" in (surface.ROOT / "docs/reference/python.md").read_text()
