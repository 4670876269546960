"""The samples a second that one shard can take in, from simulated actors.

The shard is a real learner process on Ray, whose gradient steps take no time. It still queues and
joins the samples, and publishes weights. The actors are threads of this process. They send Connect
Four samples as fast as the shard answers, in messages of the size that it asks for.
"""

import argparse
import functools
import os
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

import kubeleague
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.hosting.heartbeat import Watchdog
from kubeleague.runtime.hosting.quiet_ray import local_ray
from kubeleague.runtime.local.run import prepare
from kubeleague.runtime.messages import ActorReport, ActorResults
from kubeleague.store.record import WriterId

WARM_UP_SECONDS, BATCH_PER_ACTOR = 4, 8192


class InstantTrainer(kubeleague.RolloutTrainer):
    def update(self, network, samples):
        raise AssertionError("`step` does not call it")

    def step(self, batch):
        self.updates += 1
        self.samples += len(batch[0]["seat"])
        return {}


class Instant(kubeleague.Algorithm):
    def __init__(self, batch_size):
        self.batch_size = batch_size

    def collector(self, networks, context):
        return kubeleague.RolloutCollector(networks, context)

    def trainer(self, networks, context):
        return InstantTrainer(networks, context, self.batch_size)


@functools.cache
def rollout(count):
    random = np.random.default_rng(0)
    return {
        "observation/": random.integers(2, size=(count, 126), dtype=np.uint8),
        "mask/": np.ones((count, 7), bool),
        "action/": np.zeros((count, 1), np.uint8),
        "seat": np.zeros(count, np.int16),
        "log_prob": np.zeros(count, np.float32),
        "value": np.zeros(count),
        "advantage": np.zeros(count),
    }


def send(name, coordinator, connect, over):
    report = ActorReport(name, ActorResults(0, {}, [], {}, {}), 0, {})
    while not (address := coordinator.report(report).learners.get("main")):
        time.sleep(0.2)
    learner = connect(address.name)
    answer, reported_at = learner.connect("main", address.incarnation), time.monotonic()
    while not over.is_set():
        batch = rollout(answer.reply) | {"update": np.full(answer.reply, answer.update, np.int32)}
        answer = learner.submit("main", address.incarnation, {0: batch}, answer.update)
        if time.monotonic() - reported_at > 5:
            coordinator.keep_alive(name)
            reported_at = time.monotonic()
    return answer.reply


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actors", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()
    params = f"{{batch_size: {BATCH_PER_ACTOR * options.actors}}}"
    own = f"algorithm: {{name: 'python:benchmarks.intake:Instant', params: {params}}}"
    with tempfile.TemporaryDirectory() as store, local_ray(workers=2):
        from kubeleague.runtime.hosting import ray_hosts

        manifest, player = Path(__file__).with_name("selfplay.yaml"), f"{{name: main, {own}}}"
        config = prepare(manifest, store, False, [f"spec.players=[{player}]"]).config
        os.chdir(store)  # The workers make their scratch folders in the working folder.
        build = functools.partial(Coordinator, config, store, WriterId.of_this_process(), False)
        coordinator = ray_hosts.start_coordinator(build, config.code, Watchdog())
        worker = ray_hosts.Worker("learner", ray_hosts.Job("learner"), threads=1)
        over = threading.Event()
        with ThreadPoolExecutor(options.actors) as threads:
            actors = [
                threads.submit(
                    send, f"actor-{number}", coordinator, ray_hosts.connect_to_learner, over
                )
                for number in range(options.actors)
            ]
            while not (coordinator.progress().updates or worker.has_ended(0.2)):
                pass
            time.sleep(WARM_UP_SECONDS)
            children = psutil.Process().children(recursive=True)
            shard = next(p for p in children if p.cmdline()[0].startswith("ray::learner"))

            def read():
                samples = coordinator.progress().learners[0].samples
                return np.array([samples, time.monotonic(), sum(shard.cpu_times()[:2])])

            before = read()
            time.sleep(options.seconds)
            samples, seconds, busy = read() - before
            over.set()
        print(
            f"{samples / seconds / 1e6:.2f}M samples/s with {busy / seconds:.0%} of a core, or "
            f"{samples / busy / 1e6:.2f}M for each second of a core, in messages of "
            f"{actors[0].result():,}"
        )


if __name__ == "__main__":
    main()
