"""Sets a worker's process up for hours of arithmetic on small batches."""

import ctypes
import gc
import platform

import torch

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def tune_process(threads: int) -> None:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # Adam's moments decay into them, and they are slow.
    gc.freeze()  # The collector need not search the libraries' objects again and again.
    if platform.libc_ver()[0] == "glibc":
        # It then reuses a batch's buffers, rather than mapping and zeroing new ones for each.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 2**25)
        mallopt(_M_TRIM_THRESHOLD, 2**28)
