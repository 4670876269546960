from typing import Literal

import torch
from torch import Tensor, nn


class Memory(nn.Module):
    """An LSTM or GRU, whose whole state is one row of numbers for each seat.

    Its output is appended to its input, so that what needs no memory is learnt just as quickly.
    """

    def __init__(self, kind: Literal["lstm", "gru"], inputs: int, size: int) -> None:
        super().__init__()
        self._has_cell = kind == "lstm"
        self.layer = nn.LSTM(inputs, size) if self._has_cell else nn.GRU(inputs, size)
        self.width = inputs + size
        self.state_width = size * (2 if self._has_cell else 1)

    def step(self, features: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        """Advances each row by one decision. The shapes are [rows, inputs], [rows, state_width]."""
        outputs, state = self._run(features.unsqueeze(0), state)
        return torch.cat([features, outputs[0]], 1), state

    def unroll(
        self, features: Tensor, first_states: Tensor, sequences: Tensor, positions: Tensor
    ) -> Tensor:
        """Runs whole sequences, each from its row of `first_states`. Row i of `features` is
        decision `positions[i]` of the sequence `sequences[i]`."""
        padded = features.new_zeros(int(positions.max()) + 1, len(first_states), features.shape[1])
        outputs, _ = self._run(padded.index_put((positions, sequences), features), first_states)
        return torch.cat([features, outputs[positions, sequences]], 1)

    def _run(self, sequences: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        if sequences.shape[2] != self.layer.input_size:  # Pointer logits precede the features.
            sequences = sequences[..., -self.layer.input_size :]
        if not self._has_cell:
            outputs, hidden = self.layer(sequences, state.unsqueeze(0))
            return outputs, hidden[0]
        halves = tuple(half.contiguous() for half in state.unsqueeze(0).chunk(2, 2))
        outputs, halves = self.layer(sequences, halves)
        return outputs, torch.cat(halves, 2)[0]
