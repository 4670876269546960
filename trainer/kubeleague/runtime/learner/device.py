"""Chooses the device on which a learner trains."""

import functools
import logging

import loky
import torch

from kubeleague.errors import InputError
from kubeleague.spec.sections.placement import LearnersSpec

_log = logging.getLogger(__name__)


def choose_device(learners: LearnersSpec, *, in_pod: bool) -> torch.device:
    """`gpus` is a request to the cluster, so a local run uses any GPU that its machine has."""
    if learners.device == "cuda":
        demand = "spec.learners.device: cuda asks for a GPU"
    elif learners.device == "auto" and in_pod and learners.gpus:
        demand = "spec.learners.gpus: this learner asked for a GPU"
    else:
        may_look = learners.device == "auto" and not in_pod
        return torch.device("cuda" if may_look and _has_usable_gpu() else "cpu")
    if problem := _gpu_problem():
        remedy = "to train without one, set spec.learners.device to cpu"
        raise InputError(f"{demand}, but {problem}; {remedy}")
    return torch.device("cuda")


def learners_get_a_gpu(learners: LearnersSpec) -> bool:
    """For the process that starts a local run. It raises what `choose_device` would raise there.

    A process that has tried a GPU keeps some of its memory, and may lock out all other processes.
    So the trial runs in a process of its own.
    """
    if learners.device == "cpu" or not torch.cuda.is_available():
        return choose_device(learners, in_pod=False).type == "cuda"
    with loky.ProcessPoolExecutor(1) as child:
        return bool(child.submit(choose_device, learners, in_pod=False).result().type == "cuda")


@functools.cache
def _has_usable_gpu() -> bool:
    if not torch.cuda.is_available():
        return False
    if problem := _gpu_problem():
        _log.warning("Training on the CPU, because %s", problem)
    return not problem


def _gpu_problem() -> str | None:
    """`is_available` only counts devices. A GPU may still be too old for this build of torch."""
    name = f"torch {torch.__version__}"
    if not torch.backends.cuda.is_built():
        return f"{name} was built without CUDA"
    try:
        matrix = torch.ones(2, 2, device="cuda")
        (matrix @ matrix).sum().item()
    except RuntimeError as error:
        return f"{name} cannot use a GPU here: {error}"
    return None
