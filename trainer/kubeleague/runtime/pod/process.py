"""PID 1 of every pod of a League or a Tournament."""

import logging
import os
import signal
import sys
import time
import traceback
from functools import partial
from pathlib import Path
from typing import NoReturn

import urllib3

from kubeleague.errors import InputError, KubeLeagueError
from kubeleague.runtime.coordinator.coordinator import SupersededError
from kubeleague.runtime.hosting import quiet_ray
from kubeleague.runtime.pod.api import Head, PodApi, versions
from kubeleague.runtime.pod.store_size import StoreSize
from kubeleague.runtime.signals import stop_requests
from kubeleague.runtime.stalls import HangError, end_on_stall
from kubeleague.runtime.telemetry.metrics import serve_metrics
from kubeleague.runtime.telemetry.progress_line import ProgressLog
from kubeleague.runtime.workspace import workspace
from kubeleague.spec.redaction import without_secrets
from kubeleague.spec.wire import pods
from kubeleague.spec.wire.code import Code
from kubeleague.store.reader import open_backend

_POLL_SECONDS = 0.5
_SAVE_SECONDS = 15
_TERMINATION_LOG = Path("/dev/termination-log")
# The kubelet keeps only about this much of a message, and the end of a traceback matters most.
_TERMINATION_BYTES = 4000

log = logging.getLogger("kubeleague")


class LostHeadError(KubeLeagueError):
    """A worker has lost its coordinator. The operator does not count that as a failure."""

    exit_status = pods.LOST_HEAD_STATUS


class Pod:
    """The main process of a pod. It runs the pod's role: coordinator, learner, actor or reader."""

    def __init__(self, settings: pods.PodSettings) -> None:
        self._settings = settings
        self._token = os.environ[pods.TOKEN_VARIABLE]
        self._address = os.environ[pods.POD_IP_VARIABLE]
        self._name = os.environ[pods.POD_NAME_VARIABLE]
        self._any_address = pods.any_address(self._address)

    def run(self) -> None:
        if self._settings.role == "reader":
            self._serve_store()
        quiet_ray.prepare_pod(self._token)
        if self._settings.role == "coordinator":
            self._coordinate()
        else:
            with workspace(Code()):
                self._work()

    def _serve_store(self) -> NoReturn:
        assert self._settings.store is not None
        api = PodApi(self._token, head=None, store=open_backend(self._settings.store))
        api.ready = True
        api.serve(self._any_address, pods.API_PORT)
        while True:
            signal.pause()

    def _coordinate(self) -> None:
        from kubeleague.runtime.pod.coordinator import run_coordinator

        settings = self._settings
        assert settings.store is not None
        head = Head(epoch=settings.epoch, address=self._address, versions=versions())
        api = PodApi(self._token, head, open_backend(settings.store))
        api.serve(self._any_address, pods.API_PORT)
        log.info("Waiting for the settings.")
        while api.settings is None:
            time.sleep(_POLL_SECONDS / 10)
        end_on_stall(partial(_end, KubeLeagueError.exit_status))
        coordinator, offer_settings = run_coordinator(
            settings, api.settings, self._address, api.watchdog
        )
        progress_log, lost = ProgressLog(log.info), list[str]()
        size = StoreSize(settings.store)
        with (
            stop_requests() as stop,
            serve_metrics(self._any_address, pods.METRICS_PORT) as metrics,
        ):
            while True:
                if halting := stop.is_set():
                    coordinator.halt(_SAVE_SECONDS)
                refusal = offer_settings(api.settings)
                with api.watchdog.waiting():
                    lost_before, lost = lost, quiet_ray.lost_pods()
                for name in set(lost).difference(lost_before):
                    coordinator.remove_worker(name)
                updates = {"refusal": refusal, "lost_pods": lost}
                progress = coordinator.progress().model_copy(update=updates)
                progress.store_bytes = size.bytes_at(progress.stage)
                api.progress = metrics.progress = progress
                api.ready = True
                progress_log.show(progress)
                if halting and progress.stage in ("finished", "halted"):
                    return
                time.sleep(_POLL_SECONDS)

    def _work(self) -> None:
        from kubeleague.runtime.hosting.ray_hosts import Job, Worker

        settings = self._settings
        api = PodApi(self._token, head=None)
        api.serve(self._any_address, pods.API_PORT)
        head = self._await_head()
        try:
            quiet_ray.join_pod_head(
                head.address, self._name, self._address, settings.cpus, settings.object_store_bytes
            )
            job = (
                Job("learner", settings.index, pod=settings)
                if settings.role == "learner"
                else Job("actor", pod=settings)
            )
            worker = Worker(self._name, job, settings.cpus)
            with stop_requests() as stop:
                api.ready = True
                log.info("Joined the coordinator at %s.", head.address)
                while not stop.wait(_POLL_SECONDS):
                    worker.has_ended()
                worker.stop()
                worker.has_ended(_SAVE_SECONDS)
        except HangError as error:  # The stall timeout has passed, so a retry would not help.
            raise InputError(str(error)) from None
        except SupersededError as error:
            raise LostHeadError(str(error)) from None
        except (KubeLeagueError, ConnectionError) as error:
            if self._ask_head() != head:
                raise LostHeadError(f"lost the coordinator: {error}") from None
            raise

    def _await_head(self) -> Head:
        log.info("Waiting for the coordinator at %s.", self._settings.head)
        while (head := self._ask_head()) is None:
            time.sleep(_POLL_SECONDS)
        for name, version in versions().items():
            if head.versions[name] != version:
                raise InputError(
                    f"spec.{self._settings.role}s.image: it has {name} {version}, but the "
                    f"coordinator's has {head.versions[name]}; they must be the same"
                )
        return head

    def _ask_head(self) -> Head | None:
        """The address and versions of this epoch's coordinator, or None if it does not answer. DNS
        may still point at the previous epoch's."""
        url = f"http://{self._settings.head}:{pods.API_PORT}{pods.HEAD_PATH}"
        # A connection that stayed open could lead to a pod that the Service no longer selects.
        headers = {"Authorization": f"Bearer {self._token}", "Connection": "close"}
        try:
            response = urllib3.request("GET", url, headers=headers, timeout=2, retries=False)
        except urllib3.exceptions.HTTPError:
            return None
        head = Head.model_validate_json(response.data) if response.status == 200 else None
        return head if head and head.epoch == self._settings.epoch else None


def main() -> NoReturn:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    settings = pods.PodSettings.model_validate_json(os.environ[pods.SETTINGS_VARIABLE])
    stopped = pods.STOPPED_STATUS if settings.is_queued else 0
    # PID 1 ignores a signal that has no handler. Until there is something to save, exit at once.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(stopped))
    try:
        Pod(settings).run()
    except KubeLeagueError as error:
        _end(error.exit_status, str(error))
    except Exception:
        _end(KubeLeagueError.exit_status, traceback.format_exc())
    _end(stopped, "")


def _end(status: int, message: str) -> NoReturn:
    if message := without_secrets(message):
        log.error(message)
        _TERMINATION_LOG.write_bytes(message.encode()[-_TERMINATION_BYTES:])
    sys.stdout.flush()
    # Ray's own shutdown can wait long for a head that is gone, and its processes end with PID 1.
    os._exit(status)
