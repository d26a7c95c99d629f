"""Finding areas, lanes and one-way stretches in a learned cost.

With p[n, d] the log of what a metre at node n in direction d costs against untaught floor, and -d
the opposite direction, a node has three strengths:

    one-way    max of (p[n, -d] - p[n, d]), over the d with p[n, d] < 0 < p[n, -d] - log SHUNNED
    to avoid   mean over d of p[n, d]
    a lane     -min over d of max(p[n, d], p[n, -d])

It is of the first kind whose strength stands out: at least half of the strongest on the map, with
that bar kept within `BARS`. The learner raises a cost only as far as its routes need, so a fixed
bar would hide a rule that a few clicks have taught. A cost fades toward a rule's edge, so an area
takes in its fringe too.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from ahirl_core import polylines
from ahirl_core.arrays import Bools, Floats, Ints
from ahirl_core.kernels import SPACING
from ahirl_core.roadmap import Roadmap
from ahirl_core.world import World
from ahirl_high_level.labels import Kind, Label
from ahirl_high_level.learned import Learned, Rule, RuleKind
from ahirl_high_level.planner.policy import Planner
from ahirl_high_level.policy import Policy

BARS = {RuleKind.ONE_WAY: (1.4, 2.5), RuleKind.AVOID: (1.15, 2.0), RuleKind.LANE: (1.35, 1.6)}
SHUNNED = 1.1  # times untaught floor, under which a way back was never turned down
FRINGE = 0.75  # of the bar, down to which an area spreads
LEAST_AREA = 1.5  # m², under which a patch is not shown
MOST_RULES = 60  # of each kind; the largest are kept
SURE = 0.8  # the median uncertainty under which a rule counts as sure
ARROW_SPACING = 1.5  # m
NEAR = 1.0  # m from an area, within which a label bears on it
LABELS_SHOWN = 20
_EVENTS = {
    Kind.ASKED: "click",
    Kind.CORRECTION: "correction",
    Kind.ACCEPTED: "accepted",
    Kind.TRIP: "recorded drive",
}


@dataclass(frozen=True, eq=False)
class _Area:
    kind: RuleKind
    rows: Ints
    cols: Ints
    strength: Floats  # at each of its nodes
    heading: Floats


def learned_by(policy: Policy, world: World, labels: Sequence[Label]) -> Learned:
    """Return what a briefed policy has learned of a world. Only the planner has rules."""
    if not (isinstance(policy, Planner) and policy.learns_routes):
        return Learned()
    costs = policy.cost_map(world)
    # With its footing, each route that was accepted would show as a one-way stretch.
    fitted = replace(costs, footing=None).preference
    rules = find_rules(costs.roadmap, fitted, costs.uncertainty, labels)
    return Learned(rules, policy.side_preference()[0] if policy.briefing.permanent else "")


def find_rules(
    roadmap: Roadmap, preference: Floats, uncertainty: Floats, labels: Sequence[Label]
) -> tuple[Rule, ...]:
    """Return the rules in `preference[node, direction]`, each with the labels that bear on it."""
    areas = list(_areas(roadmap, np.log(np.clip(preference, 1e-3, 1e3))))
    rules = []
    for area, behind in zip(areas, _labels_behind(roadmap, areas, labels), strict=True):
        nodes = area.rows * roadmap.shape[1] + area.cols
        x, y = roadmap.points[nodes].mean(axis=0)
        sure = bool(np.median(uncertainty[nodes]) < SURE)
        outline, triangles = map(roadmap.world.to_map, _shapes(area))
        rules.append(
            Rule(
                kind=area.kind,
                id=f"{area.kind} {round(x)} {round(y)}",
                text=_text(area, sure),
                outline=outline,
                triangles=triangles.reshape(-1, 3, 2),
                arrows=_arrows(area, roadmap.points[nodes]),
                sure=sure,
                label_points=np.reshape([point for _, point in behind], (-1, 2)),
                label_texts=tuple(text for text, _ in behind),
            )
        )
    return tuple(rules)


def _areas(roadmap: Roadmap, ahead: Floats) -> Iterator[_Area]:
    back = np.roll(ahead, ahead.shape[1] // 2, axis=1)
    against, along, mean = back - ahead, np.maximum(ahead, back), ahead.mean(axis=1)
    # Means over the directions, since the one best direction jumps from node to node.
    allowed = _mean_angle(against, roadmap.headings)
    axis = _mean_angle(-along, 2 * roadmap.headings) / 2
    one_way = (against * ((ahead < 0) & (back > math.log(SHUNNED)))).max(axis=1)
    free = roadmap.open & (roadmap.clearance > 0)
    for kind, strength, heading in (
        (RuleKind.ONE_WAY, one_way, allowed),
        (RuleKind.AVOID, mean, allowed),
        (RuleKind.LANE, -along.min(axis=1), axis),
    ):
        bar = np.clip(strength[free].max(initial=0) / 2, *np.log(BARS[kind]))
        core, fringe = (
            (free & (strength >= least)).reshape(roadmap.shape)
            for least in (bar, max(FRINGE * bar, math.log(BARS[kind][0])))
        )
        for rows, cols in _patches(ndimage.binary_propagation(core, mask=fringe)):
            nodes = rows * roadmap.shape[1] + cols
            free[nodes] = False
            yield _Area(kind, rows, cols, strength[nodes], heading[nodes])


def _mean_angle(weights: Floats, angles: Floats) -> Floats:
    up, across = (weights @ each(angles).astype(weights.dtype) for each in (np.sin, np.cos))
    return np.asarray(np.arctan2(up, across))


def _patches(mask: Bools) -> list[tuple[Ints, Ints]]:
    found = ndimage.value_indices(ndimage.label(mask)[0], ignore_value=0).values()
    large = [each for each in found if len(each[0]) * SPACING**2 >= LEAST_AREA]
    return sorted(large, key=lambda each: -len(each[0]))[:MOST_RULES]


def _shapes(area: _Area) -> tuple[Floats, Floats]:
    """Return the outline and the triangles' corners, in metres along the grid."""
    corner = np.array([area.cols.min(), area.rows.min()]) - 1
    cols, rows = area.cols - corner[0], area.rows - corner[1]
    mask = np.zeros((rows.max() + 2, cols.max() + 2))
    mask[rows, cols] = 1
    lines = contour_generator(z=ndimage.binary_fill_holes(mask), line_type="Separate").lines(0.5)
    outline = max(map(np.asarray, lines), key=len)[:-1]
    before, after = (outline - np.roll(outline, shift, axis=0) for shift in (1, -1))
    outline = outline[before[:, 0] * after[:, 1] != before[:, 1] * after[:, 0]]
    # Two triangles for each unbroken run of a row.
    edges = np.diff(mask, axis=1)
    (low, left), right = np.nonzero(edges > 0), np.nonzero(edges < 0)[1]
    x = np.array([left, right, right, left, right, left]) + 1
    y = low + np.array([0, 0, 1, 0, 1, 1])[:, None]
    triangles = np.column_stack([x.T.ravel(), y.T.ravel()])
    return (outline + corner + 0.5) * SPACING, (triangles + corner) * SPACING


def _arrows(area: _Area, points: Floats) -> Floats:
    """Return arrows at the strongest nodes that are `ARROW_SPACING` apart."""
    if area.kind is RuleKind.AVOID:
        return np.zeros((0, 3))
    strength, chosen = area.strength.copy(), []
    while strength.max() >= 0:
        chosen.append(best := strength.argmax())
        strength[np.hypot(*(points - points[best]).T) < ARROW_SPACING] = -1
    arrows = np.column_stack([points[chosen], area.heading[chosen]])
    opposite = arrows + np.array([0, 0, math.pi])
    return np.vstack([arrows, opposite]) if area.kind is RuleKind.LANE else arrows


def _text(area: _Area, sure: bool) -> str:
    factor = math.exp(np.median(area.strength))
    what = {
        RuleKind.AVOID: f"Avoid: {factor:.2g} times the cost of plain floor",
        RuleKind.LANE: f"Lane: {1 / factor:.2g} times the cost of plain floor",
        RuleKind.ONE_WAY: f"One-way: going against it costs {factor:.2g} times as much",
    }[area.kind]
    return f"{what}, {len(area.rows) * SPACING**2:.0f} m²{'' if sure else '; still unsure'}"


def _labels_behind(
    roadmap: Roadmap, areas: Sequence[_Area], labels: Sequence[Label]
) -> list[list[tuple[str, Floats]]]:
    """List, newest first, the labels whose click or route came near each area."""
    behind: list[list[tuple[str, Floats]]] = [[] for _ in areas]
    if not areas:
        return behind
    owners = np.full(roadmap.shape, -1)
    for number, area in enumerate(areas):
        owners[area.rows, area.cols] = number
    away, nearest = ndimage.distance_transform_edt(owners < 0, return_indices=True)
    near = np.where(away * SPACING <= NEAR, owners[tuple(nearest)], -1).ravel()
    for number, label in reversed(list(enumerate(labels, start=1))):
        here = label.briefing.permanent or label.world.id == roadmap.world.id
        if not here or label.kind not in _EVENTS:
            continue
        line = np.array([label.position, label.point]) if label.route is None else label.route
        points = polylines.resample(line, 2 * SPACING)
        if label.kind.is_click:
            points = np.vstack([label.point, points])
        who = f" by {label.operator}" * bool(label.operator)
        who += f" ({label.participant})" * bool(label.participant)
        passed = near[roadmap.nodes(points)]
        for area_number in np.unique(passed[passed >= 0]).tolist():
            if len(behind[area_number]) < LABELS_SHOWN:
                beside = points[passed == area_number]
                point = points[0] if label.kind.is_click else beside[len(beside) // 2]
                behind[area_number].append((f"{number}: {_EVENTS[label.kind]}{who}", point))
    return behind
