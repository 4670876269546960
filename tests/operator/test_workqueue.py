import asyncio
from itertools import pairwise

from kubeleague_operator.resources import Key
from kubeleague_operator.workqueue import Requeue, WorkQueue

A, B = Key("League", "games", "a"), Key("League", "games", "b")


def passes(sync, keys):
    """Runs a queue until it has been idle for a while. `sync` also gets the queue and the log."""
    log = []

    async def logged(key):
        log.append((key, asyncio.get_running_loop().time()))
        return await sync(key, queue, log)

    async def main():
        workers = [asyncio.create_task(queue.work()) for _ in range(3)]
        for key in keys:
            queue.add(key)
        seen = None
        while seen != len(log):
            seen = len(log)
            await asyncio.sleep(0.3)
        for worker in workers:
            worker.cancel()

    queue = WorkQueue(logged, first_backoff=0.02)
    asyncio.run(main())
    return log


def test_a_key_that_waits_is_held_once():
    async def sync(key, queue, log):
        return None

    assert [key for key, _ in passes(sync, [A, B, A, A])] == [A, B]


def test_changes_during_a_pass_get_one_more_pass_after_it():
    order = []

    async def sync(key, queue, log):
        order.append("start")
        if len(log) == 1:
            queue.add(key)
            queue.add(key)
        await asyncio.sleep(0.01)
        order.append("end")

    passes(sync, [A])
    assert order == ["start", "end", "start", "end"]


def test_a_pass_can_ask_for_the_next():
    async def sync(key, queue, log):
        return Requeue(0.01) if len(log) < 3 else Requeue()

    assert len(passes(sync, [A])) == 3


def test_failures_are_tried_again_ever_later():
    async def sync(key, queue, log):
        if len(log) == 1:
            raise RuntimeError("a bug")
        return Requeue(failed=len(log) < 4)

    gaps = [later - earlier for (_, earlier), (_, later) in pairwise(passes(sync, [A]))]
    for gap, least in zip(gaps, [0.019, 0.039, 0.079], strict=True):
        assert gap >= least
