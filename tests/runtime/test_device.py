"""The choice of a learner's device."""

import pytest
import torch

from kubeleague import InputError
from kubeleague.runtime.learner import device
from kubeleague.runtime.learner.device import choose_device, learners_get_a_gpu
from kubeleague.spec.sections.placement import LearnersSpec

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


@pytest.mark.parametrize(
    ("settings", "in_pod", "field"),
    [({"gpus": 1}, True, "gpus"), ({"device": "cuda"}, False, "device")],
)
def test_a_learner_that_asked_for_a_gpu_says_why_it_has_none(cause, settings, in_pod, field):
    with pytest.raises(InputError, match=f"spec.learners.{field}: .* a GPU, but torch .*({cause})"):
        choose_device(LearnersSpec(**settings), in_pod=in_pod)


def test_a_local_run_falls_back_to_the_cpu_and_warns_only_of_a_gpu_that_fails(cause, caplog):
    assert choose_device(LearnersSpec(gpus=1), in_pod=False).type == "cpu"
    assert (TOO_OLD in caplog.text) == (cause == TOO_OLD)


def test_the_launcher_leaves_the_trial_of_a_gpu_to_another_process(monkeypatch):
    has_gpu = torch.cuda.is_available()
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(device, "_has_usable_gpu", lambda: pytest.fail("tried in this process"))
    assert learners_get_a_gpu(LearnersSpec()) == has_gpu


def test_a_pod_with_a_gpu_may_be_told_to_use_the_cpu():
    assert choose_device(LearnersSpec(gpus=1, device="cpu"), in_pod=True).type == "cpu"
