"""What a recorded trip says.

It is about as cheap as any rival between its ends, which teaches the fields, the floor types and
the side to keep. It also joins the building's traffic. The comparison leaves traffic out, since
every trip would win on the ground that it trod itself.

People who break a rule do it to save time. So a trip that goes out of its way is believed, and one
that is also the shortest way is in doubt: it counts for little in comparisons, and as traffic only
if other trips didn't go round the ground that it crossed.
"""

import math
from dataclasses import replace

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.roadmap import NoRouteError
from ahirl_high_level.labels import Label
from ahirl_high_level.planner import routes, traffic
from ahirl_high_level.planner.cost_map import CostMap, Terrain
from ahirl_high_level.planner.evidence import Evidence, Option
from ahirl_high_level.planner.tubes import tube

SHARPNESS = 25.0
SHARES = (0.7, 0.25, 0.0, 0.05)  # of each softening, and of chance
MARGIN = 0.15
TRODDEN = 0.1
WOBBLE = 0.5  # m by which a driver strays from the route that they have in mind
DETOUR = 0.03  # over the shortest way's cost, at which the doubt has fallen to 1/e
DOUBTED = 0.1  # the weight of a trip that is the shortest way


def learn(
    number: int, label: Label, costs: CostMap, driven: Floats
) -> tuple[Evidence | None, Floats]:
    """Return a trip's evidence, and the building's table of drives with the trip in it."""
    costs = costs.without_traffic
    if label.route is None or not (rivals := _search(label, costs)):
        return None, driven
    shortest, doubt = _short_cut(label.route, costs.terrain)
    own = costs.terrain.option(traffic.steadied(label.route), odds=routes.ODDS, trodden=TRODDEN)
    evidence = Evidence.of(number, [own, *rivals], SHARPNESS, SHARES)
    weighted = replace(evidence, weight=1 - (1 - DOUBTED) * doubt)
    return weighted, traffic.added(driven, label.route, doubt=doubt, shortest=shortest)


def renewed(known: Evidence, label: Label, costs: CostMap) -> Evidence:
    """Return a trip's evidence with the rival that is now the strongest."""
    costs = costs.without_traffic
    return routes.renewed(known, _search(label, costs), costs)


def _search(label: Label, costs: CostMap) -> list[Option]:
    try:
        return [] if label.route is None else [routes.rival(label.route, costs, MARGIN)]
    except NoRouteError:
        return []


def _short_cut(route: Floats, terrain: Terrain) -> tuple[Floats, float]:
    """Return the way of a driver who heeds no rule, and from 0 to 1 how like it the route is."""
    roadmap, (start, goal) = terrain.roadmap, map(tuple, route[[0, -1]].tolist())
    free = roadmap.search(terrain.hand_set, goal, until=start)
    along = np.where(tube(roadmap, route, WOBBLE), terrain.hand_set, np.inf)
    detour = roadmap.search(along, goal, until=start).total(start) / (free.total(start) + 1e-9) - 1
    return free.corners(start), math.exp(-(min(detour / DETOUR, 10) ** 2))
