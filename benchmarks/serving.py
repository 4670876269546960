"""The memory that `kubeleague serve` takes for large bodies: `python -m benchmarks.serving`.

It prints how far the server's peak resident memory rises over that after one small call.
"""

import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gymnasium
import numpy as np
import urllib3

import kubeleague

BODY_BYTES = 30_000_000
SHAPE = (40, 40, 3)


class Pictures(gymnasium.Env):  # type: ignore[type-arg]
    observation_space = gymnasium.spaces.Box(0, 255, SHAPE, np.uint8)
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, **_: object) -> tuple[object, dict[str, object]]:
        return np.zeros(SHAPE, np.uint8), {}

    def step(self, action: int) -> tuple[object, float, bool, bool, dict[str, object]]:
        return np.zeros(SHAPE, np.uint8), float(action), True, False, {}


def filled(item: bytes, around: bytes = b'{"requests":[%b]}', size: int = BODY_BYTES) -> bytes:
    return around % b",".join([item] * max(1, size // (len(item) + 1)))


def peak_bytes(pid: int) -> int:
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])


def measure(store: str, warm_up: bytes, bodies: list[bytes]) -> str:
    command = [sys.executable, "-m", "kubeleague", "serve", store, "--port=0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            (url,) = re.findall(r"http://[\d.:]+\d", server.stderr.readline())

            def post(body: bytes) -> int:
                headers = {"Content-Type": "application/json"}
                return urllib3.request(
                    "POST", f"{url}/act", body=body, headers=headers, timeout=300
                ).status

            post(warm_up)
            before = peak_bytes(server.pid)
            with ThreadPoolExecutor(len(bodies)) as callers:
                statuses = set(callers.map(post, bodies))
            rise = peak_bytes(server.pid) - before
        finally:
            server.terminate()
    return f"{statuses}, {rise / 1e6:.0f} MB, {rise / len(bodies[0]):.1f} times one body"


def main() -> None:
    picture = json.dumps({"observation": np.zeros(SHAPE, int).tolist()}, separators=(",", ":"))
    lists = filled(b"[]", b'{"requests":[{"observation":[%b]}]}')
    cases = {
        "pictures": [filled(picture.encode())],
        "empty lists": [lists],
        "empty lists, from 8 callers at once": [lists] * 8,
    }
    spec = {
        "game": {"name": "python:benchmarks.serving:Pictures"},
        "stop": {"steps": 1},
        "evaluation": {"matches": 0},
        "ratings": {"minMatches": 1},
    }
    league = {"apiVersion": "kubeleague.dev/v1alpha1", "kind": "League", "spec": spec}
    with tempfile.TemporaryDirectory() as store:
        kubeleague.run(league | {"metadata": {"name": "pictures"}}, store, serial=True)
        for name in sys.argv[1:] or cases:
            print(f"{name}: {measure(store, filled(picture.encode(), size=1), cases[name])}")


if __name__ == "__main__":
    main()
