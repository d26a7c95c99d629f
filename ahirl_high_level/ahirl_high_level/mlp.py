"""The paper's policy: networks of 3 x 64 on the ant's state and the goal, blind to the maze."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor

from ahirl_high_level.labels import Label
from ahirl_high_level.policy import Plan, Policy
from ahirl_sim import ant
from ahirl_sim.arrays import Array, Floats, Point
from ahirl_sim.seeds import stream
from ahirl_sim.world import World

MEMBERS = 5
HIDDEN = (64, 64, 64)
UPDATES = 20  # for each label
BATCH = 64
RATE = 2e-3


class Mlp(Policy):
    """Five networks that differ in their first weights and their batches. Their mean steers."""

    def untaught(self) -> Mapping[str, Array]:
        """Draw the weights."""
        rng, state = stream(self.seed, "mlp"), {}
        sizes = (ant.NQ + ant.NV + 2, *HIDDEN, 2)
        for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
            weight = rng.standard_normal((MEMBERS, inputs, outputs), np.float32)
            state[f"{layer}.weight"] = weight * np.float32((2 / inputs) ** 0.5)
            state[f"{layer}.bias"] = np.zeros((MEMBERS, 1, outputs), np.float32)
        return state

    def learn(self, labels: Sequence[Label]) -> Self:
        """Descend the squared error on the aggregated labels: line 13 of Algorithm 1."""
        torch.set_num_threads(1)
        rng = stream(self.seed, "fit", len(labels))
        # At most 512 labels take part, however many there are.
        pool = np.append(rng.permutation(len(labels) - 1)[:511], len(labels) - 1)
        drawn = rng.integers(len(pool), size=(UPDATES, MEMBERS, BATCH))
        drawn[..., 0] = len(pool) - 1
        chosen = [labels[index] for index in pool]
        inputs = torch.from_numpy(
            np.array([_inputs(each.world, each.goal, each.qpos, each.qvel) for each in chosen])
        )
        offsets = torch.tensor([np.subtract(each.point, each.position).tolist() for each in chosen])

        weights = {
            name: torch.tensor(value, requires_grad=True) for name, value in self.state.items()
        }
        optimizer = torch.optim.Adam(weights.values(), lr=RATE, fused=True)
        for step, batch in enumerate(torch.from_numpy(drawn)):
            optimizer.param_groups[0]["lr"] = RATE * min((step + 1) / 4, 1 - step / UPDATES)
            optimizer.zero_grad()
            (_forward(weights, inputs[batch]) - offsets[batch]).square().mean().backward()
            optimizer.step()
        return type(self)(
            self.seed, {name: value.detach().numpy() for name, value in weights.items()}
        )

    def plan(self, world: World, goal: Point) -> Plan:
        """Fix the goal."""
        return _MlpPlan(
            {name: torch.tensor(value) for name, value in self.state.items()}, world, goal
        )


class _MlpPlan(Plan):
    def __init__(self, weights: Mapping[str, Tensor], world: World, goal: Point) -> None:
        self._weights, self._world, self._goal = weights, world, goal

    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        return np.asarray(self.votes(qpos, qvel).mean(axis=0))

    def votes(self, qpos: Floats, qvel: Floats) -> Floats:
        inputs = torch.from_numpy(_inputs(self._world, self._goal, qpos, qvel))
        return qpos[:, :2] + _forward(self._weights, inputs.expand(MEMBERS, -1, -1)).numpy()


def _inputs(world: World, goal: Point, qpos: Floats, qvel: Floats) -> Floats:
    """Scale the state and the goal. Of the world, only its extent is used."""
    half = np.array(world.walls.shape[::-1]) * world.cell / 2
    position = (world.to_grid(qpos[..., :2]) - half) / half.max() * 2
    to_goal = (goal - qpos[..., :2]) / half.max() * 2
    parts = [position, to_goal, 0.1 * qpos[..., 2:], 0.02 * qvel]
    return np.concatenate(parts, axis=-1, dtype=np.float32)


def _forward(weights: Mapping[str, Tensor], x: Tensor) -> Tensor:
    for layer in range(len(HIDDEN) + 1):
        x = torch.baddbmm(
            weights[f"{layer}.bias"], x.relu() if layer else x, weights[f"{layer}.weight"]
        )
    return x
