"""The choice of a worker's device."""

import pytest
import torch

from kubeleague import InputError
from kubeleague.runtime import device
from kubeleague.runtime.device import choose_device, gets_a_gpu
from kubeleague.spec.wire.pods import PodSettings

TOO_OLD = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture(params=["none", "too old"])
def cause(request, monkeypatch):
    """A machine without a GPU that torch can use. The value is how a message must explain that."""

    def fail(*_, **__):
        raise RuntimeError(TOO_OLD)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: request.param == "too old")
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: request.param == "too old")
    monkeypatch.setattr(torch, "ones", fail)
    monkeypatch.setattr(device, "_has_usable_gpu", device._has_usable_gpu.__wrapped__)
    return TOO_OLD if request.param == "too old" else "without CUDA"


def pod_with(request):
    return PodSettings.model_construct(role="actor", gpu_request=request)


@pytest.mark.parametrize(
    ("setting", "pod", "field"),
    [("auto", pod_with("resources.limits"), "resources.limits"), ("cuda", None, "device")],
)
def test_a_worker_that_asked_for_a_gpu_says_why_it_has_none(cause, setting, pod, field):
    with pytest.raises(InputError, match=f"spec.actors.{field}: .* a GPU, but torch .*({cause})"):
        choose_device(setting, "actors", pod)


def test_the_processes_of_a_local_run_take_the_gpus_in_turn(monkeypatch):
    monkeypatch.setattr(device, "_has_usable_gpu", lambda _: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "set_device", (current := []).append)
    chosen = [choose_device("auto", "learners", index=index) for index in range(3)]
    assert [str(each) for each in chosen] == ["cuda:0", "cuda:1", "cuda:0"]
    assert current == chosen
    assert [choose_device("auto", "actors", index=n).type for n in (7, 8)] == ["cuda", "cpu"]
    assert choose_device("auto", "learners", pod_with(None)).type == "cpu"


def test_a_local_run_falls_back_to_the_cpu_and_warns_only_of_a_gpu_that_fails(cause, caplog):
    assert choose_device("auto", "learners").type == "cpu"
    assert (TOO_OLD in caplog.text) == (cause == TOO_OLD)


def test_the_launcher_leaves_the_trial_of_a_gpu_to_another_process(monkeypatch):
    has_gpu = torch.cuda.is_available()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(device, "_has_usable_gpu", lambda _: pytest.fail("tried in this process"))
    assert gets_a_gpu("auto", "learners") == has_gpu


def test_a_pod_with_a_gpu_may_be_told_to_use_the_cpu():
    assert choose_device("cpu", "actors", pod_with("gpus")).type == "cpu"
