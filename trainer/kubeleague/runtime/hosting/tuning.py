"""Tunes a worker's process for hours of arithmetic on small batches."""

import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3

# torch reads this as it is imported. Without it, torch sends some products on a GPU to Triton,
# which fails on a machine that has no C compiler.
TORCH_ENVIRONMENT = {"TORCH_DISABLE_NATIVE_JIT": "1"}


@contextmanager
def starting_up() -> Iterator[None]:
    """Objects made at start-up live for ever, so the garbage collector is told to skip them."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def lower_priority(*, shares_cores: bool) -> None:
    """Lets learners go first on a shared core, since a delayed learner delays all its actors."""
    os.nice(4)  # Ray's workers start with niceness 15, so this is the lowest priority.
    if shares_cores and sys.platform == "linux":
        # With niceness alone, a thread that wakes up still waits for the end of a time slice.
        with suppress(OSError):  # Sandboxes such as gVisor lack this policy.
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def tune_process(threads: int) -> None:
    import torch  # Only workers need it.

    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Adam's moments decay into denormals, which are slow.
    if platform.libc_ver()[0] == "glibc":
        # With these thresholds, malloc reuses a batch's buffers instead of mapping new ones.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**28)
