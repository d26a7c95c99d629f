"""Ways of driving that hold in every building, such as keeping to one side of a corridor."""

import numpy as np

from ahirl_core import kernels
from ahirl_core.arrays import Floats
from ahirl_core.roadmap import Roadmap

SIDE, OFF_CENTRE, ASKEW = range(3)
SPREADS = np.array([0.5, 0.15, 0.1], np.float32)  # of each habit's log cost
HABITS = len(SPREADS)
WIDEST = (5.0, 6.0)  # m between walls, over which a corridor turns into open floor
MIDDLE = 0.15  # m to each side of a corridor's middle, over which one half turns into the other


def main_axis(roadmap: Roadmap) -> complex:
    """Return how the building's walls run, as the mean of exp(4i angle) in the map frame.

    Its angle is four times theirs, and its length is 1 if all of them are square to each other.
    """
    clearance = roadmap.clearance.reshape(roadmap.shape)
    if min(clearance.shape) < 2:
        return 0j
    up, across = np.gradient(clearance)
    slopes = np.asarray(across + 1j * up)[(clearance > 0.5) & (clearance < 1.5)]
    mean = (np.abs(slopes) ** 2 * np.exp(4j * np.angle(slopes))).sum()
    return complex(mean * np.exp(4j * roadmap.world.origin[2]) / (np.vdot(slopes, slopes) + 1e-9))


def features(roadmap: Roadmap) -> Floats:
    """Return [node, direction, habit]: what a weight of 1 adds to a move's log cost."""
    return roadmap.world.derived((features, roadmap.radius), lambda: _features(roadmap))


def halves(roadmap: Roadmap) -> Floats:
    """Return [node, direction]: 1 on a corridor's left half, -1 on its right, and 0 elsewhere."""
    return np.asarray(features(roadmap)[..., SIDE] / SPREADS[SIDE])


def _features(roadmap: Roadmap) -> Floats:
    graph, quarter = roadmap.graph, kernels.DIRECTIONS // 4
    angles = np.broadcast_to(kernels.ANGLES[:-1], (len(roadmap), kernels.DIRECTIONS))
    ranges = kernels.ranges(graph.walls, graph.points, angles, WIDEST[1])
    left, right = np.roll(ranges, -quarter, axis=1), np.roll(ranges, quarter, axis=1)
    corridor = np.clip((WIDEST[1] - left - right) / (WIDEST[1] - WIDEST[0]), 0, 1)
    found = np.empty((*ranges.shape, HABITS), np.float32)
    found[..., SIDE] = corridor * np.tanh((right - left) / (2 * MIDDLE))  # 1 on the left half
    found[..., OFF_CENTRE] = corridor * (2 * np.abs(right - left) / (left + right + 1e-6) - 1)
    found[..., ASKEW] = -(np.exp(-4j * roadmap.headings) * main_axis(roadmap)).real
    return found * SPREADS
