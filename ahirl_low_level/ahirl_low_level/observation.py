"""What the controller sees, in the ant's heading frame.

Points in the plane are complex numbers, so that turning one is a product.
"""

import numpy as np

from ahirl_core.arrays import Array, Bools, Floats
from ahirl_core.robots import ANT, uprightness
from ahirl_sim import ant

BODY_SIZE = 26
SIZE = BODY_SIZE + 3
FAR = 2.0  # m past which only the subgoal's direction matters

UP, VELOCITY, SPIN, JOINTS, JOINT_SPEEDS, SUBGOAL = (
    2,
    4,
    7,
    10,
    18,
    BODY_SIZE,
)  # where each part starts
JOINT_SIGNS = np.array([sign for ankle in ant.ANKLE_SIGNS for sign in (1, ankle)])
_REST = np.radians([0, sum(ant.ANKLE_RANGE) / 2] * 4)


def plane(points: Floats) -> Array:
    """Return the x and y of each row as one complex number."""
    return np.array(points[..., :2], float, order="C").view(complex)[..., 0]


def observe_body(qpos: Floats, qvel: Floats) -> tuple[Floats, Array]:
    """Return each ant's posture and motion, and the turn from the map into its heading frame."""
    twist = qpos[:, 3] + 1j * qpos[:, 6]
    turn = np.exp(-2j * np.arctan2(qpos[:, 6], qpos[:, 3]))
    body, pairs = np.empty((len(qpos), BODY_SIZE), np.float32), np.empty((len(qpos), 2), complex)
    pairs[:, 0], pairs[:, 1] = -4j * plane(qpos[:, 4:]) * twist.conj(), plane(qvel) * turn / 2
    body[:, 0] = 4 * (qpos[:, 2] - ANT.height)
    body[:, 1] = 1 - uprightness(qpos)
    body[:, UP : VELOCITY + 2] = pairs.view(float)
    body[:, VELOCITY + 2 : JOINTS] = qvel[:, 2:6] / 2
    body[:, JOINTS:JOINT_SPEEDS] = 2 * (qpos[:, 7:] * JOINT_SIGNS - _REST)
    body[:, JOINT_SPEEDS:] = qvel[:, 6:] * (JOINT_SIGNS / 4)
    return body, turn


def is_steady(body: Floats) -> Bools:
    """Tell which torsos are level within 18 degrees, and at most 0.1 m over standing height."""
    return np.asarray((body[:, 1] < 0.05) & (body[:, 0] < 4 * 0.1))


def observe(body: Floats, subgoal: Array, far: float = FAR) -> Floats:
    """Append the subgoal, given in the heading frame, to each body observation."""
    distance = np.abs(subgoal)
    direction = subgoal / np.maximum(distance, 0.5)
    seen = np.empty((len(body), SIZE), np.float32)
    seen[:, :BODY_SIZE] = body
    seen[:, -3], seen[:, -2] = 2 * direction.real, 2 * direction.imag
    seen[:, -1] = np.minimum(distance, far) - FAR
    return seen
