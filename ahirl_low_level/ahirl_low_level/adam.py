"""torch's own Adam step, without its optimiser class.

The class imports torch's compiler, which took 1.5 s, and made a DDPG update 13% slower.
"""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.optim.adam import adam


@dataclass(frozen=True)
class Adam:
    """Weights, with their two moments and their counts of updates. All change in place."""

    weights: list[Tensor]
    first: list[Tensor]
    second: list[Tensor]
    counts: list[Tensor]

    @classmethod
    def of(cls, weights: list[Tensor]) -> Self:
        """Begin with zero moments and no updates."""
        first, second = ([torch.zeros_like(each) for each in weights] for _ in range(2))
        return cls(weights, first, second, [torch.zeros(()) for _ in weights])

    def slopes(self, loss: Tensor) -> list[Tensor]:
        """Return the gradient of `loss` with respect to each weight."""
        return list(torch.autograd.grad(loss, self.weights))

    def step(self, slopes: list[Tensor], rate: float) -> None:
        """Take one Adam step along the gradient `slopes`, at a learning rate."""
        state = self.weights, slopes, self.first, self.second, list[Tensor](), self.counts
        adam(
            *state,
            fused=True,
            lr=rate,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0,
            amsgrad=False,
            maximize=False,
        )
