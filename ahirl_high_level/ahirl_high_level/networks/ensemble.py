"""How every network policy is fitted to the aggregated labels: line 13 of Algorithm 1."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor

from ahirl_core.arrays import Array, Floats
from ahirl_core.seeds import stream
from ahirl_high_level.labels import Label
from ahirl_high_level.policy import Policy
from ahirl_low_level.adam import Adam
from ahirl_low_level.threads import one_thread

MEMBERS = 5
POOL = 512  # labels that take part in one fit, however many there are
_MOMENTS = ("first", "second")  # of Adam


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """The work for each label. After the early ones, each gets fewer updates, and smaller ones."""

    early: int  # labels
    updates: tuple[int, int]  # the fewest, and the most
    batch: int
    rate: float
    decay: float = 0.0  # the precision of a Gaussian prior on each weight


class Ensemble(Policy):
    """Five networks that differ in their first weights and their batches."""

    schedule: ClassVar[Schedule]

    @abstractmethod
    def first_weights(self) -> dict[str, Array]:
        """Draw the weights, each with the member as its first axis."""

    @classmethod
    @abstractmethod
    def example(cls, label: Label) -> Floats:
        """Return a label's inputs and its target, as one float32 array."""

    @classmethod
    @abstractmethod
    def loss(cls, weights: Mapping[str, Tensor], batch: Tensor) -> Tensor:
        """Return the loss on examples given as [member, example, ...]."""

    def examples(self, labels: Sequence[Label]) -> Floats:
        """Return an example for each label."""
        return np.array([_example(type(self), label) for label in labels])

    def untaught(self) -> Mapping[str, Array]:
        """Add the optimiser's state to the weights."""
        weights = self.first_weights()
        zeros = {f"{m} {name}": np.zeros_like(w) for m in _MOMENTS for name, w in weights.items()}
        return weights | zeros | {"updates": np.zeros(1, np.float32)}

    @one_thread()
    def learn(self, labels: Sequence[Label]) -> Self:
        """Take a few Adam steps. The newest label is in every batch; whole routes teach nothing."""
        if labels[-1].route is not None:
            return self
        schedule, rng = self.schedule, stream(self.seed, "fit", len(labels))
        older = (labels[each] for each in rng.permutation(len(labels) - 1)[: POOL - 1].tolist())
        pool = [*(label for label in older if label.route is None), labels[-1]]
        pace = min(1.0, schedule.early / len(labels))
        updates = max(schedule.updates[0], round(pace * schedule.updates[1]))
        drawn = rng.integers(len(pool), size=(updates, MEMBERS, schedule.batch))
        drawn[..., 0] = len(pool) - 1
        examples = torch.from_numpy(self.examples(pool))

        state = {name: torch.tensor(value) for name, value in self.state.items()}
        names = sorted(name for name in state if f"first {name}" in state)
        weights = [state[name].requires_grad_() for name in names]
        first, second = ([state[f"{moment} {name}"] for name in names] for moment in _MOMENTS)
        adam = Adam(weights, first, second, [state["updates"][0].clone() for _ in names])
        for chosen in torch.from_numpy(drawn):
            slopes = adam.slopes(self.loss(state, examples[chosen]))
            if schedule.decay:
                for slope, weight in zip(slopes, weights, strict=True):
                    slope.add_(weight.detach(), alpha=schedule.decay * pace / schedule.early)
            adam.step(slopes, schedule.rate * pace**0.5)
        state["updates"] += updates
        return type(self)(self.seed, {name: each.detach().numpy() for name, each in state.items()})


def draw_layer(
    rng: np.random.Generator, name: str, inputs: int, outputs: int, gain: float = 2.0
) -> dict[str, Array]:
    """Return one layer's first weights for all members, with a variance of gain / inputs."""
    weight = rng.standard_normal((MEMBERS, inputs, outputs), np.float32)
    return {
        f"{name}.weight": weight * np.float32((gain / inputs) ** 0.5),
        f"{name}.bias": np.zeros((MEMBERS, 1, outputs), np.float32),
    }


def apply_layer[T: (Tensor, Array)](weights: Mapping[str, T], name: str, x: T) -> T:
    """Apply each member's layer to rows given as [member, row, input], or [row, input] for all."""
    return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]


@lru_cache(maxsize=4096)
def _example(policy: type[Ensemble], label: Label) -> Floats:
    return policy.example(label)
