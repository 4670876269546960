import itertools
import math

import torch
from torch import Tensor, nn

from kubeleague.networks import dense
from kubeleague.networks.architecture import BodyArchitecture, NetworkArchitecture
from kubeleague.networks.attention import AttentionBlock, Entities, EntityEmbedding, Pointer
from kubeleague.networks.distributions import TensorTree
from kubeleague.networks.standard_body import Body, StandardBody

_BLOCKS, _WIDTH = 1, 64
# Its exponential is exactly 0, but it stays above the logit of a choice that a mask forbids.
_LOGIT_OF_AN_ABSENT_ENTITY = -1e4


class AttentionBody(Body):
    """A body for lists of entities. The rest of the observation is the *context*, which becomes
    one more token. Dense layers then get the context, its token, and each list pooled."""

    def __init__(self, architecture: BodyArchitecture) -> None:
        super().__init__()
        model, groups, observation = (
            architecture.model,
            architecture.entities,
            architecture.observation,
        )
        width = model.entity_width or _WIDTH
        self.context = StandardBody(architecture.model_copy(update={"hidden": []}))
        self.convolution_products = self.context.convolution_products
        self.context_token = nn.Linear(max(1, self.context.width), width)
        self._embeddings = [EntityEmbedding(g, observation, width, model.normalize) for g in groups]
        self._blocks = [AttentionBlock(width) for _ in range(model.blocks or _BLOCKS)]
        self.embeddings, self.blocks = nn.ModuleList(self._embeddings), nn.ModuleList(self._blocks)
        self.norm = nn.LayerNorm(width)
        widths = [self.context.width + width + len(groups) * (2 * width + 1), *architecture.hidden]
        self._dense = list(itertools.starmap(nn.Linear, itertools.pairwise(widths)))
        self.dense, self.width = nn.ModuleList(self._dense), widths[-1]
        # A huge negative Q-value would swamp the mean that a duelling head subtracts.
        has_q_values = (
            isinstance(architecture, NetworkArchitecture) and architecture.predicts_q_values
        )
        absent = 0 if has_q_values else _LOGIT_OF_AN_ABSENT_ENTITY
        self._pointers = [
            (number, Pointer(self.width, width, choices, absent))
            for number, group in enumerate(groups)
            for choices in group.pointers.values()
        ]
        self.pointers = nn.ModuleList(pointer for _, pointer in self._pointers)
        self.pointer_width = sum(pointer.choices for _, pointer in self._pointers)

    def initialise(self) -> None:
        self.context.initialise()
        for layer in self._dense:
            nn.init.orthogonal_(layer.weight, math.sqrt(2))
            nn.init.zeros_(layer.bias)
        for part in self.modules():
            if isinstance(part, AttentionBlock | Pointer):
                part.initialise()

    def pointer_outputs(self) -> list[nn.Module]:
        return [pointer.query for _, pointer in self._pointers]

    def update_normaliser(self, observations: TensorTree, rate: float) -> None:
        self.context.update_normaliser(observations, rate)
        for embedding in self._embeddings:
            embedding.update_normaliser(observations, rate)

    def forward(self, observations: TensorTree) -> Tensor:
        groups: list[Entities] = [embedding(observations) for embedding in self._embeddings]
        always = torch.ones_like(groups[0].present[:, :1])
        context = [self.context(observations)] if self.context.width else []
        first = self.context_token(context[0] if context else always.float()).unsqueeze(1)
        tokens = torch.cat([first, *(group.tokens for group in groups)], 1)
        present = torch.cat([always, *(group.present for group in groups)], 1)
        for block in self._blocks:
            tokens = block(tokens, present)
        first, *rest = self.norm(tokens).split([1, *(g.present.shape[1] for g in groups)], 1)
        groups = [Entities(new, group.present) for new, group in zip(rest, groups, strict=True)]
        pooled = torch.cat([*context, first[:, 0], *(group.pooled() for group in groups)], 1)
        features = dense.apply_layers(self._dense, pooled)
        logits = [pointer(features, groups[number]) for number, pointer in self._pointers]
        return torch.cat([*logits, features], 1)
