"""Routes as rows of x and y."""

import math

import numpy as np
from scipy.spatial import KDTree

from ahirl_core.arrays import Floats


def length(route: Floats) -> float:
    """Return a route's length."""
    return float(np.hypot(*np.diff(route, axis=0).T).sum())


def resample(route: Floats, spacing: float) -> Floats:
    """Return evenly spaced points of a route, at most `spacing` apart, with both its ends."""
    walked = np.append(0, np.cumsum(np.hypot(*np.diff(route, axis=0).T)))
    marks = np.linspace(0, walked[-1], max(1, math.ceil(walked[-1] / spacing)) + 1)
    return np.column_stack([np.interp(marks, walked, axis) for axis in route.T])


def distances(points: Floats, route: Floats, spacing: float = 0.1) -> Floats:
    """Return each point's distance from a route, to within half of `spacing`."""
    return np.asarray(KDTree(resample(route, spacing)).query(points)[0])
