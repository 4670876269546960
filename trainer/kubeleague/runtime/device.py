"""Chooses the device on which a learner trains, or an actor runs its networks."""

import functools
import logging

import loky
import torch

from kubeleague.errors import InputError
from kubeleague.networks.transfer import CPU
from kubeleague.spec.sections.placement import DeviceSetting
from kubeleague.spec.wire.pods import PodSettings

# Each process takes some hundred megabytes of a GPU's memory, which the learner may need.
_ACTORS_PER_GPU = 4

_log = logging.getLogger(__name__)


def choose_device(
    setting: DeviceSetting, section: str, pod: PodSettings | None = None, index: int = 0
) -> torch.device:
    """A pod uses the GPU that it holds. A local run uses any that its machine has, and gives them
    in turn to the workers of one `section`, by their `index`."""
    if setting == "cuda":
        demand = f"spec.{section}.device: cuda asks for a GPU"
    elif setting == "auto" and pod and pod.gpu_request:
        demand = f"spec.{section}.{pod.gpu_request}: this {pod.role} asked for a GPU"
    else:
        is_crowded = section == "actors" and index >= _ACTORS_PER_GPU * torch.cuda.device_count()
        may_look = setting == "auto" and not pod and not is_crowded
        return _gpu(index) if may_look and _has_usable_gpu(index) else CPU
    if problem := _gpu_problem(index):
        remedy = f"to run without one, set spec.{section}.device to cpu"
        raise InputError(f"{demand}, but {problem}; {remedy}")
    return _gpu(index)


def gets_a_gpu(setting: DeviceSetting, section: str) -> bool:
    """For the process that starts a local run. It raises what `choose_device` would raise there.

    A process that has tried a GPU keeps some of its memory, and may lock out all other processes.
    So the trial runs in a process of its own.
    """
    if setting == "cpu" or not torch.cuda.is_available():
        return choose_device(setting, section) != CPU
    with loky.ProcessPoolExecutor(1) as child:
        return bool(child.submit(choose_device, setting, section).result() != CPU)


def describe_device(device: torch.device) -> str:
    return "cpu" if device == CPU else f"{device} ({torch.cuda.get_device_name(device)})"


def whole_gpu_id(device: torch.device) -> str | None:
    """An id that tells GPUs apart. None for a CPU or a MIG slice, which NCCL cannot connect."""
    if device == CPU or "MIG" in torch.cuda.get_device_name(device):
        return None
    return str(torch.cuda.get_device_properties(device).uuid)


def _gpu(index: int) -> torch.device:
    """It also becomes this thread's current GPU, on which streams and graphs are made."""
    device = torch.device("cuda", index % torch.cuda.device_count())
    torch.cuda.set_device(device)
    return device


@functools.cache
def _has_usable_gpu(index: int) -> bool:
    if not torch.cuda.is_available():
        return False
    if problem := _gpu_problem(index):
        _log.warning("Running on the CPU, because %s", problem)
    return not problem


def _gpu_problem(index: int) -> str | None:
    """`is_available` only counts devices. A GPU may still be too old for this build of torch."""
    name = f"torch {torch.__version__}"
    if not torch.backends.cuda.is_built():
        return f"{name} was built without CUDA"
    try:
        matrix = torch.ones(2, 2, device=f"cuda:{index % max(1, torch.cuda.device_count())}")
        (matrix @ matrix).sum().item()
    except RuntimeError as error:
        return f"{name} cannot use a GPU here: {error}"
    return None
