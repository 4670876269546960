"""Sets a worker's process up for hours of arithmetic on small batches."""

import ctypes
import gc
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


@contextmanager
def starting_up() -> Iterator[None]:
    """What is made meanwhile stays for good, so the collector need not search it, now or later."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def lower_priority() -> None:
    """On a shared core, whatever holds a learner up holds all of its actors up too."""
    os.nice(4)  # Ray's workers begin at 15, so this is as low as it goes.


def tune_process(threads: int) -> None:
    import torch  # Only workers need it.

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Adam's moments decay into them, and they are slow.
    if platform.libc_ver()[0] == "glibc":
        # It then reuses a batch's buffers, rather than mapping and zeroing new ones for each.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**28)
