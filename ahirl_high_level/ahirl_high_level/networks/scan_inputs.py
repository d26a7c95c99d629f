"""What a scan says about each direction. Points are from the robot, with the goal along +x.

Lengths are in metres. Nothing here says which way is good.
"""

import math

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.kernels import compiled

HALF_WIDTH = 0.5  # of the strip in which the body's range is measured
PROBES = (0.7, 1.5)  # distances ahead at which the clearance is measured
AMPLE = 1.5  # a clearance past which more makes no difference
STRIDE = 3  # beams: the body's range and the clearances need no more
JUMP = (0.7, 4.0)  # between two beams: the least that can be an opening, and one that always is
DETOUR = 6.0  # over which an opening's promise falls to 1/e
MARK = 0.6  # a point of the trail in the middle of an opening lowers its freshness by exp(-MARK)
PASSING = 0.25  # the share of a mark that it leaves on a corner which it only passed
RECENT = 10  # points of the trail, which are on the way to a corner and have not passed it


@compiled
def room(ranges: Floats, angles: Floats, directions: Floats) -> Floats:
    """Return [direction, 4]: the nearest beam's range, the body's, and the probes' clearances."""
    x, y = (ranges * np.cos(angles))[::STRIDE], (ranges * np.sin(angles))[::STRIDE]
    found = np.empty((len(directions), 2 + len(PROBES)))
    for k, direction in enumerate(directions):
        beam = ranges[round((direction - angles[0]) / (angles[1] - angles[0])) % len(ranges)]
        cos, sin, body, near, far = math.cos(direction), math.sin(direction), beam, np.inf, np.inf
        for hit in range(len(x)):
            ahead, aside = x[hit] * cos + y[hit] * sin, y[hit] * cos - x[hit] * sin
            if ahead > 0 and abs(aside) < HALF_WIDTH:
                body = min(body, ahead)
            near = min(near, (ahead - PROBES[0]) ** 2 + aside**2)
            far = min(far, (ahead - PROBES[1]) ** 2 + aside**2)
        found[k, 0], found[k, 1] = beam, body
        found[k, 2] = min(math.sqrt(near), AMPLE) if beam > PROBES[0] else 0.0
        found[k, 3] = min(math.sqrt(far), AMPLE) if beam > PROBES[1] else 0.0
    return found


@compiled
def openings(ranges: Floats, angles: Floats, goal: float, trail: Floats) -> Floats:
    """Find where the range jumps, and so a corner hides some floor. `goal` is its distance.

    Return [opening, 3]: the angle that rounds the corner; the log of its freshness, which falls
    with each point of the trail behind it or near it; and the detour to the goal by way of it.
    """
    beams, count = len(ranges), 0
    found = np.empty((2 * beams, 3))
    for beam in range(beams):
        corner = ranges[beam]
        for side in (-1, 1):
            jump = ranges[(beam + side) % beams] - corner
            slope = abs(corner - ranges[(beam - side) % beams])  # a slanting wall is no opening
            if jump <= min(JUMP[0] + 1.5 * slope, JUMP[1]):
                continue
            cos, sin = math.cos(angles[beam]), math.sin(angles[beam])
            depth = corner + min(jump / 2, 1.5)
            x, y = depth * cos + side * sin, depth * sin - side * cos  # 1 into the hidden floor
            behind = side * (trail[:, 1] * cos - trail[:, 0] * sin) < 0.5
            marks = _near(trail[behind], x, y, 1.0)
            marks += PASSING * _near(trail[:-RECENT], corner * cos, corner * sin, 2.0)
            found[count, 0] = angles[beam] + side * math.atan2(1.3, corner + 0.5)
            found[count, 1] = math.log(min(jump / 2, 1.0)) - MARK * marks
            found[count, 2] = depth + math.hypot(goal - x, y) - goal
            count += 1
    return found[:count]


@compiled
def _near(points: Floats, x: float, y: float, spread: float) -> float:
    """Count points, each by exp(-d^2 / 2 spread^2) at its distance d from (x, y)."""
    count = 0.0
    for point in points:
        count += math.exp(-((point[0] - x) ** 2 + (point[1] - y) ** 2) / (2 * spread**2))
    return count


@compiled
def toward(found: Floats, directions: Floats) -> Floats:
    """Return [direction, 3]: how well it points at an opening, a fresh one, and a promising one.

    Freshness and promise are shares of the best opening's, so that a robot which has been
    everywhere meets inputs like those that it was taught with.
    """
    pointing = np.zeros((len(directions), 3))
    if len(found):
        promise = found[:, 1] - found[:, 2] / DETOUR
        fresh, promising = np.exp(found[:, 1] - found[:, 1].max()), np.exp(promise - promise.max())
        for k, direction in enumerate(directions):
            for each in range(len(found)):
                aim = math.exp(6 * (math.cos(direction - found[each, 0]) - 1))
                for kind, share in enumerate((1.0, fresh[each], promising[each])):
                    pointing[k, kind] = max(pointing[k, kind], aim * share)
    return pointing
