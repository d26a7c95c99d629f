"""What the controller sees, in the ant's heading frame.

Points in the plane are complex numbers, so that turning one is a product.
"""

import cmath
import math

import numpy as np

from ahirl_core.arrays import Array, Bools, Floats
from ahirl_core.kernels import brief
from ahirl_core.robots import ANT
from ahirl_sim import ant

BODY_SIZE = 26
SIZE = BODY_SIZE + 3
FAR = 2.0  # m past which only the subgoal's direction matters

# Where each part starts.
UP, VELOCITY, SPIN, JOINTS, JOINT_SPEEDS, SUBGOAL = 2, 4, 7, 10, 18, BODY_SIZE
JOINT_SIGNS = np.array([sign for ankle in ant.ANKLE_SIGNS for sign in (1, ankle)])
_REST = np.radians([0, sum(ant.ANKLE_RANGE) / 2] * 4)
_HEIGHT = ANT.height


def plane(points: Floats) -> Array:
    """Return the x and y of each row as one complex number."""
    return np.array(points[..., :2], float, order="C").view(complex)[..., 0]


def observe_body(qpos: Floats, qvel: Floats) -> tuple[Floats, Array]:
    """Return each ant's posture and motion, and the turn from the map into its heading frame."""
    return _observe_body(np.ascontiguousarray(qpos, float), np.ascontiguousarray(qvel, float))


@brief
def _observe_body(qpos: Floats, qvel: Floats) -> tuple[Floats, Array]:
    """A loop, since for one ant NumPy's calls took as long as the physics."""
    bodies, turns = np.empty((len(qpos), BODY_SIZE), np.float32), np.empty(len(qpos), np.complex128)
    for number in range(len(qpos)):
        body, speeds, (w, x, y, z) = bodies[number], qvel[number], qpos[number, 3:7]
        turns[number] = turn = cmath.exp(-2j * math.atan2(z, w))
        up = -4j * complex(x, y) * complex(w, -z)
        velocity = complex(speeds[0], speeds[1]) * turn / 2
        body[0], body[1] = 4 * (qpos[number, 2] - _HEIGHT), 2 * (x**2 + y**2)
        body[UP], body[UP + 1] = up.real, up.imag
        body[VELOCITY], body[VELOCITY + 1] = velocity.real, velocity.imag
        for each in range(2, 6):
            body[VELOCITY + each] = speeds[each] / 2
        for joint, sign in enumerate(JOINT_SIGNS):
            body[JOINTS + joint] = 2 * (qpos[number, 7 + joint] * sign - _REST[joint])
            body[JOINT_SPEEDS + joint] = speeds[6 + joint] * sign / 4
    return bodies, turns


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
