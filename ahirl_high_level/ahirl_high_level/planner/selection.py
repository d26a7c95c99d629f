"""How much asking about a task would teach: the paper's disagreement, in closed form.

Costs that the labels allow agree on ground that was vouched for, and nowhere else. Their
disagreement about a task's route, as far as it bears on all the other tasks, is the covariance

    score = sum over the route's metres of doubt(move)^2 * (density of all tasks' routes there)

A task that starts or ends in an area to avoid is one that the robot will never get.
"""

import math

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.kernels import DIRECTIONS, SPACING
from ahirl_high_level.planner.cost_map import CostMap
from ahirl_high_level.planner.densities import alike, spread

WITHIN, TURN = 0.6, math.radians(35)  # over which the doubts of two moves go together
BUSY = 0.5  # the power of the density: under 1, since a pool's busiest way is partly chance
SHUNNED_END = 2.0  # the power of an end's cost by which its task's score is divided


def scores(costs: CostMap, starts: Floats, goals: Floats) -> Floats:
    """Return each task's score, for rows of x and y."""
    roadmap, routes = costs.roadmap, {}
    for goal in dict.fromkeys(map(tuple, goals.tolist())):
        found = roadmap.search(costs.searched, goal)
        for number in np.flatnonzero((goals == goal).all(axis=1)).tolist():
            if math.isfinite(found.total(start := tuple(starts[number].tolist()))):
                routes[number] = roadmap.crossings(found.corners(start))
    counts, found_scores = np.zeros(len(roadmap) * DIRECTIONS, np.float32), np.zeros(len(starts))
    for moves, metres in routes.values():
        np.add.at(counts, moves, metres / SPACING)
    busy = (spread(roadmap, counts.reshape(-1, DIRECTIONS), WITHIN) @ alike(TURN)).ravel()
    for number, (moves, metres) in routes.items():
        found_scores[number] = metres @ (costs.doubt.ravel()[moves] ** 2 * busy[moves] ** BUSY)
    ends = costs.preference[roadmap.nodes([starts, goals])].min(axis=2)
    return np.asarray(found_scores / np.maximum(ends, 1).prod(axis=0) ** SHUNNED_END)
