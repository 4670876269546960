"""A transformer over entities. It has no positions, so their order does not matter."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from kubeleague.games.spaces import Space
from kubeleague.networks.dense import runs_on_cpu
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.entity_groups import EntityGroup
from kubeleague.networks.inputs import FlatInputs
from kubeleague.spec.sections.model import ATTENTION_HEADS


class Entities(NamedTuple):
    """One group's entities in a batch of observations."""

    tokens: Tensor
    """[rows, entities, width]"""

    present: Tensor
    """[rows, entities]"""

    def pooled(self) -> Tensor:
        """[rows, 2 * width + 1]: the maximum, the mean and the number of the present entities."""
        present = self.present.unsqueeze(2)
        count = present.sum(1).float()
        mean = self.tokens.where(present, 0).sum(1) / count.clamp(min=1)
        largest = self.tokens.where(present, -torch.inf).amax(1).where(count > 0, 0)
        return torch.cat([largest, mean, count.log1p()], 1)


class EntityEmbedding(nn.Module):
    """Normalises each entity of one group, and turns it into a token."""

    def __init__(self, group: EntityGroup, observation: Space, width: int, normalize: bool) -> None:
        super().__init__()
        self._group = group
        self.inputs = FlatInputs(
            {p: observation.leaves[p].unpadded() for p in group.paths}, normalize
        )
        self.layers = nn.Sequential(
            nn.Linear(self.inputs.width, width), nn.ReLU(), nn.Linear(width, width)
        )

    def update_normaliser(self, observations: TensorTree, rate: float) -> None:
        if (present := self._present(observations)).any():
            self.inputs.update_normaliser(
                {p: observations[p][present] for p in self._group.paths}, rate
            )

    def forward(self, observations: TensorTree) -> Entities:
        present = self._present(observations)
        if runs_on_cpu(present):  # Padding that all rows have changes nothing, but costs time.
            present = present[:, : 1 + int(max(present.any(0).nonzero()[-1:], default=0))]
        count = present.shape[1]
        rows = self.inputs({p: observations[p][:, :count].flatten(0, 1) for p in self._group.paths})
        rows = rows.reshape(-1, count, self.inputs.width).where(present.unsqueeze(2), 0)
        return Entities(self.layers(rows), present)

    def _present(self, observations: TensorTree) -> Tensor:
        if self._group.mask is not None:
            return observations[self._group.mask] != 0
        parts = (observations[path].unsqueeze(2).flatten(2) != 0 for path in self._group.paths)
        return torch.cat(list(parts), 2).any(2)


class AttentionBlock(nn.Module):
    """Self-attention and a dense layer, each normalised first and added to its input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.queries_keys_values = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.output = nn.Linear(width, width)
        self.dense = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)
        )

    def initialise(self) -> None:
        """Makes the block pass its input on unchanged."""
        for parameter in (*self.output.parameters(), *self.dense[-1].parameters()):
            nn.init.zeros_(parameter)

    def forward(self, tokens: Tensor, present: Tensor) -> Tensor:
        by_head = self.queries_keys_values(tokens).unflatten(2, (3, ATTENTION_HEADS, -1))
        queries, keys, values = by_head.permute(2, 0, 3, 1, 4)
        mixed = functional.scaled_dot_product_attention(
            queries, keys, values, present[:, None, None]
        )
        tokens = tokens + self.output(mixed.transpose(1, 2).flatten(2))
        return torch.add(tokens, self.dense(tokens))


class Pointer(nn.Module):
    """The logits of an action that chooses an entity: each token's product with a query."""

    def __init__(self, features: int, width: int, choices: int, absent: float) -> None:
        """`absent` is the logit of a choice that has no entity."""
        super().__init__()
        self.query, self.keys = nn.Linear(features, width), nn.Linear(width, width)
        self.choices, self._absent = choices, absent

    def initialise(self) -> None:
        """Makes all present entities equally likely."""
        for parameter in self.query.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor, entities: Entities) -> Tensor:
        keys = self.keys(entities.tokens[:, : self.choices]).relu()
        # With the usual sum over a square root, one step of Adam could reverse a learnt order.
        logits = (keys * self.query(features).unsqueeze(1)).mean(2)
        logits = logits.where(entities.present[:, : self.choices], self._absent)
        return functional.pad(logits, (0, self.choices - logits.shape[1]), value=self._absent)
