"""A group of shards on `torch.distributed`, which survives the loss of any of them."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from torch import Tensor, distributed
from torch.distributed import PrefixStore  # type: ignore[attr-defined]

from kubeleague.data.group import Group
from kubeleague.data.samples import Columns
from kubeleague.runtime.learner.rendezvous import CoordinatorStore, Exchange, GroupLostError
from kubeleague.runtime.messages import Membership

LOOPBACK = "127.0.0.1"

_CONNECT_TIMEOUT = timedelta(seconds=15)
# A shard may rightly be slow, as when it saves to a bucket. The coordinator says if it is lost.
_COLLECTIVE_TIMEOUT = timedelta(minutes=30)
_SECONDS_BETWEEN_CHECKS = 0.5
_NCCL_POLL_SECONDS = 0.0001
# With this value, NCCL's watchdog aborts a failed group but lets the process live.
_NCCL_CLEAN_UP_ONLY = "2"


class ProcessGroup(Group):
    """The group of one learner process. It starts alone, and `form` connects it to the others.

    Tensors on a GPU go through NCCL if every shard has a GPU of its own. All else goes through
    gloo. An operation raises `GroupLostError` if a shard is lost, and changes no argument then.
    """

    def __init__(self, address: str, is_current: Callable[[], bool]) -> None:
        """`is_current` asks the coordinator whether the group still has the same members."""
        self._address, self._is_current = address, is_current
        self._backends: dict[str, Any] = {}
        self._seconds_waited = 0.0

    def form(self, membership: Membership, exchange: Exchange) -> None:
        """Blocks until all members have called it."""
        self.close()
        self.rank, self.size = membership.rank, len(membership.members)
        if self.size == 1:
            return
        self._store = store = CoordinatorStore(exchange)
        # The timeout for connecting must not start while another shard is still in an update.
        store.set(f"present/{self.rank}", "")
        store.wait([f"present/{rank}" for rank in range(self.size)])
        with _as_group_lost():
            self._backends["cpu"] = self._connect_gloo(store)
            if membership.has_own_gpus:
                self._backends["cuda"] = self._connect_nccl(store)

    def close(self) -> None:
        """Disconnects in the background, since an operation with a frozen shard blocks that."""
        backends, self._backends = self._backends, {}
        if backends:
            threading.Thread(target=_destroy, args=[backends], daemon=True).start()

    def take_seconds_waited(self) -> float:
        """The time in collective operations since the last call."""
        seconds, self._seconds_waited = self._seconds_waited, 0.0
        return seconds

    def all_to_all(self, messages: Sequence[Columns]) -> list[Columns]:
        if self.size == 1:
            return list(messages)
        files = [b"" if rank == self.rank else _pack(each) for rank, each in enumerate(messages)]
        sizes = self.stack([len(file) for file in files])
        sent_sizes, received_sizes = sizes[self.rank].tolist(), sizes[:, self.rank].tolist()
        sent = torch.from_numpy(np.frombuffer(bytearray().join(files), np.uint8))
        received = torch.empty(sum(received_sizes), dtype=torch.uint8)
        if sizes.any():
            options = distributed.distributed_c10d.AllToAllOptions()
            arguments = received, sent, received_sizes, sent_sizes, options
            self._run("cpu", lambda gloo: gloo.alltoall_base(*arguments))
        parts = [_unpack(part.numpy().tobytes()) for part in received.split(received_sizes)]
        parts[self.rank] = messages[self.rank]
        return parts

    def _sum(self, tensor: Tensor) -> Tensor:
        device = tensor.device if tensor.device.type in self._backends else torch.device("cpu")
        # An abandoned operation may still write to its tensor, so it gets a copy.
        total = tensor.detach().to(device, memory_format=torch.contiguous_format, copy=True)
        self._run(device.type, lambda backend: backend.allreduce([total]))
        return total.to(tensor.device)

    def _run(self, device: str, start: Callable[[Any], Any]) -> None:
        """Waits on the host, so that no result of a failed operation reaches the weights."""
        began = checked_at = time.monotonic()
        with _as_group_lost():
            work = start(self._backends[device])
            while not work.is_completed():
                if device == "cuda":  # NCCL would abort the group when a timed wait ends.
                    time.sleep(_NCCL_POLL_SECONDS)
                else:
                    with suppress(RuntimeError):
                        work.wait(timedelta(seconds=_SECONDS_BETWEEN_CHECKS))
                if time.monotonic() - checked_at >= _SECONDS_BETWEEN_CHECKS:
                    if not self._is_current():
                        raise GroupLostError("the group has changed")
                    checked_at = time.monotonic()
            work.wait()
        self._seconds_waited += time.monotonic() - began

    def _connect_gloo(self, store: CoordinatorStore) -> Any:
        gloo: Any = distributed.ProcessGroupGloo
        options = gloo._Options()
        # gloo has no authentication, so it listens only on this address.
        options._devices = [gloo.create_device(hostname=self._address)]
        options._timeout = _CONNECT_TIMEOUT
        backend = gloo(PrefixStore("gloo", store), self.rank, self.size, options)
        backend.set_timeout(_COLLECTIVE_TIMEOUT)
        return backend

    def _connect_nccl(self, store: CoordinatorStore) -> Any:
        os.environ["TORCH_NCCL_ASYNC_ERROR_HANDLING"] = _NCCL_CLEAN_UP_ONLY
        if self._address == LOOPBACK:
            os.environ["NCCL_SOCKET_IFNAME"] = "lo"
        nccl: Any = distributed.ProcessGroupNCCL
        return nccl(PrefixStore("nccl", store), self.rank, self.size, _COLLECTIVE_TIMEOUT)


@contextmanager
def _as_group_lost() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise GroupLostError(str(error)) from None


def _destroy(backends: dict[str, Any]) -> None:
    if "cuda" in backends:
        backends["cuda"].abort()
    backends.clear()


def _pack(arrays: Columns) -> bytes:
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    return safetensors.numpy.save(contiguous) if arrays else b""


def _unpack(file: bytes) -> Columns:
    return safetensors.numpy.load(file) if file else {}
