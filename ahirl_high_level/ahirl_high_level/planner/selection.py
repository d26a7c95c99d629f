"""How much asking about a task would teach."""

from collections.abc import Callable, Sequence

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_high_level.planner.cost_map import CostMap


def scores(
    costs: CostMap, members: Callable[[], Sequence[CostMap]], starts: Floats, goals: Floats
) -> Floats:
    """Return the mean log ratio of each task's route's cost to a member's own best."""
    found, drawn = np.zeros(len(starts)), members()
    for goal in dict.fromkeys(map(tuple, goals.tolist())):
        own = np.flatnonzero((goals == goal).all(axis=1))
        routes = costs.roadmap.search(costs.searched, goal)
        for member in drawn:
            theirs = costs.roadmap.search(member.searched, goal)
            first, _, ours = routes.stretches(starts[own], np.inf, theirs.cost)
            found[own] += np.log((ours + 1e-9) / (theirs.totals[first] + 1e-9)) / len(drawn)
    return np.nan_to_num(found, neginf=0.0)
