"""The ant's eight symmetries: four quarter turns, each with or without a mirror.

An observation is folded so that its subgoal lies between 0 and 45 degrees, and the torques are
unfolded again. The networks then learn one eighth of the task.
"""

import numpy as np
from numpy.linalg import matrix_power

from ahirl_core.arrays import Floats, Ints
from ahirl_low_level.observation import (
    JOINT_SIGNS,
    JOINT_SPEEDS,
    JOINTS,
    SIZE,
    SPIN,
    SUBGOAL,
    UP,
    VELOCITY,
)
from ahirl_sim import ant


def _relabelling(*, mirrored: bool) -> tuple[Floats, Floats]:
    """Return the matrices of a quarter turn, or of mirroring y, for observations and torques."""
    vector = np.diag([1, -1]) if mirrored else np.array([[0, 1], [-1, 0]])
    handedness = -1 if mirrored else 1
    legs = np.eye(4)[::-1] if mirrored else np.roll(np.eye(4), 1, axis=1)
    joints = np.kron(legs, np.diag([handedness, 1]))

    seen = np.eye(SIZE)
    for start in (UP, VELOCITY, SPIN, SUBGOAL):
        seen[start : start + 2, start : start + 2] = vector
    seen[SPIN : SPIN + 3] *= handedness
    for start in (JOINTS, JOINT_SPEEDS):
        seen[start : start + 8, start : start + 8] = joints

    motors = np.kron(np.eye(4)[np.array(ant.ACTUATED_LEGS) - 1], np.eye(2)) * JOINT_SIGNS
    return seen, motors @ joints @ motors.T


class _SignedPermutations:
    """Matrices with one entry of 1 or -1 in each column, applied with no product."""

    def __init__(self, matrices: Floats) -> None:
        self._sources = np.abs(matrices).argmax(axis=1)
        self._signs = matrices.sum(axis=1).astype(np.float32)

    def __call__(self, rows: Floats, which: Ints) -> Floats:
        starts = np.arange(0, rows.size, rows.shape[1])[:, None]
        return rows.take(self._sources[which] + starts) * self._signs[which]


_SEEN, _MOTORS = (
    np.array([matrix_power(turn, n % 4) @ matrix_power(mirror, n // 4) for n in range(8)])
    for turn, mirror in zip(_relabelling(mirrored=False), _relabelling(mirrored=True), strict=True)
)
_DIRECTION = slice(SUBGOAL, SUBGOAL + 2)
_OCTANT_MIDDLES = _SEEN[:, _DIRECTION, _DIRECTION] @ (np.cos(np.pi / 8), np.sin(np.pi / 8))

_fold_observations = _SignedPermutations(_SEEN)
fold_torques = _SignedPermutations(_MOTORS)
unfold_torques = _SignedPermutations(_MOTORS.transpose(0, 2, 1))


def fold(observations: Floats) -> tuple[Floats, Ints]:
    """Return the folded observations, and which symmetry each took."""
    which = (observations[:, _DIRECTION] @ _OCTANT_MIDDLES.T).argmax(axis=1)
    return _fold_observations(observations, which), which
