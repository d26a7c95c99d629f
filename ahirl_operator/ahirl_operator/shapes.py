"""Flat, coloured shapes in the map frame, which each viewer only has to draw."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import ArrayLike

from ahirl_core.arrays import Floats
from ahirl_core.polylines import resample

Colour = tuple[int, int, int]

ARROW = np.array([1.1, 0.1 + 0.4j, 0.1 - 0.4j])  # its corners, as x + iy, if it points along x


class Form(StrEnum):
    """What a shape's points are."""

    LINE = "line"
    SEGMENTS = "segments"  # two ends each
    TRIANGLES = "triangles"  # three corners each
    DISCS = "discs"  # their centres
    ARROWS = "arrows"  # two points each: its tail, and any that lies ahead
    TEXT = "text"  # its middle


@dataclass(frozen=True, eq=False)
class Shape:
    """A line's width, or a disc's, arrow's or letter's size, is `metres`, but at least `pixels`."""

    name: str
    form: Form
    points: Floats  # rows of x and y
    colour: Colour = (0, 0, 0)
    pixels: float = 0.0
    metres: float = 0.0
    opacity: float = 1.0
    text: str = ""

    def __eq__(self, other: object) -> bool:
        return other is self or (
            isinstance(other, Shape)
            and vars(self) | {"points": None} == vars(other) | {"points": None}
            and np.array_equal(self.points, other.points)
        )

    def __hash__(self) -> int:
        return hash((self.name, len(self.points)))


def rows(points: ArrayLike) -> Floats:
    """Return points as rows of x and y."""
    return np.asarray(points, float).reshape(-1, 2)


def circle(centre: ArrayLike, radius: float, corners: int = 24) -> Floats:
    """Return a closed line."""
    angles = np.linspace(0, 2 * np.pi, corners + 1)
    return np.asarray(centre) + radius * np.column_stack([np.cos(angles), np.sin(angles)])


def fans(centres: Floats, radius: float, corners: int = 24) -> Floats:
    """Return the triangles that fill discs."""
    rim = circle((0, 0), radius, corners)
    return rows(centres[:, None, None] + np.stack([0 * rim[1:], rim[:-1], rim[1:]], axis=1))


def bars(starts: Floats, ends: Floats, width: float) -> Floats:
    """Return the triangles that fill a rectangle from each start to its end."""
    along = ends - starts
    lengths = np.maximum(np.linalg.norm(along, axis=1, keepdims=True), 1e-9)
    left = along[:, ::-1] * (-1, 1) / lengths * width / 2
    corners = [starts - left, ends - left, ends + left, starts - left, ends + left, starts + left]
    return rows(np.stack(corners, axis=1))


def arrowheads(arrows: Floats, length: float) -> Floats:
    """Return the triangle that each arrow is."""
    tails, ahead = (arrows @ (1, 1j)).reshape(-1, 2, 1).swapaxes(0, 1)
    corners = tails + length * np.exp(1j * np.angle(ahead - tails)) * ARROW
    return rows(np.stack([corners.real, corners.imag], axis=-1))


def arrows_at(poses: Floats) -> Floats:
    """Return an arrow for each row of x, y and yaw."""
    x, y, yaw = poses.T
    return rows(np.column_stack([x, y, x + np.cos(yaw), y + np.sin(yaw)]))


def thinned(poses: Floats, gap: float) -> Floats:
    """Drop each pose that is within `gap` of an earlier one, but for those at the same place."""
    kept = np.ones(len(poses), bool)
    for number, pose in enumerate(poses):
        if kept[number]:
            away = np.hypot(*(poses[:, :2] - pose[:2]).T)
            kept &= (away == 0) | (away >= gap)
    return poses[kept]


def arrows_along(line: Floats, gap: float) -> Floats:
    """Return arrows between a line's ends, at most so many metres apart."""
    points = resample(line, gap / 8)
    return rows(np.hstack([points[4:-1:8], points[5::8]]))
