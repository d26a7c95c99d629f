"""A network that scores the directions round the robot, and is the same for each of them.

Direction 0 points at the goal, and the others follow anticlockwise. The convolutions are circular
and their kernels are even, so a turned or mirrored world gives a turned or mirrored answer.
"""

import copy
import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from ahirl_core.arrays import Array, Floats, Point
from ahirl_core.seeds import stream
from ahirl_core.world import World
from ahirl_high_level.briefing import Briefing
from ahirl_high_level.labels import Label
from ahirl_high_level.networks.ensemble import (
    MEMBERS,
    Ensemble,
    Schedule,
    apply_layer,
    draw_layer,
)
from ahirl_high_level.policy import Plan
from ahirl_high_level.senses import Senses

DIRECTIONS = 32
ANGLES = 2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS
AT_GOAL = 3 * np.exp(-2 * np.minimum(ANGLES, 2 * np.pi - ANGLES))  # a peak at direction 0
RINGS = ((0,), (1, 2), (3, 4, 5))  # a kernel has one weight for the mean at each set of offsets
WIDTH = 16
LAYERS = 2
CLICK_SPREAD = 0.25  # rad
STRAY = 0.1  # the share of clicks that are taken to point anywhere
FAR = 0.8  # rad from the proposal
DOUBTFUL = 0.2  # the chance of a click so far off, from which it is worth asking
REACH = 2.5  # m to a subgoal
COURSE = 1.0  # m back along the trail, from where the robot's course is taken


@dataclass(frozen=True, kw_only=True, eq=False)
class Situation:
    """One robot at one moment."""

    world: World  # for a sensor to look at; no network reads it
    briefing: Briefing
    goal: Point
    qpos: Floats
    trail: Floats  # [point, xy], from the robot
    scan: Floats | None

    @property
    def to_goal(self) -> Floats:
        """The goal, from the robot."""
        return self.goal - self.qpos[:2]

    @property
    def bearing(self) -> float:
        """The angle of direction 0 in the map frame."""
        return math.atan2(self.to_goal[1], self.to_goal[0])

    def course(self) -> Floats:
        """Return the cosine between each direction and the way that the robot has just come."""
        behind = self.trail[np.hypot(self.trail[:, 0], self.trail[:, 1]) > COURSE]
        if not len(behind):
            return np.zeros(DIRECTIONS)
        return -np.cos(self.bearing + ANGLES - math.atan2(behind[-1, 1], behind[-1, 0]))


class DirectionNetwork(Ensemble):
    """A subclass says what each direction's inputs are. The last is the velocity along it."""

    schedule = Schedule(early=30, updates=(6, 16), batch=24, rate=0.01, decay=1.0)
    channels: ClassVar[int]  # of the first convolution

    @classmethod
    @abstractmethod
    def sense(cls, situation: Situation) -> Floats:
        """Return the inputs but for the velocity, as [direction, input]."""

    @classmethod
    def inputs(cls, situation: Situation, qvel: Floats) -> Floats:
        """Return [robot, direction, input] for robots in one place with rows of `qvel`."""
        sensed, angles = cls.sense(situation), situation.bearing + ANGLES
        inputs = np.empty((len(qvel), DIRECTIONS, sensed.shape[1] + 1), np.float32)
        inputs[..., :-1] = sensed
        along = qvel[:, :1] * np.cos(angles) + qvel[:, 1:2] * np.sin(angles)
        inputs[..., -1] = along / situation.briefing.robot.speed
        return inputs

    def first_weights(self) -> dict[str, Array]:
        """Draw the convolutions."""
        rng, weights = stream(self.seed, "directions"), dict[str, Array]()
        for layer in range(LAYERS):
            inputs = len(RINGS) * (WIDTH if layer else self.channels)
            weights |= draw_layer(rng, str(layer), inputs, WIDTH, gain=1.0)
        return weights | draw_layer(rng, "score", WIDTH, 1, gain=0.1)

    @classmethod
    def forward[T: (Tensor, Array)](cls, weights: Mapping[str, T], x: T) -> T:
        """Turn [member or 1, robot, direction, input] into scores [member, robot, direction]."""
        robots, means = x.shape[1], torch.from_numpy(_MEANS) if isinstance(x, Tensor) else _MEANS
        for layer in range(LAYERS):
            around = (means @ x).reshape(len(x), robots * DIRECTIONS, -1)
            x = apply_layer(weights, str(layer), around).clip(min=0)
            x = x.reshape(MEMBERS, robots, DIRECTIONS, WIDTH)
        scores = apply_layer(weights, "score", x.reshape(MEMBERS, -1, WIDTH))
        return scores.reshape(MEMBERS, robots, DIRECTIONS)

    def scores(self, inputs: Floats) -> Floats:
        """Apply all members to each robot. For a few robots numpy is several times faster."""
        return self.forward(self.state, inputs[None])

    @classmethod
    def example(cls, label: Label) -> Floats:
        """Return [direction, input], with the target as one more input."""
        situation = Situation(
            world=label.world,
            briefing=label.briefing,
            goal=label.goal,
            qpos=label.qpos,
            trail=Senses().trail if label.trail is None else label.trail,
            scan=label.scan,
        )
        target = cls.target(label, situation.bearing + ANGLES).astype(np.float32)
        return np.column_stack([cls.inputs(situation, label.qvel[None])[0], target])

    @classmethod
    def target(cls, label: Label, angles: Floats) -> Floats:
        """Return y_k, in proportion to exp(cos(angle_k - the click's angle) / CLICK_SPREAD^2)."""
        x, y = np.subtract(label.point, label.position)
        shares = np.exp(np.cos(angles - math.atan2(y, x)) / CLICK_SPREAD**2)
        return np.asarray(shares / shares.sum())

    @classmethod
    def loss(cls, weights: Mapping[str, Tensor], batch: Tensor) -> Tensor:
        """Return -sum_k y_k log((1 - STRAY) softmax(scores)_k + STRAY / 32) for each member."""
        chances = cls.forward(weights, batch[..., :-1]).softmax(dim=-1)
        likelihood = batch[..., -1] * ((1 - STRAY) * chances + STRAY / DIRECTIONS).log()
        return -likelihood.sum() / batch.shape[1]

    def plan(self, world: World, goal: Point) -> Plan:
        """Fix the goal."""
        return _DirectionPlan(self, world, goal)


def turned(points: Floats, angle: float) -> Floats:
    """Turn rows of x and y anticlockwise."""
    cos, sin = math.cos(angle), math.sin(angle)
    return points @ np.array([[cos, sin], [-sin, cos]])


def best_angles(scores: Floats) -> Floats:
    """Return the peak of a parabola through the best of [..., direction] and its neighbours."""
    best = scores.argmax(axis=-1)[..., None]
    three = np.take_along_axis(scores, np.add(best, (-1, 0, 1)) % DIRECTIONS, axis=-1)
    right, peak, left = three[..., 0], three[..., 1], three[..., 2]
    shift = 0.5 * (left - right) / (2 * peak - left - right + 1e-6)
    return np.asarray((best[..., 0] + shift) * ANGLES[1])


class _DirectionPlan(Plan):
    renewal = 4

    def __init__(self, policy: DirectionNetwork, world: World, goal: Point) -> None:
        self._policy, self._world, self._goal, self._senses = policy, world, goal, Senses()

    def sensing(self, senses: Senses) -> Self:
        plan = copy.copy(self)
        plan._senses = senses
        return plan

    def proposals(self, qpos: Floats, qvel: Floats) -> Floats:
        return self._subgoals(qpos, self._scores(qpos, qvel).mean(axis=0))

    def votes(self, qpos: Floats, qvel: Floats) -> Floats:
        return self._subgoals(qpos, self._scores(qpos, qvel))

    def doubts(self, qpos: Floats, qvel: Floats) -> Floats:
        """Return the members' mean chance of a click far from the proposal, over `DOUBTFUL`."""
        scores = self._scores(qpos, qvel)
        far = np.cos(ANGLES - best_angles(scores.mean(axis=0))[:, None]) < math.cos(FAR)
        return np.asarray((softmax(scores, axis=-1).mean(axis=0) * far).sum(axis=1) / DOUBTFUL)

    def _scores(self, qpos: Floats, qvel: Floats) -> Floats:
        policy, senses = self._policy, self._senses
        places: dict[bytes, list[int]] = {}  # the noise selector asks about each many times
        for row, place in enumerate(qpos):
            places.setdefault(place.tobytes(), []).append(row)
        scores = np.empty((MEMBERS, len(qpos), DIRECTIONS))
        for rows in places.values():
            situation = Situation(
                world=self._world,
                briefing=policy.briefing,
                goal=self._goal,
                qpos=qpos[rows[0]],
                trail=senses.trail_from(qpos[rows[0], :2]),
                scan=senses.scan,
            )
            scores[:, rows] = policy.scores(policy.inputs(situation, qvel[rows]))
        return scores

    def _subgoals(self, qpos: Floats, scores: Floats) -> Floats:
        x, y = (self._goal - qpos[:, :2]).T
        angles, reach = np.arctan2(y, x) + best_angles(scores), np.minimum(np.hypot(x, y), REACH)
        return qpos[:, :2] + np.stack([reach * np.cos(angles), reach * np.sin(angles)], axis=-1)


def _ring_means() -> Floats:
    """Return the matrix that turns [direction, channel] into [direction and ring, channel]."""
    same = np.eye(DIRECTIONS, dtype=np.float32)
    rings = [
        np.mean([np.roll(same, side * offset, 1) for offset in ring for side in (-1, 1)], axis=0)
        for ring in RINGS
    ]
    return np.stack(rings, axis=1).reshape(-1, DIRECTIONS)


_MEANS = _ring_means()
