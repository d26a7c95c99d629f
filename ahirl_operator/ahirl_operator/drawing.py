"""The scene as coloured shapes in the map frame, which each viewer only has to draw.

All but the walls lie under `FLOOR_TOP`: in RViz, whatever is above the floor swallows clicks.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ahirl_core.arrays import Floats, Point
from ahirl_core.tasks import SUCCESS_RADIUS
from ahirl_core.world import World
from ahirl_operator.scene import Choice, Scene
from ahirl_sim import ant

Colour = tuple[int, int, int]

FLOOR_TOP = 0.05
WALL_TOP = 0.5  # lower than the simulated walls, so that they hide little
PROPOSAL_RADIUS = 0.35
LINE_WIDTH = 0.08

WALL, GOAL, PROPOSAL = (84, 92, 108), (22, 163, 74), (250, 190, 20)
OPERATOR, POLICY, TRAIL = (234, 88, 12), (37, 99, 235), (146, 104, 62)
CANDIDATE, REFUSED = (168, 85, 247), (220, 38, 38)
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

_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
_TOP = [(4, 5, 6), (4, 6, 7)]  # of a box's corners, the lower four first
_SIDES = [
    face for a, b in ((0, 1), (1, 2), (2, 3), (3, 0)) for face in ((a, b, b + 4), (a, b + 4, a + 4))
]


@dataclass(frozen=True, eq=False)
class Shape:
    """A line through the points if it has a width, and otherwise a triangle for each three."""

    points: Floats  # rows of x, y and z
    colour: Colour
    width: float = 0.0

    def same_as(self, other: "Shape | None") -> bool:
        """Tell whether drawing this in place of the other would change nothing."""
        return other is self or (
            other is not None
            and other.colour == self.colour
            and np.array_equal(other.points, self.points)
        )


def shapes(scene: Scene) -> dict[str, Shape]:
    """Return what lies on the floor, by name."""
    episode = scene.episode
    if (task := episode.task) is None:
        return {}
    drawn = dict(_floor_types(task.world))
    if episode.choice:
        drawn["candidates"] = _candidates(episode.choice)
        drawn["chosen start"] = line(_circles([task.start[:2]], [0.5])[0], CANDIDATE)
    if task.goal != task.start[:2]:  # else the ant is driven, and has no goal
        drawn["goal"] = discs([task.goal], [SUCCESS_RADIUS], GOAL, 0.02)
    if episode.qpos is not None:
        drawn["trail"] = line(np.vstack([episode.trail, episode.qpos[:2]]), TRAIL)
    if episode.subgoal and scene.progress.turn in ("operator", "policy"):
        colour = OPERATOR if episode.by_operator else POLICY
        drawn["subgoal"] = discs([episode.subgoal], [0.22], colour, 0.03)
    for note in scene.notes:
        if note.point:
            strokes = 0.25 * np.array([(-1, -1), (1, 1), (0, 0), (1, -1), (-1, 1)])
            z = WALL_TOP + 0.05 if task.world.is_wall(note.point) else 0.0
            drawn["refused"] = line(strokes + note.point, REFUSED, z)
    return drawn


def legend(scene: Scene) -> list[tuple[str, Colour]]:
    """Return what the colours mean."""
    entries = [("goal", GOAL), ("proposal", PROPOSAL), ("click", OPERATOR), ("route", POLICY)]
    entries.append(("trail", TRAIL))
    if scene.episode.choice:
        entries.append(("starts weighed", CANDIDATE))
    if task := scene.episode.task:
        entries += [(f"floor {name}", colour) for _, name, colour in _floors_in(task.world)]
    return entries


def line(points: ArrayLike, colour: Colour, z: float = 0.0) -> Shape:
    """Return a level line."""
    return Shape(_at_height(points, z), colour, LINE_WIDTH)


def discs(centres: ArrayLike, radii: ArrayLike, colour: Colour, z: float) -> Shape:
    """Return level discs."""
    rims = _circles(centres, radii)
    hubs = np.broadcast_to(np.asarray(centres)[:, None], rims[:, 1:].shape)
    return Shape(_at_height(np.stack([hubs, rims[:, :-1], rims[:, 1:]], axis=2), z), colour)


@lru_cache(maxsize=1)
def walls(world: World) -> Shape:
    """Return the walls and the map's border."""
    return Shape(_boxes(world, world.boxes, WALL_TOP, _TOP + _SIDES), WALL)


def proposal_height(world: World, proposal: Point) -> float:
    """Return where the middle of its handle is. An untaught policy proposes points in walls."""
    return 0.1 + WALL_TOP * (world.clearance_at(proposal) < PROPOSAL_RADIUS)


def legs(qpos: Floats) -> Floats:
    """Return both ends of each leg segment, in the map frame."""
    return np.array([solid[:2] for solid in ant.AntBody.skeleton.solids_at(qpos)[1:]])


def bounds(world: World) -> tuple[Floats, Floats]:
    """Return the centre and the size of the map, along the map frame's axes."""
    corners = world.to_map((_CORNERS + 1) / 2 * world.walls.shape[::-1] * world.cell)
    return corners.mean(axis=0), np.ptp(corners, axis=0)


def on_surface(world: World, x: float, y: float, z: float) -> Point:
    """Return the spot that a picked point means. One on a wall's face is in that wall."""
    if z > 2 * FLOOR_TOP:
        for spot in [(x, y), *((x + dx, y + dy) for dx, dy in 0.05 * _CORNERS)]:
            if world.is_wall(spot):
                return spot
    return x, y


def under_ray(world: World, origin: Floats, direction: Floats) -> Point | None:
    """Return where a ray meets a wall or the floor, or None if it meets neither."""
    if not direction[2] < 0 < origin[2]:
        return None
    for z in np.linspace(min(WALL_TOP, origin[2]), 0, 11):
        x, y, _ = (origin + direction * (z - origin[2]) / direction[2]).tolist()
        if world.is_wall((x, y)):
            break
    return x, y


@lru_cache(maxsize=1)
def _floors_in(world: World) -> list[tuple[int, str, Colour]]:
    present = np.unique(world.floors[~world.walls]).tolist()
    return [(k, world.floor_names[k - 1], _FLOORS[(k - 1) % len(_FLOORS)]) for k in present if k]


@lru_cache(maxsize=1)
def _floor_types(world: World) -> dict[str, Shape]:
    """Hatch each type, which lets the heat map show through."""
    drawn = {}
    for kind, _, colour in _floors_in(world):
        covered = np.pad((world.floors == kind) & ~world.walls, ((0, 0), (1, 1)))
        rows, cols = np.nonzero(np.diff(covered, axis=1))
        row, first, end = rows[::2], cols[::2], cols[1::2]
        stripes = [(first + end) / 2, row + 0.5, (end - first) / 2, np.full(len(row), 0.2)]
        points = _boxes(world, np.column_stack(stripes) * world.cell, -0.02, _TOP)
        drawn[f"floor type {kind}"] = Shape(points, colour)
    return drawn


@lru_cache(maxsize=1)
def _candidates(choice: Choice) -> Shape:
    shares = (choice.scores - choice.scores.min()) / (np.ptp(choice.scores) or 1.0)
    return discs(choice.candidates, 0.06 + 0.12 * shares, CANDIDATE, 0.01)


def _circles(centres: ArrayLike, radii: ArrayLike) -> Floats:
    angles = np.linspace(0, 2 * math.pi, 25 if np.size(radii) == 1 else 9)
    rim = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(centres)[:, None] + np.asarray(radii)[:, None, None] * rim


def _boxes(world: World, boxes: Floats, top: float, faces: list[tuple[int, int, int]]) -> Floats:
    """Return faces of upright boxes, each given by its centre and half size along the grid."""
    corners = world.to_map(boxes[:, None, :2] + boxes[:, None, 2:] * _CORNERS)
    levels = [_at_height(corners, z).reshape(-1, 4, 3) for z in (0.0, top)]
    return np.hstack(levels)[:, np.ravel(faces)].reshape(-1, 3)


def _at_height(points: ArrayLike, z: float) -> Floats:
    flat = np.asarray(points, float).reshape(-1, 2)
    return np.column_stack([flat, np.full(len(flat), z)])
