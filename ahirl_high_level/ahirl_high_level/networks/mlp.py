"""The paper's policy: networks of 3 x 64 on the robot's state and the goal, blind to the maze."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
from torch import Tensor

from ahirl_core.arrays import Array, Floats, Point
from ahirl_core.robots import ANT
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.labels import Label
from ahirl_high_level.networks.ensemble import Ensemble, Schedule, apply_layer, draw_layer
from ahirl_high_level.policy import Plan
from ahirl_high_level.vision.views import LATENT, view_of

HIDDEN = (64, 64, 64)
OUTLIER = 3.0  # standard deviations, at which a value of the embedding is cut off


class Mlp(Ensemble):
    """The mean of the members' subgoals steers."""

    schedule = Schedule(early=60, updates=(3, 20), batch=64, rate=2e-3)
    width: ClassVar[int] = ANT.nq + ANT.nv + 2  # of the first layer

    @classmethod
    def inputs(
        cls, world: World, view: Floats | None, goal: Point, qpos: Floats, qvel: Floats
    ) -> Floats:
        """Scale each robot's state and the goal. Of the world, only its extent is used."""
        quarter = max(world.walls.shape) * world.cell / 4
        position = (world.to_grid(qpos[:, :2]) - world.extent / 2) / quarter
        if qpos.shape[1] < ANT.nq:  # a wheel's angle grows without end, and says nothing
            qpos = np.pad(qpos[:, :7], ((0, 0), (0, ANT.nq - 7)))
            qvel = np.pad(qvel[:, :6], ((0, 0), (0, ANT.nv - 6)))
        parts = [position, (goal - qpos[:, :2]) / quarter, 0.1 * qpos[:, 2:], 0.02 * qvel]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def first_weights(self) -> dict[str, Array]:
        """Draw the weights."""
        rng, state = stream(self.seed, "mlp"), dict[str, Array]()
        for layer, sizes in enumerate(pairwise((self.width, *HIDDEN, 2))):
            state |= draw_layer(rng, str(layer), *sizes)
        return state

    @classmethod
    def forward[T: (Tensor, Array)](cls, weights: Mapping[str, T], x: T) -> T:
        """Return the subgoal's offset for inputs given as [member, robot, input]."""
        for layer in range(len(HIDDEN) + 1):
            x = apply_layer(weights, str(layer), x.clip(min=0) if layer else x)
        return x

    def offsets(self, inputs: Floats) -> Floats:
        """Apply all members to each row. For a few rows numpy is several times faster."""
        return self.forward(self.state, inputs)

    @classmethod
    def example(cls, label: Label) -> Floats:
        """Return a label's inputs, and then its click's offset."""
        state = label.qpos[None], label.qvel[None]
        inputs = cls.inputs(label.world, label.briefing.view, label.goal, *state)[0]
        return np.concatenate([inputs, np.subtract(label.point, label.position)], dtype=np.float32)

    @classmethod
    def loss(cls, weights: Mapping[str, Tensor], batch: Tensor) -> Tensor:
        """Return the mean squared error of the offsets."""
        return (cls.forward(weights, batch[..., :-2]) - batch[..., -2:]).square().mean()

    def plan(self, world: World, goal: Point) -> Plan:
        """Fix the goal."""
        return _MlpPlan(self, world, goal)


class Embedding(Mlp):
    """Section III-C: the autoencoder's embedding is appended to the state.

    Its values differ by only about 0.001 between mazes, so each is first centred and scaled by its
    mean and variance over the labels.
    """

    version = 2
    sees = "latent"
    width = Mlp.width + LATENT

    @classmethod
    def inputs(
        cls, world: World, view: Floats | None, goal: Point, qpos: Floats, qvel: Floats
    ) -> Floats:
        """Append the embedding as it is."""
        latent = np.tile(view_of(world, view, cls.sees), (len(qpos), 1))
        return np.hstack([super().inputs(world, view, goal, qpos, qvel), latent], dtype=np.float32)

    def untaught(self) -> Mapping[str, Array]:
        """Add the embedding's statistics."""
        statistics = {"mean": np.zeros(LATENT), "variance": np.zeros(LATENT), "count": np.zeros(1)}
        return {**super().untaught(), **statistics}

    def learn(self, labels: Sequence[Label]) -> Self:
        """Update the statistics by Welford's rule, and then the weights."""
        if (label := labels[-1]).route is not None:
            return self
        state, count = self.state, self.state["count"] + 1
        change = view_of(label.world, label.briefing.view, self.sees) - state["mean"]
        variance = (state["variance"] + change**2 / count) * (count - 1) / count
        statistics = {"mean": state["mean"] + change / count, "variance": variance, "count": count}
        return super(Embedding, type(self)(self.seed, {**state, **statistics})).learn(labels)

    def examples(self, labels: Sequence[Label]) -> Floats:
        """Standardise the embedding."""
        return self._standardised(super().examples(labels))

    def offsets(self, inputs: Floats) -> Floats:
        """Standardise the embedding."""
        return super().offsets(self._standardised(inputs))

    def _standardised(self, rows: Floats) -> Floats:
        """Give the 64 values a length of about 1, like the other inputs."""
        rows, latent = rows.copy(), slice(Mlp.width, self.width)
        scores = (rows[:, latent] - self.state["mean"]) / (np.sqrt(self.state["variance"]) + 1e-7)
        rows[:, latent] = scores.clip(-OUTLIER, OUTLIER) / LATENT**0.5
        return rows


class _MlpPlan(Plan):
    def __init__(self, policy: Mlp, world: World, goal: Point) -> None:
        self._policy, self._world, self._goal = policy, world, goal

    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        return np.asarray(self.votes(qpos, qvel).mean(axis=0))

    def votes(self, qpos: Floats, qvel: Floats) -> Floats:
        policy = self._policy
        inputs = policy.inputs(self._world, policy.briefing.view, self._goal, qpos, qvel)
        return qpos[:, :2] + policy.offsets(inputs)
