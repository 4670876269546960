"""A trainer and a collector on their own, with no runtime around them."""

import numpy as np
import torch

from kubeleague.algorithms.interface import ActorContext, LearnerContext
from kubeleague.data.group import Group
from kubeleague.networks.weights import Networks


def trainer_for(config, networks=None, device="cpu", seed=0, group=None):
    algorithm = config.algorithm("main")
    networks = networks or Networks(config.architecture("main"), config.trust, seed)
    random = np.random.default_rng(seed)
    group = group or Group()
    context = LearnerContext(
        torch.device(device), random, algorithm.context, 1, None, lambda: None, group, group.size
    )
    return algorithm.trainer(networks.to(device), context)


def actor_context(slots, seed=0):
    return ActorContext("actor", slots, seed, None, None)
