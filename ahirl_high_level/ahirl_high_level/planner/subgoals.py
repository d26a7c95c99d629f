"""A click on a subgoal: of all places as far from the robot, it was about the best to go by."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ahirl_core import polylines
from ahirl_core.arrays import Floats
from ahirl_core.roadmap import NoRouteError
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.planner.cost_map import CostMap
from ahirl_high_level.planner.evidence import Evidence, Option

NEAREST = 0.5  # m: a click this near the robot or the goal says nothing of the way
SPACING, COUNT_RANGE = 0.6, (16, 40)  # m between the places that are compared, and how many
AIM_ERRORS, AIM_SHARES = np.array([0.3, 0.7]), np.array([0.7, 0.3])  # m
SLACK = 0.04  # of the way to the click, by which a route may be dearer before the operator minds
CLICKED = (0.65, 0.22, 0.08, 0.05)  # shares of each softening, and of chance
ACCEPTED = (0.0, 0.1, 0.2, 0.7)  # people accept much that they would not have clicked
DETOUR = 3.0  # times the best route's cost, past which a route need not be the best by its place
FORESEEN = 0.6  # m from the best route, within which a click is no news
RECENT, CRITICAL = 20, 0.5  # labels, and the share of clicks in them from which accepts count fully


def weight(labels: Sequence[Label]) -> float:
    """Return how much the last label counts. Someone who never clicks may accept anything."""
    if labels[-1].kind is not Kind.ACCEPTED:
        return 1.0
    clicks = sum(each.kind.is_click for each in labels[-RECENT:])
    return min(1.0, clicks / (CRITICAL * RECENT)) ** 2


def is_foreseen(label: Label, costs: CostMap) -> bool:
    """Tell whether a click lies on the best route."""
    try:
        found = costs.roadmap.search(costs.searched, label.goal, until=label.position)
    except NoRouteError:
        return False
    if not math.isfinite(found.total(label.position)):
        return False
    return bool(np.hypot(*(found.path(label.position) - label.point).T).min() < FORESEEN)


def evidence(number: int, label: Label, maps: Sequence[CostMap]) -> Evidence | None:
    """Compare the routes by way of a ring of places, as each of several costs has them."""
    start, radius = label.position, math.dist(label.position, label.point)
    if min(radius, math.dist(label.point, label.goal)) < NEAREST:
        return None
    places, options, lengths = ring(label), list[Option](), list[float]()
    odds = click_odds(label, places)
    for each in maps:
        search = partial(each.roadmap.search, each.searched, beyond=DETOUR, only=places)
        try:
            ways = search(start, inward=False, until=label.goal), search(label.goal, until=start)
        except NoRouteError:
            return None
        for index, route in ways[0].by_way_of(ways[1], places):
            options.append(each.terrain.option(route, odds=odds[index]))
            lengths.append(polylines.length(route))
    if not any(option.odds > 1 for option in options):
        return None
    sharpness = min(lengths) / (SLACK * radius)
    return Evidence.of(
        number, options, sharpness, ACCEPTED if label.kind is Kind.ACCEPTED else CLICKED
    )


def ring(label: Label) -> Floats:
    """Return places all round the robot, as far off as the click, which comes first."""
    offset = complex(*label.point) - complex(*label.position)
    count = int(np.clip(math.tau * abs(offset) / SPACING, *COUNT_RANGE))
    offsets = offset * np.exp(1j * math.tau * np.arange(count) / count)
    return label.position + offsets[:, None].view(float)


def click_odds(label: Label, places: Floats) -> Floats:
    """Return how much likelier than chance the click is, if it was aimed at each of the places."""
    # Clicks in walls are refused, so their absence says nothing about what walls cost.
    guessed = label.briefing.view is not None  # the walls are only what the policy made out
    clickable = np.array([guessed or not label.world.is_wall(each) for each in places.tolist()])
    clickable[0] = True
    squared = ((places[:, None] - places[clickable]) ** 2).sum(axis=2)
    squared -= squared.min(axis=1, keepdims=True)
    density = np.exp(-squared / (2 * AIM_ERRORS[:, None, None] ** 2))
    return np.asarray(AIM_SHARES @ (density[..., 0] / density.mean(axis=2)))
