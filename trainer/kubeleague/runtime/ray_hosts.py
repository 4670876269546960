"""Runs coordinator, learners and actors as Ray actors. They themselves know nothing of Ray."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from kubeleague.errors import KubeLeagueError
from kubeleague.games.user_code import users_traceback
from kubeleague.runtime.coordinator import Coordinator
from kubeleague.runtime.messages import PeerLostError
from kubeleague.runtime.workspace import workspace

if TYPE_CHECKING:
    from kubeleague.runtime.actor import Actor
    from kubeleague.runtime.learner import Learner

_COORDINATOR = "coordinator"
# Threads for actors that wait for room in a learner's queue. Further calls queue inside Ray.
_SERVING_THREADS = 16
_UNTIL_EXIT = ExitStack()


class _Host:
    def __init__(self, build: Callable[[], Any]) -> None:
        self._stop = threading.Event()
        # An error in a Ray actor's constructor would reach the caller only as text.
        self._guest: Future[Any] = Future()
        try:
            self._guest.set_result(build())
        except Exception as error:
            self._guest.set_exception(error)

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._guest.result(), method)(*arguments)

    def run(self, threads: int) -> None:
        import torch

        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)  # Adam's moments decay into them, and they are slow.
        try:
            self._guest.result().run(self._stop)
        except KubeLeagueError:
            raise
        except Exception as error:
            raise KubeLeagueError(users_traceback(error)) from None

    def stop(self) -> None:
        self._stop.set()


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
    """Calls the methods of what a host holds, and waits for their answers."""

    def __init__(self, name: str, host: Any) -> None:
        self._name, self._host = name, host

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._call, method)

    def _call(self, method: str, *arguments: Any) -> Any:
        with _as_our_errors(self._name):
            return ray.get(self._host.call.remote(method, *arguments))


def _connect(name: str) -> Any:
    try:
        return _Remote(name, ray.get_actor(name))
    except ValueError:
        raise PeerLostError(f"{name} is gone") from None


def _host(name: str, build: Callable[[], Any], **options: Any) -> Any:
    """On this node, and only for as long as this process lives."""
    here = NodeAffinitySchedulingStrategy(ray.get_runtime_context().get_node_id(), soft=False)
    host_class = ray.remote(num_cpus=0, **options)(_Host)
    return host_class.options(name=name, scheduling_strategy=here).remote(build)


def start_coordinator(build: Callable[[], Coordinator]) -> Coordinator:
    return cast(Coordinator, _Remote(_COORDINATOR, _host(_COORDINATOR, build)))


class Worker:
    """A learner of `player`, or without one an actor."""

    def __init__(self, name: str, player: str | None, threads: int, number: int | None) -> None:
        """`number` counts a local run's workers, and is None in a pod. Its scratch folder lies in
        the working folder, so that whoever made that removes it."""
        self.name, self.player = name, player
        build = partial(_worker, name, player, number, str(Path.cwd()))
        self._host = _host(
            name, build, max_concurrency=_SERVING_THREADS, concurrency_groups={"control": 2}
        )
        self._run = self._host.run.options(concurrency_group="control").remote(threads)

    def stop(self) -> None:
        """A learner saves first."""
        self._host.stop.options(concurrency_group="control").remote()

    def has_ended(self, timeout: float = 0) -> bool:
        """Raises what ended it, if that was an error."""
        ended, _ = ray.wait([self._run], timeout=timeout)
        with _as_our_errors(self.name):
            ray.get(ended)
        return bool(ended)


def _worker(name: str, player: str | None, number: int | None, folder: str) -> "Learner | Actor":
    from kubeleague.runtime.actor import Actor  # Only workers import torch.
    from kubeleague.runtime.learner import Learner

    coordinator = _connect(_COORDINATOR)
    setup = coordinator.setup()
    _UNTIL_EXIT.enter_context(workspace(setup.code, inside=folder))
    if player:
        return Learner(name, player, coordinator, in_pod=number is None)
    background = ThreadPoolExecutor(1 + len(setup.spec.learning_players))
    return Actor(name, coordinator, _connect, background, number=number or 0)
