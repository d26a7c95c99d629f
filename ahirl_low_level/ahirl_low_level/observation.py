"""What the controller sees, in the ant's heading frame, and the ant's eight symmetries.

Points in the plane are complex numbers, so that turning one is a product.
"""

import numpy as np

from ahirl_sim import ant
from ahirl_sim.arrays import Array, Floats

BODY_SIZE = 26
SIZE = BODY_SIZE + 3
FAR = 2.0  # m past which only the subgoal's direction matters

_UP, _VELOCITY, _SPIN, _JOINTS, _JOINT_SPEEDS = 2, 4, 7, 10, 18  # where each part starts
_SIGNS = np.array([sign for ankle in ant.ANKLE_SIGNS for sign in (1, ankle)])
_REST = np.radians([0, sum(ant.ANKLE_RANGE) / 2] * 4)


def plane(points: Floats) -> Array:
    """Return the x and y of each row as one complex number."""
    return points[..., 0] + 1j * points[..., 1]


def observe_body(qpos: Floats, qvel: Floats) -> tuple[Floats, Array]:
    """Return each ant's posture and motion, and the turn from the map into its heading frame."""
    twist = qpos[:, 3] + 1j * qpos[:, 6]
    turn = np.exp(-2j * np.angle(twist))
    tilt = plane(qpos[:, 4:]) * twist.conj()
    body = np.empty((len(qpos), BODY_SIZE), np.float32)
    pairs = np.stack([-4j * tilt, plane(qvel) * turn / 2], axis=1)
    body[:, 0] = 4 * (qpos[:, 2] - ant.STANDING_HEIGHT)
    body[:, 1] = 1 - ant.uprightness(qpos)
    body[:, _UP : _VELOCITY + 2] = pairs.view(float)
    body[:, _VELOCITY + 2 : _JOINTS] = qvel[:, 2:6] / 2
    body[:, _JOINTS:_JOINT_SPEEDS] = 2 * (qpos[:, 7:] * _SIGNS - _REST)
    body[:, _JOINT_SPEEDS:] = qvel[:, 6:] * (_SIGNS / 4)
    return body, turn


def observe(body: Floats, subgoal: Array) -> Floats:
    """Append the subgoal, given in the heading frame, to each body observation."""
    distance = np.abs(subgoal)
    direction = subgoal / np.maximum(distance, 0.5)
    seen = np.empty((len(body), SIZE), np.float32)
    seen[:, :BODY_SIZE] = body
    seen[:, -3], seen[:, -2] = 2 * direction.real, 2 * direction.imag
    seen[:, -1] = np.minimum(distance, FAR) - FAR
    return seen


def symmetries() -> tuple[Floats, Floats]:
    """Return eight matrices for observations and eight for torques, to multiply rows by."""
    turn, mirror = _relabelling(mirrored=False), _relabelling(mirrored=True)
    observations, torques = (
        np.array(
            [
                np.linalg.matrix_power(turn[part], quarters)
                @ np.linalg.matrix_power(mirror[part], flip)
                for flip in range(2)
                for quarters in range(4)
            ],
            np.float32,
        )
        for part in range(2)
    )
    return observations, torques


def _relabelling(*, mirrored: bool) -> tuple[Floats, Floats]:
    """Return the matrices of a quarter turn, or of the reflection of y."""
    vector = np.diag([1, -1]) if mirrored else np.array([[0, 1], [-1, 0]])
    handedness = -1 if mirrored else 1
    legs = np.eye(4)[::-1] if mirrored else np.roll(np.eye(4), 1, axis=1)
    joints = np.kron(legs, np.diag([handedness, 1]))

    seen = np.eye(SIZE)
    for start in (_UP, _VELOCITY, _SPIN, BODY_SIZE):
        seen[start : start + 2, start : start + 2] = vector
    seen[_SPIN : _SPIN + 3] *= handedness
    for start in (_JOINTS, _JOINT_SPEEDS):
        seen[start : start + 8, start : start + 8] = joints

    motors = np.kron(np.eye(4)[np.array(ant.ACTUATED_LEGS) - 1], np.eye(2)) * _SIGNS
    return seen, motors @ joints @ motors.T
