"""A stand-in for Kueue's controller of pod groups, which follows the rules of Kueue 0.19.

Kueue's webhook gates each new pod. Here the pods get their gate from a `podTemplate`.
"""

import json
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

PREFIX = "kueue.x-k8s.io/"
GATES = [{"name": f"{PREFIX}admission"}]


class Kueue:
    def __init__(self, cluster):
        self._cluster, self._lock = cluster, threading.Lock()
        self.has_quota = False
        self.admitted, self.deleted_as_excess = set(), []

    @contextmanager
    def running(self):
        def loop():
            while not stop.wait(1):
                with self._lock:
                    for name, pods in self._groups().items():
                        self._reconcile(name, pods)

        stop = threading.Event()
        with ThreadPoolExecutor(1) as thread:
            done = thread.submit(loop)
            try:
                yield self
            finally:
                stop.set()
                done.result()
                for pods in self._groups().values():
                    self._release(pods)

    def preempt(self):
        target = {"type": "TerminationTarget", "status": "True", "message": "Preempted by a test"}
        with self._lock:
            self.has_quota = False
            pods = [pod for group in self._groups().values() for pod in group]
            for pod in pods:
                self._patch(pod, {"status": {"conditions": [target]}}, "--subresource=status")
            self._cluster.kubectl("delete", "pod", *map(_name, pods), "--wait=false")

    def _groups(self):
        groups = defaultdict(list)
        for pod in self._cluster.get("pods", "-l", f"{PREFIX}pod-group-name")["items"]:
            groups[pod["metadata"]["labels"][f"{PREFIX}pod-group-name"]].append(pod)
        return groups

    def _reconcile(self, name, pods):
        pods.sort(key=lambda pod: pod["metadata"]["creationTimestamp"])
        (size,) = {int(_annotation(pod, "pod-group-total-count")) for pod in pods}
        is_last_try = any(_annotation(pod, "retriable-in-group") == "false" for pod in pods)
        if is_last_try and all(pod["status"]["phase"] in ("Failed", "Succeeded") for pod in pods):
            self.admitted.discard(name)
            self._release(pods)
            return
        active = [pod for pod in pods if _is_active(pod)]
        for pod in active[size:]:
            self.deleted_as_excess.append(_name(pod))
            self._cluster.kubectl("delete", "pod", _name(pod), "--wait=false")
        if self.has_quota and len(active) >= size:
            self.admitted.add(name)
        for pod in active[:size]:
            if name in self.admitted and pod["spec"].get("schedulingGates"):
                finalizer = {"finalizers": [f"{PREFIX}managed"]}
                self._patch(pod, {"metadata": finalizer, "spec": {"schedulingGates": None}})

    def _release(self, pods):
        for pod in pods:
            self._patch(pod, {"metadata": {"finalizers": None}})

    def _patch(self, pod, patch, *options):
        order = "patch", "pod", _name(pod), "-p", json.dumps(patch), *options
        self._cluster.kubectl(*order, check=False)  # The pod may be gone by now.


def _name(pod):
    return pod["metadata"]["name"]


def _annotation(pod, key):
    return pod["metadata"]["annotations"].get(PREFIX + key)


def _is_active(pod):
    """A pod that has succeeded still counts, and so does one that is terminating on a node."""
    never_ran = "deletionTimestamp" in pod["metadata"] and not pod["spec"].get("nodeName")
    return pod["status"]["phase"] != "Failed" and not never_ran
