"""The paper's policy: networks of 3 x 64 on the ant's state and the goal, blind to the maze."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import ClassVar, Self, TypeVar

import numpy as np
import torch
from torch import Tensor

from ahirl_core.arrays import Array, Floats, Point
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.labels import Label
from ahirl_high_level.policy import Plan, Policy
from ahirl_low_level.adam import Adam
from ahirl_sim import ant

MEMBERS = 5
HIDDEN = (64, 64, 64)
UPDATES = (3, 20)  # for each label: the fewest, and the most
EARLY = 60  # labels, after which each gets ever fewer updates, and smaller ones
POOL = 512  # labels that take part in those, however many there are
RATE = 2e-3
_MOMENTS = ("first", "second")  # of Adam

T = TypeVar("T", Tensor, Array)


class Mlp(Policy):
    """Five networks that differ in their first weights and their batches. Their mean steers."""

    width: ClassVar[int] = ant.NQ + ant.NV + 2  # of the first layer
    batch: ClassVar[int] = 64

    @classmethod
    def inputs(
        cls, world: World, view: Floats | None, goal: Point, qpos: Floats, qvel: Floats
    ) -> Floats:
        """Scale each ant's state and the goal. Of the world, only its extent is used."""
        quarter = max(world.walls.shape) * world.cell / 4
        position = (world.to_grid(qpos[:, :2]) - world.extent / 2) / quarter
        parts = [position, (goal - qpos[:, :2]) / quarter, 0.1 * qpos[:, 2:], 0.02 * qvel]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    @classmethod
    def forward(cls, weights: Mapping[str, T], x: T) -> T:
        """Return the subgoal's offset for inputs given as [member, ant, input]."""
        for layer in range(len(HIDDEN) + 1):
            x = x.clip(min=0) if layer else x
            x = x @ weights[f"{layer}.weight"] + weights[f"{layer}.bias"]
        return x

    def offsets(self, inputs: Floats) -> Floats:
        """Apply all members to each row. For a few rows numpy is several times faster."""
        return self.forward(self.state, inputs)

    def untaught(self) -> Mapping[str, Array]:
        """Add the optimiser's state to the weights."""
        weights = self.first_weights()
        zeros = {f"{m} {name}": np.zeros_like(w) for m in _MOMENTS for name, w in weights.items()}
        return weights | zeros | {"updates": np.zeros(1, np.float32)}

    def first_weights(self) -> dict[str, Array]:
        """Draw the weights."""
        rng, state = stream(self.seed, "mlp"), dict[str, Array]()
        for layer, sizes in enumerate(pairwise((self.width, *HIDDEN, 2))):
            state |= draw_layer(rng, str(layer), *sizes)
        return state

    def learn(self, labels: Sequence[Label]) -> Self:
        """Descend the squared error on the aggregated labels: line 13 of Algorithm 1."""
        torch.set_num_threads(1)
        rng = stream(self.seed, "fit", len(labels))
        pool = [*rng.permutation(len(labels) - 1)[: POOL - 1].tolist(), len(labels) - 1]
        pace = min(1.0, EARLY / len(labels))
        updates = max(UPDATES[0], round(pace * UPDATES[1]))
        drawn = rng.integers(len(pool), size=(updates, MEMBERS, self.batch))
        drawn[..., 0] = len(pool) - 1
        examples = torch.from_numpy(np.array([_example(type(self), labels[each]) for each in pool]))

        state = {name: torch.tensor(value) for name, value in self.state.items()}
        names = sorted(name for name in state if f"first {name}" in state)
        weights = [state[name].requires_grad_() for name in names]
        first, second = ([state[f"{moment} {name}"] for name in names] for moment in _MOMENTS)
        adam = Adam(weights, first, second, [state["updates"][0].clone() for _ in names])
        for chosen in torch.from_numpy(drawn):
            batch = examples[chosen]
            error = (self.forward(state, batch[..., :-2]) - batch[..., -2:]).square().mean()
            adam.step(adam.slopes(error), RATE * pace**0.5)
        state["updates"] += updates
        return type(self)(self.seed, {name: each.detach().numpy() for name, each in state.items()})

    def plan(self, world: World, goal: Point) -> Plan:
        """Fix the goal."""
        return _MlpPlan(self, world, goal)


def draw_layer(rng: np.random.Generator, name: str, inputs: int, outputs: int) -> dict[str, Array]:
    """Return one layer's first weights for all members."""
    weight = rng.standard_normal((MEMBERS, inputs, outputs), np.float32)
    return {
        f"{name}.weight": weight * np.float32((2 / inputs) ** 0.5),
        f"{name}.bias": np.zeros((MEMBERS, 1, outputs), np.float32),
    }


class _MlpPlan(Plan):
    def __init__(self, policy: Mlp, world: World, goal: Point) -> None:
        self._policy, self._world, self._goal = policy, world, goal

    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        return np.asarray(self.votes(qpos, qvel).mean(axis=0))

    def votes(self, qpos: Floats, qvel: Floats) -> Floats:
        inputs = self._policy.inputs(
            self._world, self._policy.briefing.view, self._goal, qpos, qvel
        )
        return qpos[:, :2] + self._policy.offsets(inputs)


@lru_cache(maxsize=4096)
def _example(policy: type[Mlp], label: Label) -> Floats:
    """Return a label's inputs, and then its click's offset."""
    inputs = policy.inputs(
        label.world, label.briefing.view, label.goal, label.qpos[None], label.qvel[None]
    )[0]
    return np.concatenate([inputs, np.subtract(label.point, label.position)], dtype=np.float32)
