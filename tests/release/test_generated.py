import json
import tomllib

import yaml

from hack.generate import ROOT, generated_files
from kubeleague.spec.crds.definitions import crd_of


def test_the_generated_files_are_up_to_date():
    paths = [*ROOT.glob("crds/*"), *ROOT.glob("charts/kubeleague/files/crds/*")]
    paths += [*ROOT.glob("charts/kubeleague/files/dashboards/*")]
    paths += [path for path in ROOT.glob("docs/reference/*") if path.name != "python.md"]
    found = {path: path.read_text(encoding="utf-8") for path in paths}
    assert found == generated_files(), "run `make generate`"


def test_the_crd_is_far_below_what_kubectl_apply_can_annotate():
    assert len(json.dumps(crd_of("League"))) < 128 * 1024


def test_the_chart_has_the_version_of_the_package():
    chart = yaml.safe_load((ROOT / "charts/kubeleague/Chart.yaml").read_text())
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert chart["version"] == chart["appVersion"] == project["version"]
