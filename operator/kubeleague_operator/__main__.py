"""Starts the operator: `python -m kubeleague_operator`."""

import argparse
import asyncio
import logging
import signal
import sys

import aiohttp
import prometheus_client
from yarl import URL

from kubeleague.spec.wire.pods import any_address
from kubeleague_operator import metrics
from kubeleague_operator.api import Api
from kubeleague_operator.children.pods import PodDefaults
from kubeleague_operator.reconciling.controller import RunController
from kubeleague_operator.sweeps.controller import sync_sweep
from kubeleague_operator.watches import wait_for_crds, watch
from kubeleague_operator.workqueue import WorkQueue

# Each worker has one request open at a time, so this also caps the load on the API server.
_WORKERS = 16
_RECURSION_LIMIT = 25_000


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(__package__, description="Runs KubeLeague's resources.")
    add = parser.add_argument
    add("--trainer-image", required=True, help="the image of a League that names none")
    add("--image-pull-policy", choices=["Always", "IfNotPresent", "Never"], default="IfNotPresent")
    add("--image-pull-secret", action="append", default=[], help="may be repeated")
    add("--network-policies", action=argparse.BooleanOptionalAction, default=True)
    add("--user-ids", action=argparse.BooleanOptionalAction, default=True, help="set them in pods")
    add("--status-seconds", type=int, default=PodDefaults.status_seconds, help="between refreshes")
    add("--pod-ip", default="", help="decides whether it listens on IPv4 (the default) or on IPv6")
    add("--namespace", help="the only namespace to serve (default: all)")
    add("--health-port", type=int, default=8080)
    add("--metrics-port", type=int, default=9090)
    return parser.parse_args()


async def _operate(arguments: argparse.Namespace) -> None:
    defaults = PodDefaults(
        arguments.trainer_image,
        arguments.image_pull_policy,
        tuple(arguments.image_pull_secret),
        arguments.network_policies,
        arguments.user_ids,
        arguments.status_seconds,
    )
    async with Api.connect() as api, aiohttp.ClientSession() as http, asyncio.TaskGroup() as tasks:
        runs = RunController(api, http, defaults)
        queue = WorkQueue(
            lambda key: sync_sweep(api, key) if key.kind == "Sweep" else runs.sync(key)
        )
        metrics.QUEUE_DEPTH.set_function(lambda: queue.depth)
        workers = [tasks.create_task(queue.work()) for _ in range(_WORKERS)]
        await wait_for_crds(api)
        health = URL.build(
            scheme="http", host=any_address(arguments.pod_ip), port=arguments.health_port
        )
        await watch(queue.add, api, arguments.namespace, str(health / "healthz"))
        for worker in workers:
            worker.cancel()


def main() -> None:
    arguments = _parse_arguments()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    for chatty in ("kopf.objects", "aiohttp.access"):  # They log every watch event and probe.
        logging.getLogger(chatty).setLevel(logging.WARNING)
    # The API server accepts JSON 10,000 levels deep, and kopf's copy takes two frames per level.
    sys.setrecursionlimit(_RECURSION_LIMIT)
    # PID 1 ignores a signal that has no handler, and kopf sets its own only once it runs.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    prometheus_client.start_http_server(arguments.metrics_port, any_address(arguments.pod_ip))
    asyncio.run(_operate(arguments))


if __name__ == "__main__":
    main()
