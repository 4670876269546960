"""Chooses the device on which a learner trains."""

import torch

from kubeleague.errors import InputError
from kubeleague.spec.sections.placement import LearnersSpec


def choose_device(learners: LearnersSpec, *, in_pod: bool) -> torch.device:
    """`gpus` is a request to the cluster, so a local run uses any GPU that its machine has."""
    if learners.device == "cuda":
        demand = "spec.learners.device: cuda asks for a GPU"
    elif learners.device == "auto" and in_pod and learners.gpus:
        demand = "spec.learners.gpus: this learner asked for a GPU"
    else:
        may_look = learners.device == "auto" and not in_pod
        return torch.device("cuda" if may_look and torch.cuda.is_available() else "cpu")
    if not torch.cuda.is_available():
        cause = "finds none" if torch.version.cuda else "was built without CUDA"
        raise InputError(
            f"{demand}, but torch {torch.__version__} {cause}; "
            "to train without one, set spec.learners.device to cpu"
        )
    return torch.device("cuda")
