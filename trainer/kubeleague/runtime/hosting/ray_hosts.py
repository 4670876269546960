"""Hosts the coordinator, learners and actors in Ray actors, so that they need not know of Ray."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from kubeleague.errors import KubeLeagueError
from kubeleague.games.user_code import users_traceback
from kubeleague.runtime.hosting import channel
from kubeleague.runtime.hosting.heartbeat import Heartbeat, Watchdog
from kubeleague.runtime.hosting.tuning import lower_priority, starting_up, tune_process
from kubeleague.runtime.messages import HangResponse, PeerLostError
from kubeleague.runtime.stalls import HangError, Stall
from kubeleague.runtime.worker_group import AnyCoordinator
from kubeleague.runtime.workspace import workspace
from kubeleague.spec.resources.league import MAX_PLAYERS
from kubeleague.spec.wire.code import Code
from kubeleague.spec.wire.pods import PodSettings

if TYPE_CHECKING:
    from kubeleague.runtime.actor.actor import Actor
    from kubeleague.runtime.learner.worker import LearnerWorker

CoordinatorT = TypeVar("CoordinatorT", bound=AnyCoordinator)

_COORDINATOR = "coordinator"
# Threads for actors that connect to a learner. Further calls queue inside Ray.
_SERVING_THREADS = 4
# One thread each for `run`, `stop` and `heartbeat`.
_CONTROL_THREADS = 3
_HEARTBEAT_SECONDS = 1
_DRAIN_SECONDS_IN_A_POD = 10
_UNTIL_EXIT = ExitStack()

_log = logging.getLogger(__name__)


class _Host:
    """A Ray actor that holds one coordinator, learner worker or actor, and forwards calls to it."""

    def __init__(self) -> None:
        self._stop = threading.Event()
        self._hosted: Future[Any] = Future()
        self._endpoint: channel.Endpoint | None = None

    def construct(self, build: Callable[[], Any]) -> None:
        """Not part of `__init__`, which would block heartbeats and report an error only as text."""
        try:
            with starting_up():
                self._hosted.set_result(build())
        except Exception as error:
            self._hosted.set_exception(error)

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._hosted.result(), method)(*arguments)

    def endpoint(self) -> channel.Endpoint:
        """Where `call` is served outside Ray."""
        if self._endpoint is None:
            self._endpoint = channel.serve(self.call, ray.util.get_node_ip_address())
        return self._endpoint

    def run(self, build: Callable[[], Any], threads: int) -> None:
        self.construct(build)
        tune_process(threads)
        try:
            self._hosted.result().run(self._stop)
        except KubeLeagueError:
            raise
        except Exception as error:
            raise KubeLeagueError(users_traceback(error)) from None

    def stop(self) -> None:
        self._stop.set()

    def heartbeat(self) -> Heartbeat:
        return Heartbeat.of_this_process()


def _control(method: Any, *arguments: Any) -> Any:
    """Calls a host's method on a control thread, where it does not queue behind ordinary calls."""
    return method.options(concurrency_group="control").remote(*arguments)


@contextmanager
def _as_our_errors(name: str) -> Iterator[None]:
    try:
        yield
    except RayTaskError as error:
        if isinstance(error.cause, KubeLeagueError):
            raise type(error.cause)(*error.cause.args) from None
        raise KubeLeagueError(f"{name} failed:\n{error.traceback_str}") from None
    except RayError as error:
        raise PeerLostError(f"{name} is gone: {error}") from None


class _Remote:
    """A proxy for the object in a `_Host`. Each method call blocks until its answer comes."""

    def __init__(self, name: str, host: Any) -> None:
        self._name, self._host = name, host

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)

    def _call(self, method: str, *arguments: Any) -> Any:
        with _as_our_errors(self._name):
            return ray.get(self._host.call.remote(method, *arguments))


class _MonitoredRemote(_Remote):
    """A proxy that asks the host for heartbeats while an answer is slow, and tells a `Watchdog`."""

    def __init__(self, name: str, host: Any, watchdog: Watchdog) -> None:
        super().__init__(name, host)
        self._watchdog = watchdog

    def _call(self, method: str, *arguments: Any) -> Any:
        with _as_our_errors(self._name), self._watchdog.waiting():
            answer = self._host.call.remote(method, *arguments)
            while not ray.wait([answer], timeout=_HEARTBEAT_SECONDS)[0]:
                self._watchdog.record(ray.get(_control(self._host.heartbeat)))
            return ray.get(answer)


class _RemoteLearner(_Remote):
    """A proxy for a learner worker, whose `submit` goes through a connection of its own."""

    def __init__(self, name: str, host: Any) -> None:
        super().__init__(name, host)
        caller = channel.Caller(_get(name, host.endpoint), partial(_get, name, host.heartbeat))
        self.submit = partial(caller, "submit")


def _get(name: str, method: Any) -> Any:
    with _as_our_errors(name):
        return ray.get(_control(method))


def connect_to_learner(name: str) -> Any:
    return _RemoteLearner(name, _find_host(name))


def _find_host(name: str) -> Any:
    try:
        return ray.get_actor(name)
    except ValueError:
        raise PeerLostError(f"{name} is gone") from None


def _start_host(name: str, role: str, serving_threads: int) -> Any:
    """Starts a `_Host` on this node. The host ends when this process does."""
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    threads: dict[str, Any] = {
        "max_concurrency": serving_threads,
        "concurrency_groups": {"control": _CONTROL_THREADS},
    }
    # Ray titles the process by its class, so `ps` tells the roles apart.
    host_class: Any = ray.remote(num_cpus=0, **threads)(type(role, (_Host,), {}))
    return host_class.options(name=name, scheduling_strategy=here).remote()


def start_coordinator(
    build: Callable[[], CoordinatorT], code: Code, watchdog: Watchdog, inside: str | None = None
) -> CoordinatorT:
    """The coordinator runs in a workspace under `inside`, as imported players may need `code`."""
    host = _start_host(_COORDINATOR, _COORDINATOR, serving_threads=1)
    _control(host.construct, partial(_in_workspace, build, code, inside))
    return cast(CoordinatorT, _MonitoredRemote(_COORDINATOR, host, watchdog))


def _in_workspace(build: Callable[[], AnyCoordinator], code: Code, inside: str | None) -> object:
    _UNTIL_EXIT.enter_context(workspace(code, inside))
    return build()


@dataclass(frozen=True)
class Job:
    """The role that a worker process is started with, and its place among the other workers."""

    role: Literal["learner", "actor"]
    index: int = 0
    """The worker's number among the learner processes, or among the actors of this machine."""

    learners: int | None = None
    """How many groups of shards there are. By default, as many as the manifest asks for."""

    pod: PodSettings | None = None
    has_spare_thread: bool = False


class Worker:
    """A handle that starts, monitors and stops one learner or actor process on Ray."""

    def __init__(self, name: str, job: Job, threads: int) -> None:
        """The worker's scratch folder is inside the working folder, and is removed with it."""
        self.name, self.job = name, job
        self._host = _start_host(name, job.role, _SERVING_THREADS)
        build = partial(_build_worker, name, job, str(Path.cwd()))
        self._run = _control(self._host.run, build, threads)
        self._heartbeat, self._has_warned = Heartbeat(), False
        self._response: Any = None
        self._reported_at = 0.0
        self._request_heartbeat()

    def stop(self) -> None:
        """Asks the worker to stop. A learner saves first, and a pod's actor ends its matches."""
        _control(self._host.stop)

    def has_ended(self, timeout: float = 0) -> bool:
        """Whether the worker has ended. If it ended with an error, that error is raised.

        A hung worker is killed. That raises `PeerLostError`, or `HangError` if the run must end
        too.
        """
        ended, _ = ray.wait([self._run], timeout=timeout)
        with _as_our_errors(self.name):
            ray.get(ended)
            self._check_heartbeat()
        return bool(ended)

    def _request_heartbeat(self) -> None:
        self._next_heartbeat, self._asked_at = _control(self._host.heartbeat), time.monotonic()

    def _check_heartbeat(self) -> None:
        is_due = time.monotonic() - self._asked_at >= _HEARTBEAT_SECONDS
        if is_due and ray.wait([self._next_heartbeat], timeout=0)[0]:
            self._heartbeat = ray.get(self._next_heartbeat)
            self._request_heartbeat()
        stall = self._heartbeat.stall_after(silence=time.monotonic() - self._asked_at)
        if stall is None:
            self._response, self._has_warned = None, False
            return
        response = self._report(stall)
        if response in (None, "wait") and not stall.is_over_limit:
            if response and not self._has_warned:
                _log.warning(stall.notice)
                self._has_warned = True
            return
        ray.kill(self._host)
        if response == "end" and self.job.role == "actor":
            raise HangError(stall.out_of_time_message())
        raise PeerLostError(f"{self.name}: {stall}")

    def _report(self, stall: Stall) -> HangResponse | None:
        """Reports the stall without blocking, as the coordinator may be waiting for its store.
        None until it has answered."""
        response: HangResponse | None = None
        if self._response and ray.wait([self._response], timeout=0)[0]:
            response, self._response = ray.get(self._response), None
        if not self._response and time.monotonic() - self._reported_at >= _HEARTBEAT_SECONDS:
            call = _find_host(_COORDINATOR).call
            self._response = call.remote(
                "report_hang", self.name, stall.seconds, stall.place is None
            )
            self._reported_at = time.monotonic()
        return response


def _build_worker(name: str, job: Job, folder: str) -> "LearnerWorker | Actor":
    from kubeleague.runtime.actor.actor import Actor  # Only workers import torch.
    from kubeleague.runtime.learner.worker import LearnerWorker

    coordinator: Any = _Remote(_COORDINATOR, _find_host(_COORDINATOR))
    _UNTIL_EXIT.enter_context(workspace(coordinator.config().code, inside=folder))
    if job.role == "learner":
        return LearnerWorker(
            name,
            coordinator,
            job.index,
            job.learners,
            pod=job.pod,
            address=ray.util.get_node_ip_address(),
            has_spare_thread=job.has_spare_thread,
        )
    lower_priority(shares_cores=bool(job.learners))
    # A thread for the coordinator and one for each learner. They start only as they are needed.
    background = ThreadPoolExecutor(1 + MAX_PLAYERS)
    drain = _DRAIN_SECONDS_IN_A_POD if job.pod else 0
    return Actor(
        name,
        coordinator,
        connect_to_learner,
        background,
        number=job.index,
        drain_seconds=drain,
        pod=job.pod,
    )
