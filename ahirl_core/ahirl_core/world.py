"""A world: walls and floor types on a grid that is placed in the map frame."""

from __future__ import annotations

import cmath
import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ahirl_core.arrays import Array, Bools, Floats, Ints, Point, Pose
from ahirl_core.errors import InputError

CELL = 0.25  # m: the largest cell that planning works on
MAX_CELLS = 1_000_000
MAX_FLOOR_TYPES = 52
MAX_COORDINATE = 1e7  # m: holds UTM coordinates
WALL_HEIGHT = 2.0


@dataclass(frozen=True, eq=False)
class World:
    """Rows run along y. Everything outside the grid is wall. Make one with `from_grid`."""

    walls: Bools
    cell: float
    origin: Pose  # of the outer corner of [0, 0]
    floors: Ints  # 0 is plain floor, k is floor_names[k - 1]
    floor_names: tuple[str, ...] = ()
    generated: bool = False  # a maze that is met once, as opposed to a user's map
    view: Floats | None = None  # what a policy that sees is given of it, as float32

    def __post_init__(self) -> None:
        _check_placement(self.cell, self.origin)
        if self.walls.ndim != 2 or not 0 < self.walls.size <= MAX_CELLS:
            raise InputError(f"a world needs a 2-D grid of 1 to {MAX_CELLS:,} cells")
        if not CELL / 2 <= self.cell <= CELL * 1.001:
            raise InputError(f"a world's cell is {CELL / 2} to {CELL} m; use World.from_grid")
        if len(self.floor_names) > MAX_FLOOR_TYPES:
            raise InputError(f"a world has at most {MAX_FLOOR_TYPES} floor types")
        if self.floors.shape != self.walls.shape or self.floors.max() > len(self.floor_names):
            raise InputError("floors must have the shape of walls, and a name for each type")
        if self.view is not None and not np.isfinite(self.view).all():
            raise InputError("a world's view holds a value that is not finite")

    @classmethod
    def from_grid(
        cls,
        walls: ArrayLike,
        cell: float = 1.0,
        origin: Sequence[float] = (0.0, 0.0),
        *,
        floors: ArrayLike | None = None,
        floor_names: Sequence[str] = (),
    ) -> World:
        """Make a world from `walls[row, col]`, true or non-zero for a wall.

        `origin` is (x, y) or (x, y, yaw). Cells are split or merged by a whole factor to come
        to about 0.25 m, and a merged cell is wall if any part of it is.
        """
        grid = np.asarray(walls)
        if grid.ndim != 2 or grid.size == 0 or grid.dtype.kind not in "biuf":
            raise InputError("walls must be a 2-D grid of numbers or booleans")
        if not np.isfinite(grid).all():
            raise InputError("walls holds a value that is not finite")
        if len(origin) not in (2, 3):
            raise InputError("origin must be (x, y) or (x, y, yaw)")
        pose = (float(origin[0]), float(origin[1]), float(origin[2]) if len(origin) == 3 else 0.0)
        _check_placement(cell, pose)
        types = np.zeros(grid.shape, np.uint8) if floors is None else np.asarray(floors, np.uint8)
        if types.shape != grid.shape:
            raise InputError("floors must have the shape of walls")

        split, merge = math.ceil(cell / CELL - 1e-6), max(1, math.floor(CELL / cell + 1e-6))
        if math.prod(math.ceil(n / merge) * split for n in grid.shape) > MAX_CELLS:
            raise InputError(
                f"the map is {grid.shape[1] * cell:.6g} x {grid.shape[0] * cell:.6g} m, past the "
                f"limit of {MAX_CELLS:,} planning cells (250 x 250 m at {CELL} m a cell)"
            )
        return cls(
            walls=_resample(grid != 0, split, merge, outside=True),
            cell=float(cell) * merge / split,
            origin=pose,
            floors=_resample(types, split, merge, outside=0),
            floor_names=tuple(floor_names),
        )

    @cached_property
    def layout_id(self) -> str:
        """Identify the walls and their placement, whatever the floor types."""
        placement = np.array([*self.walls.shape, self.cell, *self.origin], "<f8")
        return hashlib.sha256(placement.tobytes() + self.walls.tobytes()).hexdigest()[:16]

    @cached_property
    def id(self) -> str:
        """Identify the whole world."""
        text = "\0".join([self.layout_id, str(self.generated), *self.floor_names])
        seen = b"" if self.view is None else self.view.tobytes()
        return hashlib.sha256(text.encode() + self.floors.tobytes() + seen).hexdigest()[:16]

    @cached_property
    def fine_clearance(self) -> Floats:
        """Exact distance to the nearest wall at every corner, edge middle and centre of a cell."""
        rows, cols = self.walls.shape
        free = np.zeros((2 * rows + 1, 2 * cols + 1), bool)
        free[1:-1, 1:-1] = True
        floor = ~self.walls
        for row in range(3):
            for col in range(3):
                free[row : row + 2 * rows : 2, col : col + 2 * cols : 2] &= floor
        return ndimage.distance_transform_edt(free, sampling=self.cell / 2)

    @property
    def clearance(self) -> Floats:
        """Distance from each cell's centre to the nearest wall; 0 in a wall."""
        return self.fine_clearance[1::2, 1::2]

    @cached_property
    def boxes(self) -> Floats:
        """The walls and the border as rectangles: centre and half size along the grid, in m."""
        return self.rectangles(np.pad(self.walls, 2, constant_values=True), margin=2)

    def rectangles(self, marked: Bools, margin: int = 0) -> Floats:
        """Cover marked cells as `boxes` does. The grid has `margin` more cells on each side."""
        edges = np.diff(np.pad(marked, ((0, 1), (1, 1))).astype(np.int8), axis=1)
        first_row: dict[tuple[int, int], int] = {}
        corners = []
        for row in np.flatnonzero(np.diff(edges, axis=0, prepend=0).any(axis=1)).tolist():
            ends = edges[row].nonzero()[0].tolist()
            runs = set(zip(ends[::2], ends[1::2], strict=True))
            for run in sorted(first_row.keys() - runs):
                corners.append((run[0], first_row.pop(run), run[1], row))
            first_row |= dict.fromkeys(runs - first_row.keys(), row)
        low, high = np.hsplit((np.reshape(corners, (-1, 4)) - margin) * self.cell, 2)
        return np.hstack([(low + high) / 2, (high - low) / 2])

    @cached_property
    def extent(self) -> Floats:
        """Width and height along the grid's axes, in m."""
        return np.multiply(self.walls.shape[::-1], self.cell)

    @cached_property
    def _rotation(self) -> Floats:
        cos, sin = math.cos(self.origin[2]), math.sin(self.origin[2])
        return np.array([[cos, -sin], [sin, cos]])

    def to_grid(self, points: ArrayLike) -> Floats:
        """Turn map-frame points into metres along the grid's axes."""
        return (np.asarray(points, float) - self.origin[:2]) @ self._rotation

    def to_map(self, points: ArrayLike) -> Floats:
        """Turn metres along the grid's axes into map-frame points."""
        return np.asarray(points, float) @ self._rotation.T + self.origin[:2]

    def cells(self, points: ArrayLike) -> Ints:
        """Return the flat index of the cell nearest to each point."""
        rows, cols = self.walls.shape
        index = np.maximum(self.to_grid(points) / self.cell, 0)
        index = np.minimum(index, (cols - 1, rows - 1)).astype(np.intp)
        return index[..., 1] * cols + index[..., 0]

    def centres(self, cells: ArrayLike) -> Floats:
        """Return the map-frame centre of each flat cell index."""
        row, col = np.divmod(np.asarray(cells), self.walls.shape[1])
        return self.to_map((np.asarray(col + 1j * row)[..., None].view(float) + 0.5) * self.cell)

    def contains(self, points: ArrayLike) -> Bools:
        """Tell which points lie on the grid."""
        index = self.to_grid(points) / self.cell
        return np.asarray(((index >= 0) & (index < self.walls.shape[::-1])).all(axis=-1))

    def locate(self, point: Point) -> Point:
        """Return one point's fractional (row, col), ten times faster than the array methods."""
        corner, step = self._frame
        index = (complex(*point) - corner) / step
        return index.imag, index.real

    def place(self, row: float, col: float) -> Point:
        """Undo `locate`."""
        corner, step = self._frame
        point = corner + step * complex(col, row)
        return point.real, point.imag

    @cached_property
    def _frame(self) -> tuple[complex, complex]:
        return complex(*self.origin[:2]), cmath.rect(self.cell, self.origin[2])

    def is_wall(self, point: Point) -> bool:
        """Tell whether one point is in a wall or off the map."""
        row, col = self.locate(point)
        rows, cols = self.walls.shape
        return not (0 <= row < rows and 0 <= col < cols) or self.walls.item(int(row), int(col))

    def clearance_at(self, point: Point) -> float:
        """Return one point's distance to the nearest wall."""
        row, col = self.locate(point)
        rows, cols = self.walls.shape
        if not (0 <= row < rows and 0 <= col < cols):
            return 0.0
        r, c = int(2 * row), int(2 * col)
        up, right, at = 2 * row - r, 2 * col - c, self.fine_clearance.item
        below = at(r, c) * (1 - right) + at(r, c + 1) * right
        above = at(r + 1, c) * (1 - right) + at(r + 1, c + 1) * right
        return below * (1 - up) + above * up

    def check_free(self, point: Point, what: str) -> None:
        """Raise unless the point is on the floor. `what` names the point in the message."""
        if not all(map(math.isfinite, point)):
            raise InputError(f"{what} is not finite")
        if self.is_wall(point):
            place = "in a wall" if self.contains(point) else "off the map"
            raise InputError(f"{what} at ({point[0]:.2f}, {point[1]:.2f}) is {place}")


def _check_placement(cell: float, origin: Pose) -> None:
    if not (math.isfinite(cell) and cell >= 1e-4):
        raise InputError(f"the cell size must be finite and at least 0.0001 m, not {cell}")
    if not all(abs(value) <= MAX_COORDINATE for value in origin):
        raise InputError(f"the origin must be finite and within {MAX_COORDINATE:.0e} m: {origin}")


def _resample(grid: Array, split: int, merge: int, *, outside: int) -> Array:
    padded = np.pad(grid, [(0, -n % merge) for n in grid.shape], constant_values=outside)
    merged = padded.reshape(-1, merge, padded.shape[1]).max(axis=1)
    merged = merged.reshape(len(merged), -1, merge).max(axis=2)
    return merged.repeat(split, axis=0).repeat(split, axis=1)
