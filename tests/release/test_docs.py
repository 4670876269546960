import json
import re
import shlex

import pytest

from hack.generate import ROOT
from hack.reference.commands import commands
from kubeleague.games.user_code import Trust
from kubeleague.networks.weights import Networks
from kubeleague.runtime.local.run import prepare
from kubeleague.spec.loading.manifest import read_resource

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/**/*.md"))]
MANIFESTS = sorted([*ROOT.glob("examples/**/*.yaml"), *ROOT.glob("benchmarks/*.yaml")])


def relative(path):
    return str(path.relative_to(ROOT))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("manifest", MANIFESTS, ids=relative)
def test_every_example_is_valid(manifest, tmp_path, trained_store):
    resource = read_resource(manifest)
    if manifest.parent.name == "neural-mmo":  # Its game takes an install of its own.
        assert (manifest.parent / f"{resource.spec.game.name.split(':')[1]}.py").is_file()
        return
    overrides = {
        "Tournament": [f"spec.entrants.league.store={trained_store}"],
        "League": ["spec.learners.device=cpu"],
    }
    local = prepare(manifest, tmp_path, False, overrides.get(resource.kind, []))
    assert local.trials if resource.kind == "Sweep" else local.config.game.seats


def test_every_whole_manifest_on_a_page_is_valid(tmp_path):
    manifests = [text for page in PAGES for text in blocks(page, "yaml") if "apiVersion" in text]
    assert len(manifests) > 5
    for text in manifests:
        (file := tmp_path / "manifest.yaml").write_text(text)
        assert f"kind: {read_resource(file).kind}" in text


def test_every_command_on_a_page_has_the_flags_that_it_is_given():
    scripts = "".join(text for page in PAGES for text in blocks(page, "sh")).replace("\\\n", "")
    lines, known = re.findall(r"^kubeleague (.*)", scripts, re.M), commands()
    assert len(lines) > 20
    for name, *words in (shlex.split(line, comments=True) for line in lines):
        flags = {flag for parameter in known[name].params for flag in parameter.opts}
        assert {word for word in words if word.startswith("-")} <= flags, name


def test_the_page_on_models_lists_the_tensors_of_a_real_network(tmp_path):
    page = (ROOT / "docs/models.md").read_text()
    [model] = re.findall(r"all the tensors for `connect-four` with\s`model: (.*?)`", page)
    rows = re.findall(r"^\| `(networks\.\S+)` \| `(.*)` \|$", page, re.M)
    manifest, override = ROOT / "examples/connect-four.yaml", f"spec.players.main.model={model}"
    config = prepare(manifest, tmp_path, False, [override]).config
    tensors = Networks(config.architecture("main"), Trust()).state_dict()
    assert {name: json.loads(shape) for name, shape in rows} == {
        name: list(tensor.shape) for name, tensor in tensors.items()
    }


@pytest.mark.parametrize("page", PAGES, ids=relative)
def test_every_link_leads_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []
