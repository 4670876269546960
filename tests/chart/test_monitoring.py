import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest

from hack.dashboards import dashboards
from hack.generate import ROOT

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
SCHEMA = CACHE / "kubeleague/grafana/dashboard.schema.json"


@pytest.mark.needs(SCHEMA)
@pytest.mark.parametrize("name", dashboards())
def test_a_dashboard_passes_grafanas_own_schema(name):
    dashboard, schema = dashboards()[name], json.loads(SCHEMA.read_text())
    jsonschema.validate(dashboard, schema)
    dashboard["panels"][1]["gridPos"]["width"] = 4
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(dashboard, schema)


@pytest.mark.needs("promtool")
def test_the_alerts_fire_when_they_should():
    rules = Path(__file__).with_name("alerts_test.yaml")
    done = subprocess.run(["promtool", "test", "rules", rules], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_dashboards_and_alerts_use_only_documented_metrics():
    files = (ROOT / "charts/kubeleague/files").glob("**/*")
    texts = [file.read_text() for file in files if file.is_file() and "crds" not in file.parts]
    used = set(re.findall(r"kubeleague_\w+", " ".join(texts).replace("_bucket", "")))
    docs = (ROOT / "docs/reference/metrics.md").read_text()
    assert used <= set(re.findall(r"kubeleague_\w+", docs))
