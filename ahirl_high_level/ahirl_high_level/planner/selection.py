"""How much asking about a task would teach: the paper's disagreement, in closed form.

Costs that the labels allow agree on ground that was vouched for, and nowhere else. Their
disagreement about a task's route, as far as it bears on all the other tasks, is the covariance

    score = sum over the route's metres of (doubt^2 + STALE) sqrt(density of all tasks' routes)

It is divided by a power of the route's length, since a long route takes more clicks to mend. A side
to keep bears on every corridor, so the first tasks count for more the more of them lies in one.
A task that starts or ends in an area to avoid is one that the robot will never get.
"""

import math

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.kernels import DIRECTIONS, SPACING
from ahirl_high_level.planner import habits
from ahirl_high_level.planner.cost_map import CostMap
from ahirl_high_level.planner.densities import alike, spread

WITHIN, TURN = 0.6, math.radians(35)  # over which the doubts of two moves go together
STALE = 0.1  # rules change, so no ground is beyond doubt
LENGTH, SETTING_OUT = 0.2, 5.0  # the power of the length, and the m that any task adds to it
CORRIDORS, SIDE_LABELS = 12.0, 15  # what a route all in corridors adds, and labels to 1/e of that
SHUNNED_END = 3.0  # the power of an end's cost by which its task's score is divided


def scores(costs: CostMap, starts: Floats, goals: Floats, labels: int) -> Floats:
    """Return each task's score after so many labels, for rows of x and y."""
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
    halves, side_doubt = habits.halves(roadmap).ravel(), math.exp(-labels / SIDE_LABELS)
    for number, (moves, metres) in routes.items():
        doubted = metres @ ((costs.doubt.ravel()[moves] ** 2 + STALE) * np.sqrt(busy[moves]))
        length = metres.sum() + SETTING_OUT
        in_corridors = metres @ np.abs(halves[moves]) / length
        by_side = 1 + CORRIDORS * side_doubt * in_corridors
        found_scores[number] = doubted / length**LENGTH * by_side
    ends = np.median(costs.preference[roadmap.nodes([starts, goals])], axis=2)
    return np.asarray(found_scores / np.maximum(ends, 1).prod(axis=0) ** SHUNNED_END)
