"""A real Prometheus that scrapes the pods whose annotations ask for it.

It goes through the API server's proxy, since pod addresses are not reachable on most clusters,
and is given its targets in a file, since Debian's build cannot discover them.
"""

import json
import socket
import urllib.parse
import urllib.request
from contextlib import contextmanager

from tests.e2e.cluster import background, until


@contextmanager
def run_prometheus(cluster, folder):
    """Gives a function that waits until a query has results, and returns their values."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    targets = folder / "targets.json"
    job = {"job_name": "pods", "file_sd_configs": [{"files": [str(targets)]}]}
    config = {"global": {"scrape_interval": "2s"}, "scrape_configs": [job]}
    (folder / "config.yaml").write_text(json.dumps(config))

    def values(expression):
        assert server.poll() is None, "Prometheus has stopped"
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        try:
            with urllib.request.urlopen(url, timeout=10) as response:
                return [float(row["value"][1]) for row in json.load(response)["data"]["result"]]
        except OSError:
            return []

    def query(expression):
        (folder / "next").write_text(json.dumps(list(_targets(cluster, proxy))))
        (folder / "next").replace(targets)
        return until(lambda: values(expression), expression)

    with (
        cluster.tunnel("proxy", "--port=0") as proxy,
        background(
            "prometheus",
            f"--config.file={folder}/config.yaml",
            f"--storage.tsdb.path={folder}/data",
            f"--web.listen-address={address}",
            "--log.level=warn",
        ) as server,
    ):
        yield query


def _targets(cluster, proxy):
    for pod in cluster.get("pods")["items"]:
        name, annotations = pod["metadata"]["name"], pod["metadata"].get("annotations", {})
        if annotations.get("prometheus.io/scrape") == "true":
            port = annotations["prometheus.io/port"]
            path = f"/api/v1/namespaces/{cluster.namespace}/pods/{name}:{port}/proxy/metrics"
            yield {"targets": [proxy], "labels": {"instance": name, "__metrics_path__": path}}
