"""Writes the CRDs, the chart's copy and the reference page from the models: `make generate`."""

from pathlib import Path

import yaml

from hack.reference import manifest_reference
from kubeleague.spec.crd import league_crd

ROOT = Path(__file__).parent.parent
_NOTICE = "# Written by `make generate` from trainer/kubeleague/spec. Do not edit.\n"


def generated_files() -> dict[Path, str]:
    files = {ROOT / "docs/manifest.md": manifest_reference()}
    for crd in [league_crd()]:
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
