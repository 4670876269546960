"""Shards in threads of this process, which are connected by gloo like those in pods."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from kubeleague.runtime.actor.actor import Actor
from kubeleague.runtime.coordinator.coordinator import Coordinator
from kubeleague.runtime.learner.process_group import LOOPBACK, ProcessGroup
from kubeleague.runtime.learner.worker import LearnerWorker
from kubeleague.runtime.messages import Membership, PeerLostError
from kubeleague.store.record import WriterId
from tests.support.waiting import wait_for


def on_shards(size, work, address=LOOPBACK):
    """The results of `work(group)` on each of `size` shards."""
    values, all_done = {}, threading.Barrier(size, timeout=30)

    def exchange(new):
        values.update(new)
        return dict(values)

    def run(rank):
        with closing(ProcessGroup(address, lambda: not all_done.broken)) as group:
            group.form(Membership(1, rank, tuple(range(size)), has_own_gpus=False), exchange)
            try:
                result = work(group)
            except BaseException:
                all_done.abort()
                raise
            all_done.wait()
            return result

    with ThreadPoolExecutor(size) as threads:
        return list(threads.map(run, range(size)))


class Killed(BaseException):
    pass


class OneCallAtATime:
    """The coordinator as one worker sees it. A killed or frozen worker stops at its next call."""

    def __init__(self, coordinator, lock):
        self._coordinator, self._lock = coordinator, lock
        self.is_killed, self.may_run = False, threading.Event()
        self.may_run.set()

    def check(self):
        self.may_run.wait()
        if self.is_killed:
            raise Killed

    def __getattr__(self, method):
        def call(*arguments):
            self.check()
            with self._lock:
                return getattr(self._coordinator, method)(*arguments)

        return call


class ShardedLeague:
    """A coordinator with some actors and all its learner processes, each in a thread."""

    def __init__(self, config, store, actors=2):
        self._hosted = Coordinator(config, str(store), WriterId.of_this_process(), True)
        self._lock, self._stop, self._threads = threading.Lock(), threading.Event(), []
        self._pool, self.workers, self._links = ThreadPoolExecutor(32), {}, {}
        self.coordinator = OneCallAtATime(self._hosted, self._lock)
        for index in range(config.spec.learner_pods):
            self.start_shard(index)
        for number in range(actors):
            actor = Actor(f"actor-{number}", self.coordinator, self._connect, self._pool)
            self._threads.append(self._pool.submit(actor.run, self._stop))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop.set()
        for link in self._links.values():
            link.may_run.set()
        for worker in list(self.workers.values()):
            abandon(worker)
        self._pool.shutdown()

    def start_shard(self, index):
        name = f"shard-{index}-{len(self._links)}"
        self._links[name] = link = OneCallAtATime(self._hosted, self._lock)

        def run():
            self.workers[name] = worker = LearnerWorker(name, link, index, None, address=LOOPBACK)
            try:
                with suppress(Killed):
                    worker.run(self._stop)
            finally:
                abandon(self.workers.pop(name))

        self._threads.append(self._pool.submit(run))
        return name

    def kill(self, name, *, freezes=False):
        """It stops inside its next collective. A frozen shard's connections stay open."""
        link, group = self._links[name], self.workers[name]._shard.group
        link.is_killed, run = True, group._run
        if freezes:
            link.may_run.clear()
        group._run = lambda *arguments: link.check() or run(*arguments)
        self.coordinator.remove_worker(name)

    def wait_until(self, condition):
        """Returns the first progress that meets the condition. It raises a worker's error."""

        def check():
            for thread in self._threads:
                if thread.done():
                    thread.result()
            progress = self.coordinator.progress()
            return condition(progress) and progress

        return wait_for(check)

    def _connect(self, name):
        if name not in self.workers:
            raise PeerLostError(f"{name} is gone")
        return self.workers[name]


def abandon(worker):
    for learner in worker._learners.values():
        learner.host.close()
    if worker._shard and worker._coordinator.is_killed:
        worker._shard.group.close()
