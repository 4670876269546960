"""Starts Ray so that it talks only to its own nodes. Never start Ray in another way.

By default, Ray's head queries cloud metadata addresses, even with usage statistics off.
"""

import json
import logging
import os
import secrets
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

from kubeleague.errors import KubeLeagueError
from kubeleague.runtime.hosting.reaper import Reaper
from kubeleague.runtime.hosting.tuning import TORCH_ENVIRONMENT
from kubeleague.spec.wire.pods import RAY_PORT

NAMESPACE = "kubeleague"
_JOIN_SECONDS = 120
# Ray's command imports all of Ray Serve for a subcommand, which doubles the time that it takes to
# start. It goes on without that subcommand if the import fails.
_RAY_COMMAND = """
import sys
sys.modules["ray.serve"] = None
from ray.scripts.scripts import main
main()
"""

# Unless this resource is set, Ray asks Google's metadata address about TPUs.
_RESOURCES = {"TPU": 0.0}

_EVERYWHERE = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1",
    "RAY_IGNORE_UNHANDLED_ERRORS": "1",
    "RAY_COLOR_PREFIX": "0",
    "RAY_DEDUP_LOGS": "0",
    # Nothing reads Ray's own metrics and task events, and they cost a share of every call.
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    # Most rollouts and weights then travel inside their call, which is cheaper than shared memory.
    "RAY_max_direct_call_object_size": str(4 * 2**20),
    # Each worker raises this to its own share of the cores.
    "OMP_NUM_THREADS": "1",
    # An actor has one core, but JAX would start a thread for each core of the machine.
    "PJRT_NPROC": "1",
    **TORCH_ENVIRONMENT,
    # Freed memory is returned at once, or else a long run would stay at its peak use. The first two
    # are for glibc, and the last is for the jemalloc of Ray's daemons.
    "MALLOC_MMAP_THRESHOLD_": str(2**17),
    "MALLOC_ARENA_MAX": "2",
    "MALLOC_CONF": "narenas:1,tcache:false,dirty_decay_ms:0,muzzy_decay_ms:0",
}

_IN_A_POD = {
    "RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S": "0",
    # On the defaults, a lost node or head goes unnoticed for a minute.
    "RAY_health_check_period_ms": "1000",
    "RAY_health_check_timeout_ms": "2000",
    "RAY_health_check_failure_threshold": "5",
    "RAY_gcs_rpc_server_reconnect_timeout_s": "10",
    # The kubelet enforces memory limits. Ray would kill a worker for what the whole node uses.
    "RAY_memory_monitor_refresh_ms": "0",
}

# Ray reads its token once in a process's life, so every local run of this process shares one.
_LOCAL_TOKEN = secrets.token_hex(32)


@contextmanager
def local_ray(workers: int) -> Iterator[None]:
    """Starts a private Ray instance on loopback, which leaves no files or processes behind."""
    variables = {"RAY_AUTH_TOKEN": _LOCAL_TOKEN, "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    with (
        mock.patch.dict(os.environ, _EVERYWHERE | variables),
        # The user's TMPDIR is not used, since the paths of Ray's sockets must stay short.
        tempfile.TemporaryDirectory(
            prefix="kubeleague-", dir="/tmp", ignore_cleanup_errors=True
        ) as scratch,
        Reaper(scratch) as reaper,
    ):
        import ray
        from ray._private import node, ray_constants

        if ray.is_initialized():
            raise KubeLeagueError(
                "this process is connected to a Ray already, but a league needs its own; "
                "call ray.shutdown() first, or run with serial=True"
            )
        try:
            # Ray reads these two as it is imported, which the caller may have done before.
            with (
                mock.patch.multiple(
                    ray_constants, ENABLE_RAY_CLUSTER=False, RAY_ENABLE_UV_RUN_RUNTIME_ENV=False
                ),
                mock.patch.object(node.Node, "start_log_monitor"),
            ):
                _start_head(
                    num_cpus=workers,
                    object_store_memory=2**30,
                    log_to_driver=False,
                    _temp_dir=scratch,
                )
            reaper.stop_tracking()
            yield
        finally:
            ray.shutdown()


def prepare_pod(token: str) -> None:
    """Call this before anything imports Ray."""
    os.environ.update(_EVERYWHERE | _IN_A_POD | {"RAY_AUTH_TOKEN": token})
    # When this file exists, Ray does not query the metadata addresses to identify its cloud.
    (Path.home() / "ray_bootstrap_config.yaml").write_text("{}")


def start_pod_head(address: str, cpus: int, object_store_bytes: int) -> None:
    os.environ["RAY_GCS_SERVER_PORT"] = str(RAY_PORT)
    _start_head(num_cpus=cpus, object_store_memory=object_store_bytes, _node_ip_address=address)


def join_pod_head(head: str, name: str, address: str, cpus: int, object_store_bytes: int) -> None:
    import ray

    head_address = f"[{head}]:{RAY_PORT}" if ":" in head else f"{head}:{RAY_PORT}"
    options: Mapping[str, object] = {
        "address": head_address,
        "node-name": name,
        "node-ip-address": address,
        "num-cpus": cpus,
        "num-gpus": 0,
        "object-store-memory": object_store_bytes,
        "resources": json.dumps(_RESOURCES),
    }
    flags = [f"--{flag}={value}" for flag, value in options.items()]
    command = [sys.executable, "-c", _RAY_COMMAND, "start", *flags]
    # The output is not piped, since Ray's daemons would hold the pipe open.
    started = subprocess.run(command, stdout=subprocess.DEVNULL, timeout=_JOIN_SECONDS, check=False)
    if started.returncode:
        raise KubeLeagueError(f"cannot join Ray at {head_address}; the pod's log has the cause")
    ray.init(
        head_address, namespace=NAMESPACE, logging_level=logging.ERROR, _node_ip_address=address
    )


def lost_pods() -> list[str]:
    """The names of the pods that joined Ray, and that the head no longer hears from."""
    import ray

    return sorted(node["NodeName"] for node in ray.nodes() if not node["Alive"])


def _start_head(**options: Any) -> None:
    import ray
    from ray._private import node, services

    # The metadata query runs in the API server, which is not needed, and the monitor is only for
    # autoscaling. `patch` raises if a later Ray removes one of these names.
    with (
        mock.patch.object(services, "start_api_server", return_value=(None, None)),
        mock.patch.object(node.Node, "start_monitor"),
    ):
        ray.init(
            address="local",
            namespace=NAMESPACE,
            include_dashboard=False,
            num_gpus=0,
            resources=_RESOURCES,
            logging_level=logging.ERROR,
            **options,
        )
