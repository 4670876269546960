"""Import this before ray: it keeps a peer's Ray on loopback and away from cloud metadata addresses.

Ray's head asks those addresses which cloud it is on, even with usage statistics off, unless
~/ray_bootstrap_config.yaml exists. So Ray gets a home folder of its own that holds an empty one.
"""

import os
import tempfile
from pathlib import Path

_home = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
Path(_home.name, "ray_bootstrap_config.yaml").write_text("{}")
os.environ.update(
    HOME=_home.name,
    RAY_USAGE_STATS_ENABLED="0",
    RAY_USAGE_STATS_REPORT_URL="",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    RAY_ENABLE_UV_RUN_RUNTIME_ENV="0",
)

RESOURCES = {"TPU": 0}
