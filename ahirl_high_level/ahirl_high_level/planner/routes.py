"""An answer to a whole route.

An accepted route beats its rivals, by a margin that grows with how far apart they run. A click
says that the best route through it beats the one that was shown, and any that passes it by. People
mend the worst first, so that best route should stray no farther from the one shown than the click.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ahirl_core import polylines
from ahirl_core.arrays import Bools, Floats
from ahirl_core.kernels import DIRECTIONS, SPACING
from ahirl_core.roadmap import NoRouteError
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.planner.cost_map import CostMap
from ahirl_high_level.planner.evidence import Evidence, Option
from ahirl_high_level.planner.tubes import distances_from

SHARPNESS = 13.0
SHARES = (0.9, 0.08, 0.0, 0.02)  # of each softening, and of chance
MEANT = np.array([0.9, 0.1, 0.0, 0.0])  # and those of the newest answer, which is never passed over
ODDS = 2.0
APART = 1.5  # m from which a rival counts as wholly another route
UNWARY = 0.25  # the share of an accepted route's margin that holds with no caution
ACCEPTED_MARGIN, CLICKED_MARGIN, REJECTED_MARGIN = 0.16, 0.28, 0.4
BY_WAY_OF = 0.3  # m: a click nearer than this to the route shown only confirms it
SLACK, OUTSIDE = 0.3, 4.0  # m past a click's distance from the route shown, and the cost out there
OUTDATED = 0.15  # what is left of the weight of an accepted route over withdrawn ground
KEPT = 3  # winners, and twice as many rivals


def evidence(
    number: int, label: Label, earlier: Sequence[Label], costs: CostMap
) -> Evidence | None:
    """Return the evidence of a click or an accept. `earlier` are the answers to the same task."""
    if label.route is None or label.kind is Kind.SKIPPED:
        return None
    accepted, measure = label.kind is Kind.ACCEPTED, costs.terrain.option
    options = [measure(label.route, odds=ODDS)] if accepted else []
    for each in earlier if accepted else [label]:
        if each.route is not None and each.kind in (Kind.ASKED, Kind.CORRECTION):
            away = float(polylines.distances(np.array([each.point]), each.route)[0])
            if accepted:
                away = min(away, float(polylines.distances(each.route, label.route).max()))
            if away > BY_WAY_OF:
                options.append(measure(each.route, margin=REJECTED_MARGIN * min(1, away / APART)))
    options += search(label, costs)
    if not any(option.odds for option in options):
        return None
    return Evidence.of(number, options, SHARPNESS, SHARES)


def renewed(known: Evidence, found: Sequence[Option], costs: CostMap) -> Evidence:
    """Add the routes that are now the best, and drop those that no longer matter."""
    kept, options = [], [*known.options, *found]
    for wins, count in ((True, KEPT), (False, 2 * KEPT)):
        own = [option for option in options if bool(option.odds) == wins]
        scores = [math.log(costs.cost_of(option)) - option.margin for option in own]
        # A route that is found again must not count twice.
        distinct = {round(score, 3): option for score, option in zip(scores, own, strict=True)}
        kept += [distinct[score] for score in sorted(distinct)[:count]]
    return known.with_options(kept)


def outdated(known: Evidence, withdrawn: Bools) -> Evidence:
    """Weaken an accepted route that crosses nodes that the operator no longer wants."""
    for option in known.options:
        if option.odds and option.metres @ withdrawn[option.places // DIRECTIONS] > 1.0:
            return replace(known, weight=OUTDATED * known.weight)
    return known


def rival(route: Floats, costs: CostMap, margin: float) -> Option:
    """Return the cheapest route between the same ends, with a discount for straying from one."""
    strayed = np.clip((distances_from(costs.roadmap, route) - SPACING) / APART, 0, 1)
    discount = np.exp(-margin * strayed, dtype=np.float32)
    start, goal = map(tuple, route[[0, -1]].tolist())
    found = costs.roadmap.search(costs.searched * discount[:, None], goal, until=start)
    corners = found.corners(start)
    option = costs.terrain.option(corners)
    discounted = found.cost_of(corners) / costs.cost_of(option)
    return option._replace(margin=-math.log(discounted))


def by_way_of(label: Label, costs: CostMap) -> Floats:
    """Return the cheapest route through a click."""
    roadmap, cost = costs.roadmap, costs.searched
    if label.route is not None:
        away = distances_from(roadmap, label.route)
        outside = np.clip((away - away[roadmap.nodes(label.point)]) / SLACK - 1, 0, 1)
        cost = cost * (1 + (OUTSIDE - 1) * outside[:, None])
    legs = pairwise((label.position, label.point, label.goal))
    return np.vstack([roadmap.search(cost, b, until=a).corners(a) for a, b in legs])


def search(label: Label, costs: CostMap) -> list[Option]:
    """Return the routes that now matter most to an answer."""
    roadmap, start, click, goal = costs.roadmap, label.position, label.point, label.goal
    try:
        if label.kind is Kind.ACCEPTED and label.route is not None:
            share = UNWARY + (1 - UNWARY) * costs.terrain.caution
            return [rival(label.route, costs, share * ACCEPTED_MARGIN)]
        through = by_way_of(label, costs)
        away = np.abs(roadmap.points @ (1, 1j) - complex(*click))
        closed = np.where(away < APART, np.float32(3), np.float32(1))[:, None]
        past = roadmap.search(costs.searched * closed, goal, until=start).corners(start)
    except NoRouteError:
        return []
    options = [costs.terrain.option(through, odds=ODDS)]
    if polylines.distances(np.array([click]), past)[0] > APART / 2:
        options.append(costs.terrain.option(past, margin=CLICKED_MARGIN))
    return options
