"""A model that hangs or dawdles while it is trained."""

import time
from pathlib import Path

import torch


class Moody(torch.nn.Module):
    """The file `spell` says `hang`, which it does once, or the seconds that each step takes."""

    def __init__(self, space, spell):
        super().__init__()
        self.spell, self.layer = Path(spell), torch.nn.LazyLinear(8)
        self.layer(torch.zeros(1, *space.shape).flatten(1))

    def forward(self, observations):
        if torch.is_grad_enabled() and len(observations) > 8 and self.spell.exists():
            if (spell := self.spell.read_text()) == "hang":
                self.spell.unlink()
                time.sleep(1800)
            time.sleep(float(spell))
        return self.layer(observations.flatten(1))
