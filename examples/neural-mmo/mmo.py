"""Neural MMO on a small map, and a network for its nested observation."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

np.in1d = np.isin  # Neural MMO 2.1 still calls np.in1d, which NumPy has removed.

import nmmo  # noqa: E402

MATERIALS = 16
MATERIAL_COLUMN = 2


def make(instance, agents=16, ticks=64):
    class Config(nmmo.config.Small, nmmo.config.AllGameSystems):
        PLAYER_N = agents
        HORIZON = ticks
        # The path is absolute, because Neural MMO reads the working directory only at import.
        PATH_MAPS = str(Path(f"maps-{instance}").absolute())

    return nmmo.Env(Config(), seed=0)  # The same map for every instance.


class Network(nn.Module):
    """Encodes the visible tiles, the agent itself, and a max-pool over all visible entities."""

    def __init__(self, space, width=128):
        super().__init__()
        tiles, attributes = space["Tile"].shape[0], space["Entity"].shape[1]
        self.materials = nn.Embedding(MATERIALS, 4)
        self.entities = nn.Sequential(nn.Linear(attributes, 32), nn.ReLU())
        self.mix = nn.Sequential(nn.Linear(4 * tiles + 2 * 32, width), nn.ReLU())

    def forward(self, observations):
        tiles = self.materials(observations["Tile"][:, :, MATERIAL_COLUMN].long()).flatten(1)
        rows = observations["Entity"]
        ids = rows[:, :, :1]
        entities = self.entities(rows.asinh() / 4)
        itself = (entities * (ids == observations["AgentId"][:, None, None])).sum(1)
        others = (entities * (ids != 0)).amax(1)
        return self.mix(torch.cat([tiles / 2, itself, others], 1))
