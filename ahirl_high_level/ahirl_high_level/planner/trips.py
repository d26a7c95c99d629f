"""What a recorded trip says.

It is about as cheap as any rival between its ends, which teaches the fields, the floor types and
the side to keep. It also joins the building's traffic. The comparison leaves traffic out, since
every trip would win on the ground that it trod itself.

People who break a rule do it to save time. So a trip that goes out of its way is believed, and one
that is also the shortest way is in doubt. `traffic` judges each trip by the others.
"""

import math
from dataclasses import replace

import numpy as np

from ahirl_core import polylines
from ahirl_core.arrays import Floats
from ahirl_core.kernels import SPACING
from ahirl_core.roadmap import NoRouteError, Roadmap
from ahirl_high_level.labels import Label
from ahirl_high_level.planner import routes, traffic
from ahirl_high_level.planner.cost_map import CostMap, Terrain
from ahirl_high_level.planner.evidence import Evidence, Option
from ahirl_high_level.planner.tubes import distances_from

SHARPNESS = 25.0
SHARES = (0.7, 0.25, 0.0, 0.05)  # of each softening, and of chance
MARGIN = 0.15
TRODDEN = 0.1
WOBBLE = 0.5  # m by which a driver strays from the route that they have in mind
DETOUR = 0.03  # over the shortest way's cost, at which the doubt has fallen to 1/e
STRETCH = 3.0  # m to each side of a click that it turns down, besides twice its distance
WEIGHT = 2.0  # of a trip, beside an answer
DOUBTED = 0.3  # the share of that for a trip that is the shortest way
IN_THE_OPEN = 0.1  # and for one far from walls, where people choose their line more freely


def learn(
    number: int, label: Label, costs: CostMap, driven: Floats | None
) -> tuple[Evidence | None, Floats]:
    """Return a trip's evidence, and the building's table of drives with the trip in it."""
    costs, driven = costs.without_traffic, np.zeros(0) if driven is None else driven
    if label.route is None or not (rivals := _search(label, costs)):
        return None, driven
    shortest, doubt = _short_cut(label.route, costs.terrain)
    driven = traffic.added(driven, number, label.route, shortest, doubt)
    own = costs.terrain.option(traffic.steadied(label.route), odds=routes.ODDS)
    evidence = Evidence.of(number, [own, *rivals], SHARPNESS, SHARES)
    loose = traffic.looseness(costs.roadmap, label.route)
    weight = WEIGHT * (1 - (1 - DOUBTED) * doubt) * (1 - (1 - IN_THE_OPEN) * loose)
    return _believed(replace(evidence, weight=weight), costs.roadmap, driven), driven


def renewed(known: Evidence, label: Label, costs: CostMap) -> Evidence:
    """Return a trip's evidence with its strongest rival now, as the trips since have judged it."""
    bare, driven = costs.without_traffic, costs.terrain.driven
    known = routes.renewed(known, _search(label, bare), bare)
    return known if driven is None or not len(driven) else _believed(known, costs.roadmap, driven)


def overruled(label: Label, driven: Floats) -> tuple[Floats, set[int]]:
    """Return the table without the driving that a click contradicts, and those trips' numbers.

    Any part of a good route is good. So a click that leads a route well away from a stretch
    contradicts the trips that drove all of that stretch, and no others.
    """
    if label.route is None or not label.kind.is_click or not len(driven):
        return driven, set()
    shown = polylines.resample(label.route, SPACING)
    away = np.hypot(*(shown - label.point).T)
    if away.min() < routes.APART:
        return driven, set()
    nearest, reach = int(away.argmin()), round((2 * away.min() + STRETCH) / SPACING)
    return traffic.without_stretch(driven, shown[max(0, nearest - reach) : nearest + reach + 1])


def _believed(evidence: Evidence, roadmap: Roadmap, driven: Floats) -> Evidence:
    """Put down to chance the share of a trip that is not believed."""
    if (belief := traffic.beliefs(roadmap, driven).get(evidence.number)) is None:
        return evidence
    shares = belief * np.array(SHARES)
    shares[-1] += 1 - belief
    options = [
        each._replace(trodden=TRODDEN * belief * bool(each.odds)) for each in evidence.options
    ]
    return replace(evidence.with_options(options), shares=shares)


def _search(label: Label, costs: CostMap) -> list[Option]:
    try:
        return [] if label.route is None else [routes.rival(label.route, costs, MARGIN)]
    except NoRouteError:
        return []


def _short_cut(route: Floats, terrain: Terrain) -> tuple[Floats, float]:
    """Return the way of a driver who heeds no rule, and from 0 to 1 how like it the route is."""
    roadmap, (start, goal) = terrain.roadmap, map(tuple, route[[0, -1]].tolist())
    free = roadmap.search(terrain.hand_set, goal, until=start)
    along = np.where(distances_from(roadmap, route) <= WOBBLE, terrain.hand_set, np.inf)
    detour = roadmap.search(along, goal, until=start).total(start) / (free.total(start) + 1e-9) - 1
    return free.corners(start), math.exp(-(min(detour / DETOUR, 10) ** 2))
