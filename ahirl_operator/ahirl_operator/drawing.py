"""The scene as shapes, from the lowest to the topmost. Both viewers draw the walls as an image."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ahirl_core.arrays import Floats
from ahirl_core.polylines import resample
from ahirl_core.robots import Robot, heading
from ahirl_core.world import World
from ahirl_high_level.learned import Learned, Rule, RuleKind
from ahirl_operator import gestures
from ahirl_operator.scene import Scene, ScoredStarts, Task
from ahirl_operator.shapes import Colour, Form, Shape, arrows_along, arrows_at, bars, rows, thinned
from ahirl_sim.bodies import body_of

PROPOSAL_RADIUS = 0.35  # m
BORDER = 1.0  # m of wall that is in view round the floor
VIEW_PIXELS = 750  # about what a whole map takes on a screen
MARK, TAG = 16, 18  # pixels across a start, a goal or a proposal, and across a rule's number
ARROW_GAP = 26  # pixels between a rule's arrows, at least

WALL, GOAL, PROPOSAL = (84, 92, 108), (22, 163, 74), (250, 190, 20)
OPERATOR, POLICY, TRAIL = (234, 88, 12), (37, 99, 235), (146, 104, 62)
CANDIDATE, REFUSED, FADED = (168, 85, 247), (220, 38, 38), (156, 175, 205)
SCAN, WHITE, INK = (219, 39, 119), (255, 255, 255), (17, 24, 39)
RULES = {
    RuleKind.AVOID: ("area to avoid", (200, 30, 30)),
    RuleKind.LANE: ("lane", (13, 128, 118)),
    RuleKind.ONE_WAY: ("one way", (126, 34, 206)),
}
_FLOORS = (
    (6, 182, 212),
    (132, 204, 22),
    (236, 72, 153),
    (202, 138, 4),
    (129, 140, 248),
    (148, 163, 184),
    (13, 148, 136),
    (251, 146, 120),
)


@lru_cache(maxsize=1)
def bounds(world: World) -> tuple[Floats, Floats]:
    """Return the centre and the size of what is worth showing, along the map frame's axes."""
    floor = ~world.walls
    spans = [np.flatnonzero(floor.any(axis=axis)) for axis in (0, 1)]
    x, y = (
        np.clip([span[0] * world.cell - BORDER, (span[-1] + 1) * world.cell + BORDER], 0, size)
        if len(span)
        else (0, size)
        for span, size in zip(spans, world.extent, strict=True)
    )
    corners = world.to_map([(each_x, each_y) for each_x in x for each_y in y])
    return corners.mean(axis=0), np.ptp(corners, axis=0)


def shapes(scene: Scene) -> list[Shape]:
    """Return all but the rules."""
    episode = scene.episode
    if (task := episode.task) is None or (body := episode.body) is None:
        return []
    drawn = [*_floor_types(task.world)]
    if episode.starts and not scene.by_routes:
        drawn += _candidates(episode.starts)
        drawn.append(Shape("chosen start", Form.DISCS, rows(task.start[:2]), CANDIDATE, 22, 1, 0.3))
    drawn.append(Shape("trail", Form.LINE, np.vstack([*episode.trail, body[:2]]), TRAIL, 2, 0.06))
    drawn += [*_routes(scene, task), *_marks(scene, task)]
    if _shows_scan(scene) and (then := dict(episode.states).get(scene.scan_stamp)) is not None:
        cos, sin = math.cos(yaw := float(heading(then))), math.sin(yaw)
        hits = then[:2] + scene.scan @ [[cos, sin], [-sin, cos]]
        drawn.append(Shape("scan", Form.DISCS, hits, SCAN, 3))
    drawn += _robot(task.robot, body)
    if episode.refused and scene.clock() < episode.refused[1]:
        drawn.append(Shape("refused", Form.TEXT, rows(episode.refused[0]), REFUSED, 22, text="X"))
    return [shape for shape in drawn if len(shape.points) > (shape.form is Form.LINE)]


def rules(scene: Scene) -> tuple[Shape, ...]:
    """Return what was learned, which lies under all else."""
    task = scene.episode.task
    return _rules(scene.learned, scene.selected, _pixel(task.world) if task else 0.0)


def handles(scene: Scene) -> list[Shape]:
    """Return the unseen shapes that can be held or clicked, each named as `Gestures` knows it."""
    episode = scene.episode
    if (task := episode.task) is None:
        return []
    found, request = [], episode.request if scene.live else None
    if request and len(request.route):
        found.append(Shape(gestures.ROUTE, Form.LINE, request.route, pixels=MARK))
    for rule, place in _tag_places(scene.learned, _pixel(task.world)).items():
        found.append(Shape(f"select {rule.id}", Form.DISCS, place, pixels=TAG + 4))
    if request and scene.by_routes:
        for name, point in ((gestures.START, task.start[:2]), (gestures.GOAL, task.goal)):
            if name in scene.progress.verbs:
                width = 2 * task.robot.radius
                found.append(Shape(name, Form.DISCS, rows(point), pixels=MARK + 6, metres=width))
    elif request:
        place, width = rows(request.proposal), 2 * PROPOSAL_RADIUS
        found.append(Shape(gestures.PROPOSAL, Form.DISCS, place, pixels=MARK, metres=width))
    return found


def legend(scene: Scene) -> list[tuple[str, Colour]]:
    """Return what the colours mean."""
    if scene.by_routes:
        entries = [("start and route", POLICY), ("goal", GOAL), ("your click", PROPOSAL)]
    else:
        entries = [("goal", GOAL), ("route", POLICY), ("trail", TRAIL)]
        if scene.progress.teaching:
            entries += [("proposal", PROPOSAL), ("click", OPERATOR), ("starts weighed", CANDIDATE)]
    kinds = {rule.kind for rule in scene.learned.rules}
    entries += [entry for kind, entry in RULES.items() if scene.by_routes or kind in kinds]
    if _shows_scan(scene):
        entries.append(("lidar", SCAN))
    if task := scene.episode.task:
        entries += [(shape.text, shape.colour) for shape in _floor_types(task.world)]
    return entries


def _shows_scan(scene: Scene) -> bool:
    """Tell whether there is a scan, other than that of a start that was only put there."""
    return len(scene.scan) > 0 and (not scene.by_routes or scene.progress.turn == "watching")


def _pixel(world: World) -> float:
    """Return about how many metres a pixel is, with the whole map in view."""
    return float(bounds(world)[1].max()) / VIEW_PIXELS


def _routes(scene: Scene, task: Task) -> Iterator[Shape]:
    episode, route, current = scene.episode, scene.route, True
    if (request := episode.latest_request) and len(request.route):
        route, current = request.route, episode.request is not None
    elif scene.progress.turn in ("idle", "ended"):
        return
    lines = [("route", route, POLICY if current else FADED)]
    if episode.preview is not None and len(episode.preview):
        lines = [("route", route, FADED), ("preview", episode.preview, POLICY)]
    for name, points, colour in lines:
        yield Shape(name, Form.LINE, points, colour, 4 if scene.by_routes else 3)
    if scene.by_routes and len(points) > 1:
        yield Shape(name, Form.ARROWS, arrows_along(points, 60 * _pixel(task.world)), colour, 14)


def _marks(scene: Scene, task: Task) -> Iterator[Shape]:
    episode, request, held = scene.episode, scene.episode.latest_request, scene.episode.held
    places = {gestures.START: task.start[:2], gestures.GOAL: task.goal}
    if episode.request and not scene.by_routes:
        places[gestures.PROPOSAL] = episode.request.proposal
    if held:
        places[held.handle] = held.point

    if task.goal != task.start[:2]:  # else the robot is driven, and has no goal
        width = 2 * task.robot.success_radius
        yield Shape("goal", Form.DISCS, rows(places[gestures.GOAL]), GOAL, MARK, width)
    if scene.by_routes:
        width = 2 * task.robot.radius
        yield Shape("start", Form.DISCS, rows(places[gestures.START]), POLICY, MARK, width)
    if request:
        yield Shape("via", Form.DISCS, request.via, PROPOSAL, 11)
    if episode.subgoal and scene.progress.turn in ("operator", "policy"):
        colour = OPERATOR if episode.by_operator else POLICY
        yield Shape(
            "subgoal", Form.DISCS, rows(episode.subgoal), colour, 9, 0.6 * task.robot.radius
        )
    if point := places.get(gestures.PROPOSAL):
        yield Shape("proposal", Form.DISCS, rows(point), PROPOSAL, MARK, 2 * PROPOSAL_RADIUS)
    if point := places.get(gestures.ROUTE):
        no_way = episode.preview is not None and not len(episode.preview)
        yield Shape("held", Form.DISCS, rows(point), REFUSED if no_way else PROPOSAL, 14)


def _robot(robot: Robot, qpos: Floats) -> Iterator[Shape]:
    """Yield each solid as it looks from above, over a halo that shows on the largest map."""
    yield Shape("robot", Form.DISCS, rows(qpos[:2]), TRAIL, MARK, opacity=0.45)
    for solid in sorted(body_of(robot).skeleton.solids_at(qpos), key=lambda each: each.top):
        ends, width = rows([solid.start[:2], solid.end[:2]]), 2 * solid.radius
        if math.dist(*ends) <= abs(solid.end[2] - solid.start[2]) / 4:
            yield Shape("robot", Form.DISCS, ends[:1], solid.rgb, metres=width)
        elif solid.rounded:
            yield Shape("robot", Form.LINE, ends, solid.rgb, 1, width)
        else:
            yield Shape("robot", Form.TRIANGLES, bars(ends[:1], ends[1:], width), solid.rgb)


@lru_cache(maxsize=1)
def _rules(learned: Learned, selected: str, pixel: float) -> tuple[Shape, ...]:
    areas, tags = [], []
    for number, rule in enumerate(learned.rules, start=1):
        (name, colour), place = RULES[rule.kind], _tag_places(learned, pixel)[rule]
        opacity = 0.3 if rule.sure else 0.15
        areas.append(Shape(name, Form.TRIANGLES, rows(rule.triangles), colour, opacity=opacity))
        if len(rule.arrows):
            arrows = arrows_at(thinned(rule.arrows, ARROW_GAP * pixel))
            areas.append(Shape("arrows", Form.ARROWS, arrows, colour, 9, 0.3))
        if rule.id == selected:
            tags.append(
                Shape("selected", Form.LINE, rows([*rule.outline, rule.outline[0]]), INK, 2)
            )
            if len(rule.label_points):
                tags.append(Shape("labels", Form.DISCS, rule.label_points, INK, 9))
        tags.append(Shape("tag", Form.DISCS, place, colour, TAG))
        tags.append(Shape("tag", Form.TEXT, place, WHITE, 12, text=str(number)))
    return *areas, *tags


@lru_cache(maxsize=1)
def _tag_places(learned: Learned, pixel: float) -> dict[Rule, Floats]:
    """Put each number on its area's edge, clear of the others, and else nearest to the middle.

    A start or a goal often lies at an end.
    """
    places: dict[Rule, Floats] = {}
    for rule in learned.rules:
        edge = resample(np.vstack([rule.outline, rule.outline[0]]), 0.25)
        overlap = np.zeros(len(edge))
        for taken in places.values():
            overlap += np.maximum((TAG + 2) * pixel - np.linalg.norm(edge - taken, axis=1), 0)
        off_middle = np.linalg.norm(edge - edge.mean(axis=0), axis=1)
        places[rule] = rows(edge[np.lexsort((off_middle, overlap))[0]])
    return places


@lru_cache(maxsize=1)
def _floor_types(world: World) -> list[Shape]:
    """Hatch each type, which lets the heat map show through."""
    grid, drawn = world.coarse, []
    stride = math.ceil(6 * _pixel(world) / grid.cell)
    floors = np.where(grid.walls, 0, grid.floors)
    for kind in np.unique(floors[floors > 0]).tolist():
        row, col = np.nonzero(np.diff(np.pad(floors == kind, ((0, 0), (1, 1))), axis=1))
        ends = grid.to_map(np.column_stack([col, row + 0.5]) * grid.cell)
        kept, text = (row - row[0]) % stride == 0, f"floor {grid.floor_names[kind - 1]}"
        colour = _FLOORS[(kind - 1) % len(_FLOORS)]
        drawn.append(Shape(f"floor type {kind}", Form.SEGMENTS, ends[kept], colour, 2, text=text))
    return drawn


@lru_cache(maxsize=1)
def _candidates(starts: ScoredStarts) -> list[Shape]:
    shares = (starts.scores - starts.scores.min()) / (np.ptp(starts.scores) or 1.0)
    sizes = 4 + 4 * np.round(2 * shares)
    return [
        Shape("candidates", Form.DISCS, starts.candidates[sizes == size], CANDIDATE, size)
        for size in np.unique(sizes).tolist()
    ]
