"""What a call through Ray costs the process that answers it, by the size of the answer."""

import time

from kubeleague.runtime.hosting.heartbeat import Watchdog
from kubeleague.runtime.hosting.quiet_ray import local_ray
from kubeleague.spec.wire.code import Code

CALLS = 1000


class Answerer:
    def answer(self, size):
        return bytes(size)

    def cpu_seconds(self):
        return time.process_time()


if __name__ == "__main__":
    with local_ray(workers=1):
        from kubeleague.runtime.hosting.ray_hosts import start_coordinator

        answerer = start_coordinator(Answerer, Code(), Watchdog())
        for size in (10, 400_000):
            before = answerer.cpu_seconds()
            for _ in range(CALLS):
                answerer.answer(size)
            print(f"{size:,} bytes: {(answerer.cpu_seconds() - before) / CALLS * 1000:.1f} ms")
