"""Writes the CRDs, the chart's copy, the reference pages and the dashboards: `make generate`."""

import json
from pathlib import Path

import yaml

from hack.dashboards import dashboards
from hack.reference import surface
from hack.reference.commands import commands_reference
from hack.reference.metrics import metrics_reference
from hack.reference.resources import league_reference, sweep_reference, tournament_reference
from kubeleague.spec.crds.definitions import crd_of
from kubeleague.spec.wire.addresses import PLURALS

ROOT = Path(__file__).parent.parent
_NOTICE = "# Written by `make generate` from trainer/kubeleague/spec. Do not edit.\n"


def generated_files() -> dict[Path, str]:
    files = {
        ROOT / "docs/reference/league.md": league_reference(),
        ROOT / "docs/reference/tournament.md": tournament_reference(),
        ROOT / "docs/reference/sweep.md": sweep_reference(),
        ROOT / "docs/reference/commands.md": commands_reference(),
        ROOT / "docs/reference/metrics.md": metrics_reference(),
        surface.LIST: surface.surface_list(),
    }
    for name, dashboard in dashboards().items():
        text = json.dumps(dashboard, indent=1) + "\n"
        files[ROOT / "charts/kubeleague/files/dashboards" / name] = text
    for crd in map(crd_of, PLURALS):
        name = f"{crd['metadata']['name']}.yaml"
        text = _NOTICE + yaml.safe_dump(crd, sort_keys=False, width=100)
        files[ROOT / "crds" / name] = text
        # Not the chart's crds/, which Helm never upgrades: templates/crds.yaml reads these.
        files[ROOT / "charts/kubeleague/files/crds" / name] = text
    return files


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
