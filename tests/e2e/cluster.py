"""kubectl and helm, bound to the cluster that the user named."""

import json
import re
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Far above what anything takes: it only keeps a broken run from hanging.
PATIENCE_SECONDS = 240


def until(probe, awaited):
    """The first true value that `probe` gives."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := probe()):
        if time.monotonic() > deadline:
            pytest.fail(f"gave up waiting for {awaited}")
        time.sleep(1)
    return value


def run(*command, stdin=None, check=True, env=None):
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=env)
    assert not (check and done.returncode), f"{command} failed: {done.stderr}"
    return done


@contextmanager
def background(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@dataclass(frozen=True)
class Cluster:
    context: str
    namespace: str

    def command(self, *arguments):
        return ["kubectl", "--context", self.context, "--namespace", self.namespace, *arguments]

    def kubectl(self, *arguments, **options):
        return run(*self.command(*arguments), **options)

    def helm(self, *arguments):
        return run("helm", "--kube-context", self.context, "-n", self.namespace, *arguments)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", *arguments, "-o", "json").stdout)

    def apply(self, manifest, **options):
        return self.kubectl("apply", "-f", "-", stdin=json.dumps(manifest), **options)

    def offers(self, resource):
        nodes = self.get("nodes")["items"]
        return any(resource in node["status"]["allocatable"] for node in nodes)

    @contextmanager
    def tunnel(self, *arguments):
        """Runs `kubectl proxy` or `kubectl port-forward`, and gives its address on loopback."""
        with background(*self.command(*arguments), stdout=subprocess.PIPE) as process:
            yield re.search(r"127\.0\.0\.1:\d+", process.stdout.readline())[0]
